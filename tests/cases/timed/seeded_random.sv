// Checks that $random(seed) is IEEE 1800's generator.
// Lines 1-5 differ in Verilator: it has a generator of its own.
module tb;
  integer seed = 0;
  initial begin
    repeat (2) $display("%h", $random(seed));
    repeat (3) #1 $display("%h", $random(seed));
    $finish;
  end
endmodule
