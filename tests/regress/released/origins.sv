// origins.json is as taro-sim 0.1.0 wrote it, and must never be written again.
module tb;
  logic clk = 0;
  int queue[$];
  int sparse[byte];
  int counted[byte];
  int awaited[64];
  byte key = 0;
  always #5 clk = ~clk;
  always @* $display(awaited[key[5:0]]);
  always @(posedge clk) begin
    queue.push_back(key);
    sparse[key] = queue.size();
    counted[key] = sparse[key];
    awaited[key[5:0]] <= counted.exists(key);
    key++;
  end
  initial #40 $finish;
endmodule
