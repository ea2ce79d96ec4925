// Shows at which edge, and when, it saw each input.
`timescale 1ns / 1ps
module sampler (input clk, input rst_n, input [7:0] d, input [0:3] up,
                output reg [7:0] rose = 0, output reg [7:0] fell = 0, output [3:0] echo,
                output reg [31:0] stamp = 0);
  assign echo = up;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) rose <= 8'h5a;
    else rose <= rose + d;
  always @(negedge clk) fell <= d;
  always @(posedge clk) stamp <= $time;
endmodule
