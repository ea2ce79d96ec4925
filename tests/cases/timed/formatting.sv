// Checks times, reals and zeros in $sformatf after time zero, a table of sines at time zero, and
// $dist_uniform.
`timescale 1ns / 1ps
module tb;
  int sines[8], seed = 7, drawn;
  real level = -0.125;
  string text;
  initial for (int i = 0; i < 8; i++) sines[i] = i == 7 ? 0 : $rtoi(127.0 * $sin(0.7 * i));
  initial begin
    $timeformat(-9, 1, " ns", 9);
    for (int i = 1; i < 4; i++) begin
      #2.25 level = level * -3.0;
      drawn = $dist_uniform(seed, -5, 100);
      text = $sformatf("%t|%6.2f|%03d", $realtime, level, sines[i]);
      $display("%s %0d %0.1f", text, drawn, 2.0 ** i);
    end
    $finish;
  end
endmodule
