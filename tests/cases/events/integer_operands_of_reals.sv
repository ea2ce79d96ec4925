// An integer expression has its own width and sign, and is converted to a real as a whole.
// This does not run in Icarus: it has no named arguments.
module tb;
  logic [3:0] a;
  logic [9:0] w;
  logic signed [3:0] s;
  logic c;
  logic [7:0] m[4];
  int x, y;
  real r, one;

  function automatic real same(real k);
    return k;
  endfunction
  function automatic real half(int j, real k);
    return (j + k) / 2;
  endfunction
  function automatic real mean();
    return a * a / w / 2.0;
  endfunction
  task show(input real k);
    $display("%0.2f", k);
  endtask

  initial begin
    {a, w, s, c, x, y, m[1]} = {4'd13, 10'd1, -4'sd3, 1'b1, -32'sd21, 32'sd2, 8'd4};
    one = 1;
    #1;
    show(a * a + w);
    show((a << 2) + w);
    show(c ? a + a : w);
    show(4'(x));
    show(x / y);
    show(-s);
    show(half(.k(a * a + w), .j(2)));
    show(same(~a + w));
    show(mean());
    $display("%0.2f %0.2f", (a + a + 1) / 2.0, one * (a * a + w));
    $display("%0.2f %0.2f", a * a + w + one, one + a * a * w - 1);
    $display("%0.2f %0.2f", one - ~a * w, -(a * a + w) * one);
    $display("%0.2f %0.2f", x / y * one, one + x % 4 * m[w][2:0] + m[1]);
    $display("%0.2f %0.2f", $itor(a * a + w), one + 4'(x));
    $display("%0.2f %0d", c ? 2.0 - x / y * one : 0, 100 < a * a * w + one);
    $display("%0d %0d", one >= a * w && !c, one != a + w ? 10 : 20);
    show(x > y ? x : y);
    show(a << 1 | 1);
    case (1)
      a * a * w * 0.5 > 80: $display("more");
      default: $display("less");
    endcase
    r <= #1 a + w;
    #2 show(r);
    r = 0;
    r += a * a + w;
    show(r);
    $display("%0d", m[int'((a + a + w) / 27.0)]);
    #((a + a + w) / 3.0) $display("%0t", $time);
  end
endmodule
