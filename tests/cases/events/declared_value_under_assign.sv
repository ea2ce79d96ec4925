// A variable that is declared with a value, and that an `assign` drives.
// This does not run in Icarus: it rejects such a variable.
module tb;
  int source = 3, fixed = 1, varying = 2, plain = 9;
  assign fixed = 7;
  assign varying = source + 1;
  initial begin
    #1 $display("%0d %0d %0d", fixed, varying, plain);
    $finish;
  end
endmodule
