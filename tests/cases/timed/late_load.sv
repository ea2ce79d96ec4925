// Checks $readmemh after time zero, and `<=` to all of a large memory, by a loop and by a pattern.
module tb;
  logic clk = 0;
  logic [7:0] small_memory[8], large_memory[2048], copy[2048];
  int cycle = 0;
  always #5 clk = ~clk;
  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (cycle == 1) for (int i = 0; i < 2048; i++) large_memory[i] <= 8'(i);
    if (cycle == 3) large_memory <= '{default: 8'h77};
    if (cycle == 3) copy <= large_memory;
    large_memory[5] <= 8'(cycle + 100);
    $display("%0d %0d %0d %0d", large_memory[5], large_memory[2047], copy[5], copy[6]);
  end
  initial begin
    small_memory = '{default: 8'hee};
    #42 $display("%h", small_memory[1]);
    $readmemh("late_load.hex", small_memory);
    foreach (small_memory[i]) $write("%h ", small_memory[i]);
    #5 $finish;
  end
endmodule
