// A final block samples the values with which the last time step began. An s_eventually whose
// condition comes true only within that point has failed.
module tb;
  bit clk = 0, done = 0;
  int count = 0;
  always #5 clk = ~clk;
  assert property (@(negedge clk) disable iff (count < 2) s_eventually done)
    $display("done in time");
  else $display("never done");
  always @(posedge clk) begin
    count <= count + 1;
    if (count == 2) begin
      done <= 1;
      $finish;
    end
  end
  final $display("count %0d, sampled %0d", count, $sampled(count));
endmodule
