// Each domain is too large for the variant of small events, so lanes go from variant to variant.
module churn (
    input logic clk, rst,
    input logic [31:0] seed,
    output logic [31:0] sum
);
  logic [31:0] state;
  always_comb begin
    sum = state;
    for (int i = 0; i < 60; i++) sum = (sum ^ sum >> 7) + 32'(i);
  end
  always @(posedge clk or posedge rst) state <= rst ? 1 : sum ^ seed;
endmodule

module domains (
    input logic clk, other, rst, enable,
    input logic [31:0] data,
    output logic [31:0] rising, falling, gated, divided, second, awaited, through
);
  import "DPI-C" function int twist(int value);

  logic open, half;
  logic [31:0] twisted;
  always_latch if (!clk) open = enable;
  always @(posedge clk) begin
    half <= !half;
    if (data[2:0] == 0) twisted <= twist(rising);
    if (data[6:3] == 0) $display("%0d: %h", $time, falling);
  end
  churn on_rise (clk, rst, data ^ twisted ^ awaited, rising);
  churn on_fall (!clk, rst, rising, falling);
  churn on_gate (clk & open, rst, falling, gated);
  churn on_half (half, rst, data, divided);
  churn on_other (other, rst, gated ^ divided, second);
  initial
    forever begin
      @(negedge other);
      awaited = twist(second);
    end
  assign through = data + second;
  always_comb assert (data[7:0] != 0 || data[9:8] != 0);
endmodule
