// Signs and texts that Verilator's tree loses.
// This does not run in Icarus: it lacks the cast to `pair_t`.
module tb;
  typedef logic [7:0] byte_t;
  typedef byte_t [1:0] pair_t;
  parameter TEXT = "a parameter";
  reg [7:0] wide;
  real r = -2.6;
  string word = "four";
  task give(output logic signed [3:0] o); o = -3; endtask
  initial begin
    #1 give(wide);
    $display("%h %h", wide, pair_t'(r));
    $display("%05d|%05d", -4, 4);
    $display(TEXT);
    $display("%0d %0d", $left(word), $right(word));
    $finish;
  end
endmodule
