// Flops with `<= #2`, and all that can look at them or write them before the delay ends.
`timescale 1ns / 1ps
module tb;
  reg clk = 0, half = 0, rst_n = 1;
  reg [7:0] n = 0, copy = 0, late = 0, prompt = 0, mixed = 0, slow = 0, shared = 0, bits = 0;
  always #5 clk = ~clk;
  always @(posedge clk) begin
    n <= #2 n + 1;
    copy <= #2 n;
    half <= ~half;
    bits[n[2:0]] <= #2 1;
  end
  always @(posedge half) slow <= n; // in the time step of the edge, but after its updates
  always @(posedge clk or negedge rst_n) if (!rst_n) late <= #2 100; else late <= #2 late + n;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) prompt <= 200; else if (n[0]) prompt <= #2 prompt + 1;
  always @(posedge clk) begin
    mixed <= 50;
    if (n[1]) mixed <= #2 n;
  end
  always @(posedge clk) if (n[0]) shared <= #2 n;
  initial repeat (8) begin @(posedge clk) #1 shared = 77; end

  initial begin
    #16 rst_n = 0; // just after an edge
    #3 rst_n = 1;
    #5 rst_n = 0; // just after an edge at which `prompt` is not assigned
    #4 rst_n = 1;
    #16 rst_n = 0; // just before an edge
    #5 rst_n = 1;
    #6 rst_n <= 0; // at an edge
    #6 rst_n = 1;
    #10 $finish;
  end
  initial #1 $monitor("%0d: %0d %0d %0d %0d %0d %0d %0d %b", $time, n, copy, late, prompt, mixed,
                      slow, shared, bits);
  initial repeat (2) @(posedge clk) #2 $display("as the delay ends, n is still %0d", n);
endmodule
