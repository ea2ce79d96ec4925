// Asks for its own waves, as its plusargs say.
module dumper_inner (input [7:0] value);
  wire [7:0] twice = value << 1;
endmodule

module dumper_outer (input [7:0] value);
  dumper_inner inner (value);
endmodule

module dumper;
  logic clk = 0;
  logic [7:0] count = 0;
  wire [69:0] wide = ~70'(count);
  wire [39:0] middle = wide[39:0];
  real half;
  assign half = count / 2.0;
  always #5 clk = !clk;
  always @(posedge clk) count <= count + 1;
  dumper_outer outer (count);

  initial begin
    $dumpfile("dumped.vcd");
    if ($test$plusargs("limit")) $dumplimit(2_00);
    if ($test$plusargs("top")) $dumpvars(1, dumper);
    if ($test$plusargs("named")) $dumpvars(0, outer . inner, /* and */ dumper.clk);
    #10 if ($test$plusargs("all")) $dumpvars;
    #12 $dumpoff;
    #30 $dumpon;
    #5 $dumpall;
    $dumpflush;
    #13 $finish;
  end
endmodule
