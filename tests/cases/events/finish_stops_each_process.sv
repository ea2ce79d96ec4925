// $finish stops its process, from a task, a loop or a clocked block. Others end the time step.
module tb;
  bit clk;
  int q;
  task check(input bit ok);
    if (!ok) begin $display("FAILED"); $finish; end
  endtask
  always #5 clk = ~clk;
  always @(posedge clk) begin
    for (int i = 0; i < 3; i++) check(q != 2 || i != 1);
    $display("q=%0d", q);
    q <= q + 1;
  end
  final $display("ended with %0d", q);
endmodule
