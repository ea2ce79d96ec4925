// Enough flops under one asynchronous reset for the sliced form to have an out-of-reset variant.
// Each lane pulls that reset now and then, prints, and ends at a time of its own.
module banks (
    input clk,
    input [31:0] noise,
    output reg [31:0] sum = 0
);
  reg rst_n = 0;
  reg [31:0] stage[16];
  reg [31:0] words[64];
  reg [7:0] few[32];
  reg [31:0] a = 1, b = 2;

  always @(posedge clk) rst_n <= noise[10:0] != 0;

  for (genvar i = 0; i < 16; i++) begin : bank
    reg [31:0] q;
    always @(posedge clk or negedge rst_n)
      if (!rst_n) q <= i;
      else if (noise[16+i]) q <= stage[(i+15)%16] ^ (noise >> i);
    assign stage[i] = q;
  end

  always @(posedge clk) begin
    {a, b} <= {b, a};
    if (noise[0]) words[noise[6:1]] <= stage[3] * stage[9];
    few[noise[11:7]] <= stage[5][7:0];
    sum <= {sum[30:0], sum[31]} ^ stage[15] ^ a ^ words[noise[14:9]] ^ 32'(few[noise[19:15]]);
    if (noise[31:26] == 0) $display("%h", sum);
    if (noise[31:22] == 1) $finish;
  end
endmodule
