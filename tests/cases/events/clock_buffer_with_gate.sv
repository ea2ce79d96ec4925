// An enable that falls as a delayed clock rises lets no pulse through.
module tb;
  reg osc = 0, enable = 0;
  always #5 osc = ~osc;
  always @(posedge osc) enable <= ~enable;

  wire late, late_enable;
  assign #1 late = osc;
  assign #1 late_enable = enable;
  wire gated = late & late_enable;

  int pulses = 0;
  initial #2 forever @(posedge gated) pulses++;
  initial begin
    #100 $display("%0d", pulses);
    $finish;
  end
endmodule
