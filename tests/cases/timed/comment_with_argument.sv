// Checks that a select is still rewritten after a comment that Verilator's preprocessor splits.
// Line 2 differs in Verilator: it wraps the index.
module tb;
  logic clk = 0;
  logic [7:0] m[4] = '{1, 2, 3, 4};
  int i = 1;
  wire [7:0] plain  /*verilator public_flat_rw*/ = m[i];
  logic [7:0] a  /* verilator public_flat_rw @(posedge clk) */, b; assign b = m[i];
  initial begin
    #1 $display("%0d %0d", plain, b);
    i = 5;
    #1 $display("%0d %0d", plain, b);
    $finish;
  end
endmodule
