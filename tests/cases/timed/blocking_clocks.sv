// Checks a clock that is divided with `=`, and blocks that share variables through `=`.
module tb;
  logic clk = 0, half = 0;
  int cyc = 0, fast = 0, slow = 0, count = 0, shared = 0;
  always #5 clk = ~clk;
  always @(posedge clk) half = ~half;
  always @(posedge clk) begin cyc <= cyc + 1; fast <= cyc; end
  always @(posedge half) slow <= cyc;
  always @(posedge clk) count = count + 1;
  always @(posedge clk) shared = shared + 1;
  always @(posedge clk) shared = shared + 10;
  always @(posedge clk) $display("count %0d", count);
  always @(negedge clk) begin
    $display("fast %0d slow %0d shared %0d", fast, slow, shared);
    if (cyc == 5) $finish;
  end
endmodule
