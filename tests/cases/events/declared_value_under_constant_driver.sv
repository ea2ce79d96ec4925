// A port that drives a variable outlasts the value that the variable is declared with.
// This does not run in Icarus: it rejects such a variable.
module tb;
  int whole = 1, varying = 2, source = 3;
  logic [7:0] part = 8'hff;
  driver d (.source, .whole, .part(part[3:0]), .varying);
  initial begin
    #1 $display("%0d %h %0d", whole, part, varying);
    $finish;
  end
endmodule

module driver (input int source, output int whole, varying, output logic [3:0] part);
  assign whole = 7;
  assign part = 4'h5;
  assign varying = source + 1;
endmodule
