// A final block samples the values from before the last edge, in a design without delays too.
module tb (input clk);
  int count = 0;
  always @(posedge clk) begin
    count <= count + 1;
    if (count == 4) $finish;
  end
  final $display("count %0d, sampled %0d", count, $sampled(count));
endmodule
