// A negative delay counts as a huge one, so it does not end, and time never goes backwards.
module tb;
  reg clk = 0, b = 0, c = 0;
  reg signed [3:0] small_minus = -1, seven = 7;
  longint minus = -1;
  time start = 3;
  always #5 clk = ~clk;
  initial begin
    #12 $display("waits at %0t", $time);
    #(minus) $display("woke at %0t", $time);
  end
  initial #13 #(start - $time) $display("woke at %0t", $time);
  initial #13 #(small_minus) $display("woke at %0t", $time);
  initial #13 #small_minus $display("woke at %0t", $time);
  initial #13 #($unsigned(small_minus)) $display("15 units end at %0t", $time);
  initial #11 #(-small_minus * 4'sd2) $display("2 units end at %0t", $time);
  initial #13 #(seven * seven % 4'sd6) $display("the product wraps at %0t", $time);
  initial #15 c <= #(small_minus) 1;
  initial begin
    #14 b <= #(minus) 1;
    #30 $display("b=%0d c=%0d at %0t", b, c, $time);
    $finish;
  end
endmodule
