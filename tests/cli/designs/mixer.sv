// Has the ports that the overlap benchmark drives.
module mixer (input clk, input [31:0] irq, input [31:0] seed, output logic [31:0] out = 0);
  always @(posedge clk) out <= out * 3 + (irq ^ seed);
endmodule
