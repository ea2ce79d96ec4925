// The same under a testbench with delays.
`include "banks.sv"
module banks_timed (
    output [31:0] sum
);
  reg clk = 0;
  reg [31:0] noise = 1;
  always #5 clk = ~clk;
  banks dut (.*);
  initial
    forever begin
      @(posedge clk);
      if (noise[20:14] == 0) #2;
      noise <= $urandom;
    end
endmodule
