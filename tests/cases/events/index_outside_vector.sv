// Of a part-select that runs off its range, only the bits inside are written or read.
// Lines 1-3, 5-7 differ in Icarus: it lets a select of nibbles[1] reach the nibbles beside it.
module tb;
  bit [7:0] v;
  bit [0:7] up;
  bit [11:4] offset;
  bit [2:0][3:0] nibbles;
  bit [1:0] cut;
  bit [3:0] part;
  int i;
  initial begin
    for (i = -5; i < 18; i += 2) begin
      #1 v = 0; up = 0; offset = 0; nibbles = 0;
      v[i +: 4] = 4'b1011; up[i -: 4] = 4'b1011; offset[i +: 3] <= 3'b101;
      nibbles[1][i +: 2] = 2'b11;
      #1 $write("%0d: %b %b %b %h", i, v, up, offset, nibbles);
      v = 0; v[i] = 1; nibbles = 0; nibbles[i] = 4'hf;
      $write(" %b %h", v, nibbles);
      v = 8'b1101_0111; up = v; nibbles = 12'hfaf;
      part = v[i -: 4]; $write(" %b", part);
      part = up[i +: 4]; $write(" %b", part);
      cut = v[i +: 4]; $write(" %b", cut);
      cut = nibbles[1][i +: 2]; $display(" %b", cut);
    end
    v = 0; v[9] = 1; v[9:6] = 4'hf; v[1:-2] = 4'b0111; v[-3:-4] = 2'b11;
    $display("%b", v);
    $finish;
  end
endmodule
