// A 32-bit Galois LFSR that starts from the lane's seed, and a count of the ones it has put out.
// `enable` is left undriven, so each lane gives it random values.
module lfsr (
    input clk,
    input rst,
    input enable,
    input [31:0] seed,
    output reg [31:0] state,
    output reg [15:0] ones
);
  localparam [31:0] TAPS = 32'h8020_0003;  // x^32 + x^22 + x^2 + x + 1

  always @(posedge clk) begin
    if (rst) begin
      state <= seed == 0 ? 32'd1 : seed;
      ones  <= 0;
    end else if (enable) begin
      state <= state >> 1 ^ (state[0] ? TAPS : 32'd0);
      ones  <= ones + {15'd0, state[0]};
    end
  end
endmodule
