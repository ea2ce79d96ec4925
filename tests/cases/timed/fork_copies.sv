// Checks branches that are started again while they still run, each with its own variables.
module tb (input logic clk);
  int done = 0;
  task automatic work(int id, int cycles);
    repeat (cycles) @(posedge clk);
    $display("%0t worker %0d", $time, id);
    done++;
  endtask
  initial begin
    for (int i = 0; i < 10; i++) begin
      automatic int id = i;
      fork
        work(id, 10 - id);
      join_none
    end
    wait fork;
    $display("%0d done", done);
    repeat (3) begin
      fork
        #3 $display("%0t short", $time);
        #10 $display("%0t long", $time);
      join_any
      $display("%0t joined", $time);
    end
    #20 $finish;
  end
endmodule
