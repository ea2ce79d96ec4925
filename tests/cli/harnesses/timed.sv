`timescale 1ns / 1ps
module timed (input logic [7:0] step, output logic [7:0] total);
  logic clk = 0;
  always #5 clk = ~clk;
  always @(posedge clk) total <= #1 total + step;
  initial begin
    #42 $display("%0d at %0t", total, $time);
    $finish;
  end
endmodule
