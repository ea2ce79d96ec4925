// A delayed wire wakes a block when it gets its first value, even if that is 0.
module tb;
  reg low = 0, high = 1, later;
  wire from_low, from_high, from_later, chained, through_logic;
  wire #6 on_net = low;
  assign #2 from_low = low;
  assign #3 from_high = high;
  assign #1 from_later = later;
  assign #2 chained = from_low;
  assign through_logic = ~(~chained);

  int changes = 0;
  always @(from_low) $display("%0d: from_low %b", $time, from_low);
  always @(from_high) $display("%0d: from_high %b", $time, from_high);
  always @(from_later) $display("%0d: from_later %b", $time, from_later);
  always @(chained) $display("%0d: chained %b", $time, chained);
  always @(on_net) $display("%0d: on_net %b", $time, on_net);
  always @(through_logic) changes++;

  initial begin
    #7 later = 0;
    #3 low = 1;
    #10 $display("%0d changes", changes);
    $finish;
  end
endmodule
