// Checks queues, dynamic arrays and associative arrays, shared between processes.
module tb;
  logic clk = 0;
  int fifo[$], copy[$], bounded[$:1], grown[], cyc = 0;
  logic [15:0] sparse[bit [31:0]];
  always #5 clk = ~clk;
  always @(posedge clk) begin
    cyc <= cyc + 1;
    if (cyc < 6) fifo.push_back(cyc * cyc);
    if (cyc < 6) sparse[32'(cyc % 4) << 30][7:0] += 8'(cyc);
  end
  initial begin
    wait (fifo.size() == 6);
    $display("%0d %0d %0d", fifo[0], fifo[$], fifo[9]);
    fifo.push_front(-1);
    fifo.insert(2, 77);
    fifo.delete(4);
    copy = {fifo, 100};
    while (fifo.size() > 0) #1 $write("%0d ", fifo.pop_front());
    $display("| %0d", copy.pop_back());
    repeat (3) bounded.push_back(cyc);
    grown = '{5, 6};
    grown = new[4] (grown);
    foreach (grown[i]) $write("%0d ", grown[i]);
    grown = new[2];
    $display("| %0d %0d", grown[0], bounded.size());
    $display("%0d %h %0d %0d", sparse.num(), sparse[32'h4000_0000], sparse.exists(0), sparse.exists(1));
    sparse.delete(0);
    $display("%0d %0d", sparse.num(), sparse.exists(0));
    sparse.delete();
    $display("%0d %h", sparse.num(), sparse[32'h4000_0000]);
    $finish;
  end
endmodule
