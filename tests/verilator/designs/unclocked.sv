// No clock and no $finish: each of its five time steps is a cycle.
module unclocked (
    input [3:0] noise,
    output reg [3:0] value
);
  initial begin
    #3 value = noise;
    #4 $display("%0d at %0t", value, $time);
    fork
      #2 value = 5;
      #7 value = noise;
    join
  end
  final $display("ended at %0t", $time);
endmodule
