// Widths, signs and precedence: a mark must give each operand the context that the patch gives it.
module operators (
    input [3:0] a, b,
    input signed [3:0] s,
    input p, q,
    output [7:0] sum, shifted, joined,
    output [3:0] halved, divided,
    output [2:0] flags
);
  assign sum = a - b * s + !p;
  assign shifted = s >>> a[1:0];
  assign halved = (a + b) >> 1, divided = a / 4'd3;
  assign joined = {~a[1:0], {2{p ^ q}}, ~&b, 3'b101};
  assign flags[0] = p&&q&&s<-1;
  assign flags[1] = p|&a;
  assign flags[2] = q? p : a inside {4'b1?01, [2:3]};
endmodule
