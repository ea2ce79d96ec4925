// Its time-zero code reads a file, a plusarg and an input, and may end the lane.
module setup (input clk, input [7:0] mode, output logic [7:0] word, output logic [31:0] n);
  logic [7:0] rom[4];
  logic [1:0] at = 0;
  initial begin
    $readmemh("setup.hex", rom);
    if (!$value$plusargs("n=%d", n)) n = 7;
    $display("mode %0d n %0d", mode, n);
    if (mode == 2) $finish;
    if (mode == 3) $fatal(1, "mode three");
  end
  assign word = rom[at];
  always @(posedge clk) begin
    at <= at + 1;
    if (at == 2) $finish;
  end
endmodule
