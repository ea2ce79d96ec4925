// Checks that $random(seed) is IEEE 1800's generator, which Verilator's is not.
module tb;
  integer seed = 0;
  initial begin
    repeat (2) $display("%h", $random(seed));
    repeat (3) #1 $display("%h", $random(seed));
    $finish;
  end
endmodule
