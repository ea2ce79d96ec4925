// Writes its input to a file.
module writer (input clk, input [7:0] a);
  integer file;
  initial file = $fopen("data.txt", "w");
  always @(posedge clk) $fwrite(file, "%0d\n", a);
endmodule
