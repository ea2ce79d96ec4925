// One seed in 64 writes 12 MB of pages, a page at each time step.
module bursts;
  logic [31:0] m[1 << 22];
  int n;
  initial begin
    n = $urandom % 64 == 0 ? 12000 : 10;
    for (int i = 0; i < n; i++) #1 m[i*256] = i + 1;
    for (int i = 0; i < n; i++) #1 if (m[i*256] != i + 1) $fatal;
    $finish;
  end
endmodule
