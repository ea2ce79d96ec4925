// An action runs after the non-blocking updates, and `disable iff` acts between edges.
// This does not run in Icarus: it has no concurrent assertions.
module tb;
  bit clk, rst, req, ack;
  int count, long_misses, kept_misses;
  always #5 clk = ~clk;
  always @(posedge clk) count <= count + 1;
  assert property (@(posedge clk) count != 1)
  else $display("count=%0d sampled=%0d past=%0d", count, $sampled(count), $past(count));
  assert property (@(posedge clk) count == 2) $display("passed with %0d", count); else;
  assert property (@(posedge clk) disable iff (rst) req |-> ##2 ack) else long_misses++;
  assert property (@(posedge clk) disable iff (rst) req |-> ##[1:2] ack) else long_misses++;
  assert property (@(posedge clk) disable iff (rst) count == 3 |=> ack) else kept_misses++;
  initial begin
    #12 req = 1;
    #5 req = 0;
    #10 rst = 1;
    #2 rst = 0;
    #30 $display("%0d %0d", long_misses, kept_misses);
    $finish;
  end
endmodule
