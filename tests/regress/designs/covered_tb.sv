// Drives itself, so that Verilator's own --binary can run it.
module covered_tb;
  logic clk = 0, rst = 1;
  logic [2:0] a = 0;
  logic [15:0] state = 16'hace1;
  wire [3:0] count;
  covered dut (.*);

  always #5 clk = ~clk;

  task automatic shake();
    @(negedge clk);
    state = {state[14:0], ^(state & 16'hb400)};
    a <= state[2:0];
  endtask

  initial begin
    repeat (2) @(negedge clk);
    rst <= 0;
    repeat (40) shake();
    #1 $finish;
  end
endmodule
