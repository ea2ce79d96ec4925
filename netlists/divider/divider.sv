// Divides in 16 cycles, a bit at a time. With BUG, it is wrong where a partial remainder equals a
// divisor above 255.
module divider #(parameter bit BUG = 0) (
    input logic clk, rst, start,
    input logic [15:0] dividend, divisor,
    output logic [15:0] quotient, remainder,
    output logic busy
);
  logic [4:0] left;
  wire [16:0] partial = {remainder, quotient[15]};
  wire fits = BUG && divisor > 255 ? partial > 17'(divisor) : partial >= 17'(divisor);
  assign busy = left != 0;

  always_ff @(posedge clk)
    if (rst) left <= 0;
    else if (start) {left, remainder, quotient} <= {5'd16, 16'd0, dividend};
    else if (busy) begin
      left <= left - 1;
      remainder <= partial[15:0] - (fits ? divisor : 0);
      quotient <= {quotient[14:0], fits};
    end
endmodule
