// A memory, whose flips are overwritten, read or never touched again.
module scratch (input logic clk, output logic [2:0] out);
  logic [1:3] words[100:199];
  logic [6:0] at = 0, spare = 0;
  always_ff @(posedge clk) begin
    at <= at == 39 ? 0 : at + 1;
    words[100+8'(at)] <= at[2:0];
    out <= words[100+8'(at)/2];
    if (at == 99) spare <= spare + 1;
  end
endmodule
