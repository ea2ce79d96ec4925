// An index that may lie outside its array keeps the width and the sign of its expression.
module tb;
  typedef logic [8:0] nine;
  logic [15:0] m[0:299];
  logic [3:0] a;
  logic [9:0] w;
  logic signed [3:0] s;
  logic c;
  int x;

  function automatic [3:0] with_bit(input [3:0] bits, input int at);
    /*verilator no_inline_task*/
    with_bit = bits;
    with_bit[at] = 1;
  endfunction

  initial begin
    for (int i = 0; i < 300; i++) m[i] = 16'(i);
    {a, w, s, c, x} = {4'd13, 10'd1, -4'sd3, 1'b1, 32'd21};
    #1;
    $display(m[(a<<2)+w], m[(c ? a+a : w)+w], m[-a+w+10'd20], m[a*a+w]);
    $display(m[s+10'sd9], m[s+w], m[(s>>>1)+10'sd5], m[x/s+9]);
    $display(m[9'(x)], m[nine'(x)+w], m[9'(m[9'(x+1)])], m[{a, a}+w]);
    $display("%b %b", with_bit(0, a - 11), with_bit(0, a));
  end
endmodule
