// Has delays, and no clock.
module timed;
  initial begin
    #3 $display("%0t", $time);
    #4 $display("%0t", $time);
  end
endmodule
