// Sums its input.
module adder (input clk, input rst, input [31:0] a, input [69:0] wide,
              output logic [31:0] sum, output [69:0] echo);
  assign echo = wide;
  always_ff @(posedge clk) sum <= rst ? 0 : sum + a;
endmodule
