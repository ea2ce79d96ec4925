// The fill of a delay line keeps its place among the other writes of its loop.
module tb;
  localparam N = 1100;
  reg clk = 0, rst = 1;
  reg [7:0] line[0:N-1];
  integer i;
  always #5 clk = ~clk;
  always @(posedge clk)
    if (rst)
      for (i = N - 1; i >= 0; i = i - 1) begin
        line[0] <= 5;
        line[i] <= 9;
      end
    else for (i = 1; i < N; i = i + 1) line[i] <= line[i-1];
  initial begin
    #6 $display("%0d %0d", line[0], line[N-1]);
    $finish;
  end
endmodule
