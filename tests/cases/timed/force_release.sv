// Checks force and release of nets, variables and their parts, and that a forced value follows.
module tb;
  logic clk = 0;
  logic [7:0] count = 0, other = 8'h50;
  wire [7:0] twice = count * 2;
  always #5 clk = ~clk;
  always @(posedge clk) begin count <= count + 1; other <= other + 1; end
  always @(negedge clk) $display("%0t %h %h", $time, count, twice);
  initial begin
    #22 force twice = other;
    #20 force count[7:4] = 4'hc;
    #10 release twice;
    #10 release count;
    #21 $finish;
  end
endmodule
