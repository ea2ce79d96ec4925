// A testbench for other simulators to record: its data change with both edges and between them,
// its clock stops for a while, and its reset comes between edges.
`timescale 1ns / 1ps
module recorder;
  reg clk = 0, rst_n = 0, runs = 1;
  reg [7:0] d = 1;
  reg [3:0] up = 0;
  reg [69:0] state = 1;
  wire [7:0] rose, fell;
  wire [3:0] echo;
  wire [31:0] stamp;
  sampler dut (.clk(clk), .rst_n(rst_n), .d(d), .up(up), .rose(rose), .fell(fell), .echo(echo),
               .stamp(stamp));
`ifdef VERILATOR
  names every (clk, state[7:0], state, , );
`endif

  always #5 if (runs) clk = !clk;
  always @(clk) if ($time > 0) d <= d * 5 + 3;
  always @(posedge clk) state <= state * 70'h2545f4914f6cdd1d5 + 1;
  always #7.25 up <= up + 1;

  initial begin
    $dumpfile("recorded.vcd");
    $dumpvars(0, recorder);
    #22 rst_n = 1;
    #109 rst_n = 0;
    #2 rst_n = 1;
    #50 runs = 0;
    #33 runs = 1;
    #201 $display("%h %h %h %h", rose, fell, echo, stamp);
    $finish;
  end
endmodule
