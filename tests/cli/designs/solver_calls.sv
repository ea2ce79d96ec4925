// test_solver_calls.py turns each $sscanf and each $display of a capital word into a call of the solver.
module solver_calls (input clk, output logic [31:0] sum);
  logic [31:0] x, status, limit = 12, faded = 0;
  initial begin
    sum = 0;
    $display("BEGIN %d", 64'(limit));
    status = $sscanf(32'd50, "FINISH%d", x);
    $display("set-up %0d %0d", status, x);
  end
  always @(posedge clk) begin
    if (limit == 12) begin
      status = $sscanf(32'd0, "FETCH%d", x);
      $display("kept %0d %0d", status, x);
    end
    $display("BEGIN %d", {$urandom, 32'd0});
    status = $sscanf(limit, "FINISH%d", x);
    $display("below %0d: %0d %0d", limit, status, x);
    if (status != 0) sum <= sum + x;
    faded <= x;
    limit <= limit - 1;
  end
  final begin
    $display("BEGIN %d", 64'(sum));
    status = $sscanf(32'd5, "FINISH%d", x);
    $display("final %0d %0d", status, x);
  end
endmodule
