// Checks that wildcard keys are told apart by their values, of any width.
// Lines 1, 3 differ in Verilator: it drops a key's zero bytes, and so takes 256 for 1.
module tb;
  int w[*];
  bit [159:0] wide = 160'h1 << 152;
  int narrow = 256;
  initial begin
    w = '{1: 10, 'h1_0000: 30};
    w[256] = 20;
    #1 w[64'h1_0000_0000] = 40;
    w[wide] = 50;
    w["a key of many letters"] = 60;
    w[-256] = 70;
    w[0] = 80;
    $display("%0d keys: %0d %0d %0d %0d", w.num(), w[8'd1], w[narrow], w[65536], w[4294967296]);
    $display("%0d %0d %0d %0d", w[160'h01000000_00000000_00000000_00000000_00000000],
             w["a key of many letters"], w[-narrow], w[1'b0]);
    w.delete(16'o400);
    $display("%0d %0d %0d", w.exists(1), w.exists(narrow), w.exists(wide >> 8));
    $finish;
  end
endmodule
