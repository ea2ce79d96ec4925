// Counts the edges of two clocks, and of one that it divides.
`timescale 1ns / 1ps
module clocks (input fast, input slow, output logic [7:0] fasts = 0, output logic [7:0] slows = 0);
  logic half = 0;
  always @(posedge fast) begin
    fasts <= fasts + 1;
    half  <= !half;
  end
  always @(posedge slow) slows <= slows + 1;
endmodule
