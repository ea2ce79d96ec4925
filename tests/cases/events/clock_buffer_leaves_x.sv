// A delayed copy of a clock gets its first value after the delay, and wakes a block then.
module tb;
  reg osc = 0;
  always begin #6 osc = 1; #4 osc = 0; end

  wire skewed;
  assign #(1, 3) skewed = osc;

  int changes = 0;
  always @(skewed) begin
    changes++;
    $display("%0d: %b, change %0d", $time, skewed, changes);
  end
  initial #35 $finish;
endmodule
