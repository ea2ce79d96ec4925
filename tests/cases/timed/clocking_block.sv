// Checks a clocking block's skews and cycle delays, and `<=` that waits for an event.
module tb;
  logic clk = 0;
  logic [7:0] d = 0, q = 0, noisy = 0, held = 0;
  always #5 clk = ~clk;
  always @(posedge clk) q <= d + 1;
  always @(posedge clk) begin
    #6 noisy = q + 50;
    #3 noisy = 255;
  end
  default clocking cb @(posedge clk);
    input #1step q;
    input #2 noisy;
    output #1 d;
  endclocking
  initial begin
    repeat (4) begin
      @(cb);
      cb.d <= cb.q + 3;
      $display("%0t q=%0d noisy=%0d d=%0d", $time, cb.q, cb.noisy, d);
    end
    ##2;
    #1 held <= @(negedge clk) q;
    #1 $display("%0t held=%0d", $time, held);
    #4 $display("%0t held=%0d", $time, held);
    $finish;
  end
endmodule
