// A gate whose enable changes late, and a reset that bounces within the flops' delay.
module tb;
  reg clk = 0, enable = 0, rst = 0;
  reg [7:0] gated_count = 0, count = 0;
  wire gated = clk & enable;
  always #5 clk = ~clk;
  always @(negedge clk) enable <= #7 ~enable;
  always @(posedge gated) gated_count <= #1 gated_count + 1;
  always @(posedge clk or posedge rst)
    if (rst) count <= #3 0;
    else count <= #3 count + 1;
  initial begin
    #27 rst = 1;
    #1 rst = 0;
    #1 rst = 1;
    #2 $display("count=%0d", count);
    #8 rst = 0;
    #60 $display("count=%0d gated_count=%0d", count, gated_count);
    $finish;
  end
endmodule
