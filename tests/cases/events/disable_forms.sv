// `disable` as a whole branch after a delay or a wait, and %m after a labelled fork.
module tb;
  reg go = 0;
  initial #12 go = 1;
  initial begin
    fork : first #3 disable first; #9 $display("late"); join
    $display("%m %0d", $time);
    fork : second wait (go) disable second; forever #4 $display("tick"); join
    $display("%m %0d", $time);
    begin : outer
      fork #2 disable outer; #5 $display("late"); join
      $display("skipped");
    end
    $display("%m %0d", $time);
    #10 $finish;
  end
endmodule
