// A delayed copy of a clock has its edges that much later.
module buffer #(parameter DELAY = 1) (input a, output y);
  assign #DELAY y = a;
endmodule

module tb;
  reg osc = 0, by_nba = 0;
  always begin #6 osc = 1; #4 osc = 0; end
  always #5 by_nba <= ~by_nba;

  wire late, later, skewed, from_nba, chained;
  wire #3 on_net = osc;
  assign #2 later = late;
  assign #1 late = osc;
  assign #(1, 3) skewed = osc;
  assign #2 from_nba = by_nba;
  buffer #(2) last(later, chained);

  int source = 0, taken = 0, copied = 0;
  always @(posedge osc) source <= source + 1;
  always @(posedge late) taken <= source;
  always @(posedge later) copied <= #1 taken;

  initial begin
    #5;
    repeat (30)
      #1 $strobe("%0d: %b %b%b%b%b%b%b %0d %0d %0d", $time, osc, late, later, skewed, on_net,
                 chained, from_nba, source, taken, copied);
    #1 $finish;
  end
endmodule
