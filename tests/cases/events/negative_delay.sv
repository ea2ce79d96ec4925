// A negative delay counts as a huge one, so it does not end, and time never goes backwards.
module tb;
  reg clk = 0, b = 0;
  longint minus = -1;
  time start = 3;
  always #5 clk = ~clk;
  initial begin
    #12 $display("waits at %0t", $time);
    #(minus) $display("woke at %0t", $time);
  end
  initial #13 #(start - $time) $display("woke at %0t", $time);
  initial begin
    #14 b <= #(minus) 1;
    #30 $display("b=%0d at %0t", b, $time);
    $finish;
  end
endmodule
