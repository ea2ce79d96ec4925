// The JSON files beside this one are as taro-sim 0.1.0 wrote them, and must never be written again.
module tb (
    input [31:0] id
);
  logic clk = 0;
  logic [7:0] table_of[4], sum = 0;
  int steps, taken = 0;
  always #5 clk = ~clk;
  initial begin
    $readmemh("table.hex", table_of);
    if (!$value$plusargs("steps=%d", steps)) steps = 4;
  end
  always @(posedge clk) begin
    sum   <= sum + table_of[2'(taken+id)];
    taken <= taken + 1;
    if (taken == steps) begin
      $display("sum %0d", sum);
      if (sum == 5) $fatal(1, "five");
      $finish;
    end
  end
endmodule
