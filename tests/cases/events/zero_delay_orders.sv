// After #0, or a delay that comes to zero, the edge's blocks have run and no `<=` has landed.
module tb;
  reg clk = 0;
  reg [3:0] d = 0, e = 0, q = 0, r = 0, copy = 0;
  wire [3:0] doubled = e + e;
  integer none = 0;
  always #5 clk = ~clk;
  always @(posedge clk) q <= d;
  always @(posedge clk) r <= doubled;
  always @(posedge clk) copy = q + 1;
  always @(posedge clk) $display("edge");
  always @(posedge clk) #(none) e = e + 1;
  initial begin
    repeat (3) begin
      @(posedge clk);
      #0 $display("q=%0d copy=%0d", q, copy);
      d = d + 1;
    end
    #1 $display("q=%0d r=%0d", q, r);
    $finish;
  end
endmodule
