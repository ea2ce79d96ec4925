// Clocks in many spellings. Each counts its rises and sums their times.
`timescale 1ns / 1ps
module watch (input clk, input done);
  integer rises = 0, times = 0;
  always @(posedge clk) if ($time > 0) begin rises <= rises + 1; times <= times + $time; end
  always @(posedge done) $display("%m %0d %0d", rises, times);
endmodule

module tb;
  reg [10:0] done = 0;
  reg a = 0, b = 0, c, d, e = 0, f = 0, g = 0, h = 0, k = 0, rst = 1;
  reg [1:0] pair = 0;
  real half;
  integer count = 0;

  always #5 a <= !a;
  always begin b <= 0; #3; b <= 1; #4; end
  initial c = 0;
  always @(c) c <= #6 ~c;
  initial begin $display("start"); d = 1; #1; end
  always #7 d = d ^ 1;
  initial begin half = 9.0 / 2 + 0.5; while (1) #half e = e === 0; end
  task run(input integer ticks); forever #ticks f = f + 1; endtask
  initial fork run(8); #2 forever #9 g = ~g; join
  initial begin repeat (4) #2 h = ~h; rst = 0; forever #2 h = ~h; end
  always #3 begin k = ~k; count = count + 1; end
  always #4 pair = pair + 1;

  watch wa (a, done[0]), wb (b, done[1]), wc (c, done[2]), wd (d, done[3]), we (e, done[4]);
  watch wf (f, done[5]), wg (g, done[6]), wh (h, done[7]), wk (k, done[8]);
  watch wp (pair[0], done[9]), wq (pair[1], done[10]);

  initial begin
    #5 $display("a is still %b", a);
    @(posedge a) $display("and rises at %0d", $time);
    #95.5;
    repeat (11) #0.01 done = done << 1 | 1;
    #0.01 $display("%0d %b", count, rst);
    $finish;
  end
endmodule
