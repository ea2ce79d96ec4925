// A process sees all that follows from a wire's delay which began before its own and ends with it.
module tb;
  logic in = 0, enable = 1;
  wire fixed, uneven, gated;
  assign #3 fixed = in;
  assign #(5, 3) uneven = in;
  bufif1 #3 (gated, in, enable);
  wire [1:0] both = {fixed, uneven};
  initial begin
    #10 in = 1;
    #2;
    #1 $display("%0t both %b gated %b", $time, both, gated);
    #2 $display("%0t both %b", $time, both);
    #10 enable = 0;
    #1;
    #2 $display("%0t floats %b", $time, gated === 1'bz);
    #10 in = 0;
    #1;
    #2 $display("%0t both %b", $time, both);
    $finish;
  end
endmodule
