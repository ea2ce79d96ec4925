// Prints in every cycle, and passes or fails when its input says so.
module chatty (input clk, input [15:0] a, output logic [15:0] count = 0);
  initial $display("start");
  always @(posedge clk) begin
    $display("%0d %h", count, a);
    count <= count + 1;
    if (a < 300) $finish;
    else if (a < 400) $fatal(1, "bad \"%0d\" \377", a);
  end
  final $display("end %0d", count);
endmodule
