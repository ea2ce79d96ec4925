// A negative power of -1 is 1 or -1, however few of its bits are used.
module tb;
  logic signed [31:0] base;
  logic signed [2:0] exponent;
  logic [1:0] offset;
  logic low;
  logic [3:0] nibble;
  initial
    for (int i = 1; i <= 4; i++) begin
      base = -1;
      exponent = 3'(-i);
      offset = 2'(i / 3);
      #1;
      low = base ** exponent - offset;
      nibble = base ** exponent;
      $display("%0d: %b %h %0d", exponent, low, nibble, base ** exponent);
      if (i == 4) $finish;
    end
endmodule
