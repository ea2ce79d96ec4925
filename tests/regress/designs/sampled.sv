// Prints each sample, so that a test can count the bins itself. Lanes end in every way.
module sampled (input clk, input [5:0] a, input [5:0] b);
  covergroup pairs with function sample(bit [5:0] x, bit [5:0] y, bit [1:0] z);
    coverpoint x;
    coverpoint y;
    coverpoint z {illegal_bins three = {3};}
    both: cross x, y;
  endgroup
  pairs group = new;

  function void take(bit [5:0] x, bit [5:0] y, bit [1:0] z);
    $display("sample %0d %0d %0d", x, y, z);
    group.sample(x, y, z);
  endfunction

  initial take(1, 2, 0);
  always @(posedge clk) begin
    if (b[0]) take(b, 7, 1);
    take(a, b, a == 0 ? 3 : 2);
    if (a == 1) $finish;
    if (a == 2) $display("enough");
  end
  final take(1, 2, 1);
endmodule
