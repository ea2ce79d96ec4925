// A write outside an array is dropped, and a read there gives 0, whatever the form of the index.
// Lines 1, 4 differ in Icarus: it resizes an index, and takes grid[0][4] for grid[1][0].
module store #(parameter LOW = 0, HIGH = 3) (input clk, input [7:0] at, input [7:0] d);
  bit [7:0] m[LOW:HIGH];
  always @(posedge clk) m[at] <= d;
endmodule
module tb;
  localparam PAST = 8;
  bit [7:0] m[0:7], offset[4:11], below[-2:1], grid[2][4], big[4096];
  bit [2:0] k = 7;
  bit signed [2:0] small_signed = -1;
  bit [63:0] wide = 64'h1_0000_0001;
  bit [7:0] at, d = 9;
  bit clk;
  int i, calls;
  store #(0, 3) low(clk, at, d);
  store #(8, 9) high(clk, at, d);
  function int next(); calls++; return 8 + calls; endfunction
  initial begin
    m[8] = 1; m[PAST] = 1; m[-1] = 1;
    #1 i = 8; m[i] = 2; m[k + 1] = 3; m[small_signed] = 4; m[wide] = 5; m[i] <= 6;
    m[next()] = 7; m[i++] = 8; m[8 + $urandom % 8]++;
    for (int j = 6; j < 11; j++) m[j] += 10;
    m[k + 3'd2] = 42;
    #1 $display("%0d %0d %0d %0d %0d %0d", m[0], m[1], m[2], m[6], m[7], calls);
    $display("%0d %0d %0d", m[i], m[k + 2], m[9]);
    i = 20; offset[i] = 1; offset[k - 7] = 1; offset[11] = 2; offset[k + 20] = 1;
    i = -3; below[i] = 1; below[i + 1] = 3; below[i + 5] = 1;
    i = 4; grid[0][i] = 1; grid[i][0] = 1; grid[1][i - 1] = 4;
    i = 4097; big[i] = 1;
    $display("%0d %0d %0d %0d", offset[4], offset[11], below[-2], below[1]);
    $display("%0d %0d %0d %0d", grid[0][0], grid[1][0], grid[1][3], big[1]);
    at = 9; #1 clk = 1; #1 clk = 0; at = 2; d = 5; #1 clk = 1;
    #1 $display("%0d %0d %0d %0d", low.m[1], low.m[2], high.m[8], high.m[9]);
    $finish;
  end
endmodule
