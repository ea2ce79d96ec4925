// Writes a word to each of +pages pages of a 4 GB space, which the seed scatters, and reads them back.
module sparse (
    input logic clk,
    input logic [31:0] seed,
    output logic [31:0] sum = 0
);
  logic [31:0] space[bit [29:0]];
  int pages = 100, cycle = 0;
  wire [31:0] turn = cycle < pages ? cycle : cycle - pages;
  wire [29:0] address = {22'((turn + seed) * 32'h9e37_79b1), seed[7:0]};
  initial void'($value$plusargs("pages=%d", pages));
  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (cycle < pages) space[address] = seed * 1000 + turn;
    else sum <= sum * 3 + space[address] + space[address^1];
    if (cycle == 2 * pages - 1) $finish;
  end
endmodule
