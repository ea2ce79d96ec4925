// Checks loops without a static bound: in logic, at an edge, in a function and at time zero.
module tb;
  logic clk = 0;
  logic [31:0] a = 1071, b = 462, divisor, steps = 0, n;
  int first;
  always #5 clk = ~clk;
  function automatic logic [31:0] gcd(logic [31:0] x, logic [31:0] y);
    while (y != 0) {x, y} = {y, x % y};
    return x;
  endfunction
  assign divisor = a[0] ? gcd(a, b) : gcd(b, a) + 1000;
  initial first = gcd(a, b) + gcd(b, 12);
  always @(posedge clk) begin
    automatic int count = 0;
    for (n = a; n > 1; count++) n = n[0] ? 3 * n + 1 : n >> 1;
    steps <= count;
    a <= a + 35;
    b <= b + 14;
  end
  always @(negedge clk) begin
    $display("%0d %0d: gcd %0d, steps %0d, first %0d", a, b, divisor, steps, first);
    if (a > 1250) $finish;
  end
endmodule
