// Checks modules with different time units, delayed wires, $timeformat, $strobe and an uneven clock.
`timescale 1ns/1ps
module tb;
  logic clk, pulse = 0;
  logic [3:0] words[8], at = 0;
  wire #3 late;
  wire filtered;
  assign late = pulse;
  assign #2 filtered = pulse;
  slow u();
  initial begin
    clk = 1;
    #2 forever begin clk = 0; #300 clk = 1; #100; end
  end
  always @(negedge clk) begin
    at <= at + 1;
    $strobe("%t at %0d", $realtime, at);
  end
  initial begin
    $timeformat(-9, 1, " ns", 10);
    #10 pulse = 1;
    #1 pulse = 0;
    #4 pulse = 1;
    repeat (3) #1.1 $display("%t %b %b", $realtime, late, filtered);
    words[at] <= 9;
    $display("%0d", words[at]);
    #1 $display("%0d", words[at]);
  end
endmodule
`timescale 1us/1ns
module slow;
  initial begin
    #1.5 $display("%t %0d %m", $realtime, $time);
    $finish;
  end
endmodule
