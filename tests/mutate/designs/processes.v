// Verilog-2001, in which `bit` is a name: loops, a memory, a latch and a dangling `else`.
`begin_keywords "1364-2001"
module processes (
    input clk, open, bit,
    input [3:0] a,
    output reg [3:0] ones, held, word,
    output reg [7:0] noise
);
  reg [3:0] memory[0:5];
  integer i;

  always @(a or bit) begin
    ones = 0;
    for (i = 0; i < 4; i = i + 1) if (a[i] != bit) ones = ones + 1;
  end

  always @* if (open) held = ~a;

  always @(posedge clk) begin
    if (bit)
      if (open) memory[a + 1] <= a;
      else word <= memory[a[2:0]];
    noise <= $random;
    if (word == 4'd9) $display("nine at %0t", $time);
  end
endmodule
`end_keywords
