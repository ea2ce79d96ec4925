// Prints in every cycle, and never ends.
module talker (input clk, input [31:0] a, output logic [31:0] sum = 0);
  always @(posedge clk) begin
    $display("%h", sum);
    sum <= sum + a;
  end
endmodule
