// pico_soc under an ordinary testbench, which makes its own clock and reset and has a watchdog.
`timescale 1ns / 1ps
module pico_timed (input [31:0] seed, output [31:0] out);
  reg clk = 0, rst = 1;
  always #5 clk = ~clk;

  pico_soc soc (.clk(clk), .rst(rst), .seed(seed), .out(out));

  initial begin
    repeat (4) @(posedge clk);
    rst <= 0;
    repeat (19996) @(posedge clk);
    #1 $display("out %h", out);
    $finish;
  end

  initial #1000000 $fatal(1, "timeout");
endmodule
