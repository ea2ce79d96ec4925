// The order of execution counts, and not that of the source, and it counts bit by bit.
module tb;
  reg [7:0] part = 0, moved = 0, tie = 0, looped = 0, caused = 0, forked = 0, at_once = 0;
  reg [7:0] glitched = 0, bits = 0, flops = 0, packed_words[0:3];
  reg [15:0] words[0:4095];
  integer two, five, none;
  event go;

  initial begin
    none = $test$plusargs("never");
    two = none + 2;
    five = none + 5;
  end

  initial begin
    #1 part <= #10 8'hff;
    moved <= #10 8'hff;
    packed_words[two] <= #10 8'hff;
    words[two] <= #10 16'hffff;
    #5 part[3:0] <= #(five) 4'h1;
    moved[two+:4] <= #(five) 4'h0;
    packed_words[2][7:4] <= #(five) 4'h3;
    words[2][4*two+:4] <= #(five) 4'h5;
  end

  initial begin
    #1 tie <= #5 1;
    tie <= #(five) 2;
    at_once <= 1;
    at_once <= #(none) 2;
    for (int i = 0; i < two; i++) begin
      if (i == 1) looped <= #5 1;
      if (i == 0) looped <= #5 2;
    end
  end

  initial @(go) begin
    caused <= #5 1;
    words[7] <= 1;
  end
  initial begin
    #1 caused <= #5 2;
    words[7] <= 2;
    ->go;
  end

  initial begin
    #1
    fork
      forked <= #5 2;
    join
    fork
      #1 forked <= #5 2;
      #1;
    join
    forked <= #5 1;
  end

  reg high = 0;
  initial begin
    #1 high = 1;
    high <= 0;
  end
  always @(posedge high or negedge high)
    if (!high) glitched <= #30 1;
    else glitched <= #30 2;

  // A bit that is chosen at run time does not undo the others.
  reg clk = 0;
  integer edges = 0;
  initial repeat (6) #2 clk = !clk;
  always @(posedge clk) begin
    edges <= edges + 1;
    if (edges == 0) bits[7] <= #4 1;
    bits[edges] <= 1;
    flops[edges+4] <= #1 1;
    flops[edges] <= 1;
  end

  initial begin
    #40 $display("part=%h moved=%h packed=%h word=%h", part, moved, packed_words[2], words[2]);
    $display("tie=%0d at_once=%0d looped=%0d", tie, at_once, looped);
    $display("caused=%0d,%0d forked=%0d glitched=%0d", caused, words[7], forked, glitched);
    $display("bits=%h flops=%h", bits, flops);
    $finish;
  end
endmodule
