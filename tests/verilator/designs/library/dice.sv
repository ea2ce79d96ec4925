// Found through -y.
module dice (
    input clk,
    output reg [31:0] drawn
);
  always @(posedge clk) drawn <= $urandom();
endmodule
