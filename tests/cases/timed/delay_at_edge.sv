// Checks that a process whose delay ends at a clock's edge sees that edge if the delay began before
// the clock's own.
module follower (input logic clock);
  initial begin
    #700 @(posedge clock) $display("through a port: %0d", $time);
  end
endmodule

module tb;
  logic clk = 1, slow = 0, enable = 0;
  int count = 0, pause = 40;
  logic [31:0] rest = 27;
  always #10 clk = ~clk;
  always begin
    #70 slow = 1;
    #30 slow = 0;
  end
  always @(posedge clk) count <= count + 1;
  follower follower (clk);

  int rounds = 0;
  always @(posedge clk) if (rounds++ < 3) #20 $display("once in each cycle: %0d", $time);

  initial begin
    #100 @(posedge clk) $display("longer: %0d, count %0d", $time, count);
    @(posedge clk) $display("only once: %0d", $time);
    #15;
    #5 @(posedge clk) $display("shorter: %0d", $time);
    #40 @(negedge clk) $display("the other edge: %0d", $time);
    #20 @(negedge clk) $display("falling: %0d", $time);
    #20 @(clk) $display("any change: %0d", $time);
    #30 repeat (3) @(posedge clk);
    $display("three edges: %0d", $time);
    pause += count % 2 * 20;
    #(pause) @(posedge clk) $display("computed: %0d", $time);
    #(600 - $time) enable = 1;
`ifdef __ICARUS__  // it has no iff
    @(posedge clk);
`else
    @(posedge clk iff enable);
`endif
    $display("guarded: %0d", $time);
    #20 while (rest != 1) rest = rest[0] ? 3 * rest + 1 : rest / 2;
    @(posedge clk) $display("after a loop: %0d", $time);
    #(820 - $time);
    #50 @(posedge slow) $display("shorter than the low phase: %0d", $time);
    #(1050 - $time);
    #50 @(negedge slow) $display("longer than the high phase: %0d", $time);
    fork
      #40 @(posedge clk) $display("in a branch: %0d", $time);
      #140 $display("beside it: %0d", $time);
    join
    #40 wait (clk) $display("high: %0d", $time);
    @(posedge clk) $display("the edge after it: %0d", $time);
    #20 wait (!clk) $display("still low: %0d", $time);
    @(posedge clk) $display("the edge itself: %0d", $time);
    #1 $finish;
  end
endmodule
