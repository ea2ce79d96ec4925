// Checks that the delays of an assignment and of its net add up, also in a concatenation, a delay
// line, and the edge of a pulse that lasts no time.
// Line 5 differs in Verilator: it keeps only the last of overlapping updates, against IEEE 1800.
module tb;
  logic [3:0] source = 0, line = 0;
  logic pulse = 0;
  int pulses = 0;
  wire [3:0] #3 summed;
  wire [3:0] #2 pair[2];
  assign #3 summed = source;
  assign {pair[0], pair[1]} = {source, ~source};
  always @(source) line <= #13 source;
  always @(posedge pulse) pulses <= pulses + 1;
  initial begin
    #10 source = 5;
    #1;
    repeat (4) #2 $display("%0t %0d %0d %0d", $time, summed, pair[0], pair[1]);
    repeat (6) #2 source++;
    repeat (7) #2 $write("%0d ", line);
    pulse = 1;
    #0 pulse = 0;
    #1 $display("| %0d", pulses);
    $finish;
  end
endmodule
