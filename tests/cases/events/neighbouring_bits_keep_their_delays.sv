// Assignments to neighbouring bits each have their own delay.
module tb;
  reg [1:0] posted = 0, blocking = 0;
  reg one = 0;
  initial begin
    #1 one = 1;
    #1;
    posted[0] <= #2 one;
    posted[1] <= #6 one;
    blocking[0] = #2 one;
    blocking[1] = #2 one;
  end
  initial begin
    #5 $display("%b %b", posted, blocking);
    #2 $display("%b %b", posted, blocking);
    #2 $display("%b %b", posted, blocking);
    $finish;
  end
endmodule
