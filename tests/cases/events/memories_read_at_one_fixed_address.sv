// Memories of one shape, each read at the same constant address, keep their own words.
module tb;
  reg clk = 0;
  reg [31:0] first[0:63], second[0:63], third[0:63];
  reg [5:0] at = 0;
  reg [31:0] a = 0, b = 0, c = 0;
  always #5 clk = ~clk;
  initial
    for (integer i = 0; i < 64; i = i + 1) begin
      first[i] = 1;
      second[i] = 2;
      third[i] = 3;
    end
  always @(posedge clk) begin
    first[at] <= a + 10;
    second[at] <= b + 200;
    third[at] <= c + 3000;
    if (at[0]) a <= first[2];
    else b <= second[2];
    if (at[1]) c <= third[2];
    at <= at + 1;
    $display("%0d %0d %0d", a, b, c);
    if (at == 7) $finish;
  end
endmodule
