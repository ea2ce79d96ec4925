// Scopes, ranges and aliases for waves.
`timescale 1ns / 1ps
module nested_part #(parameter int STEP = 1) (input clk, output logic [4:11] value = 0);
  logic [69:0] wide = 1;
  always @(posedge clk) begin
    value <= value + 8'(STEP);
    wide  <= {wide[62:0], wide[69:63]} ^ 70'(value);
  end
endmodule

module nested;
  logic clk = 0;
  always #5 clk = !clk;
  wire [7:0] total = part[0].value + part[1].value;
  for (genvar i = 0; i < 2; i++) begin : part
    wire [7:0] value;
    nested_part #(.STEP(3 + i)) inner (.clk, .value);
  end
  always @(posedge clk) if (total == 8'd140) $finish;
endmodule
