// A drive counts even if it repeats the last one, or comes late in its time step.
// Lines 1-2, 4 differ in Verilator: it loses those drives.
module tb;
  bit clk;
  logic plain = 0, skewed = 0;
  event late;
  always #5 clk = !clk;
  clocking cb @(posedge clk);
    output plain;
    output #2 skewed;
  endclocking
  always @(cb) #0 ->late;
  initial begin
    @(cb) cb.plain <= 1;
    @(cb) plain <= 0;
    @(cb) cb.plain <= 1;
    #1 $display("repeated %b", plain);
    @(cb) cb.skewed <= 1;
    @(cb) cb.skewed <= 0;
    @(late) cb.skewed <= 1;
    #3 $display("late %b", skewed);
    @(cb) cb.skewed <= 0;
    #1 cb.skewed <= 1;
    #2 $display("within the skew %b", skewed);
    @(cb) #3 $display("after the next edge %b", skewed);
    $finish;
  end
endmodule
