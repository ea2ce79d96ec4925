// The same under a testbench with a clock of its own, and flops with a delay.
`timescale 1ns / 1ps
module tally_tb;
  logic clk = 0, rst = 1, mark, error;
  logic [3:0] out, delayed = 0, total = 0;
  tally tally (.*);
  always #5 clk = !clk;
  initial #8 rst = 0;
  always @(posedge clk) delayed <= #1 out;
  always @(posedge clk) total <= #1 total + delayed;
  always @(negedge clk) if (tally.step == 11) $display("total %0d", total);
endmodule
