// Checks disable of a fork and of another process's block, wait fork, #0, and a thread's own edges.
module tb;
  logic flag = 0;
  event ping;
  initial begin : worker
    forever #4 $display("%0t working", $time);
  end
  initial begin
    fork : race
      begin #3 $display("%0t winner", $time); disable race; end
      #7 $display("loser");
    join
    #7 disable worker;
    fork #1 $display("%0t one", $time); #9 $display("never"); join_any
    disable fork;
    repeat (3) begin
      fork #5 $display("%0t overlapping", $time); join_none
      #2;
    end
    wait fork;
    flag = 1;
    fork #3 flag = 0; join_none
    @(flag) $display("%0t flag %b", $time, flag);
    -> ping;
    #0 $display("%0t after the others %b", $time, ping.triggered);
    #1 $display("%b", ping.triggered);
    #20 $finish;
  end
  always @(ping) $display("%0t ping", $time);
  final $display("final at %0t", $time);
endmodule
