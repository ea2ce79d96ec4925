// A $finish before the first wait stops its block, with what follows the wait.
module tb;
  event go;
  int n = 2;
  initial begin
    while (n > 0) begin
      $display("n=%0d", n);
      if (--n == 1) $finish;
    end
    $display("after the loop");
    ->go;
    $display("after the event");
  end
endmodule
