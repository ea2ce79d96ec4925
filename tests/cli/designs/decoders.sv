// Many `unique case` statements in combinational logic: some can never fail, and some hold
// only because of the values that reach them.
module decoders(input clk);
  int cyc = 0;
  logic [63:0] ring = 1;
  logic [31:0] h = 0;
  logic [1:0] picked[64];
  logic [1:0] decoded[64];
  for (genvar i = 0; i < 64; i++) begin : g
    always_comb
      unique case (1'b1)
        ring[i]: picked[i] = 1;
        ring[(i + 1) % 64]: picked[i] = 2;
        ring[(i + 7) % 64]: picked[i] = 3;
        default: picked[i] = 0;
      endcase
    always_comb
      unique case (h[i % 30+:2])
        0: decoded[i] = 3;
        1: decoded[i] = picked[i];
        2: decoded[i] = ~picked[i];
        3: decoded[i] = 1;
      endcase
  end
  always @(posedge clk) begin
    automatic logic [31:0] sum = h;
    foreach (picked[i]) sum = sum * 5 + {picked[i], decoded[i]};
    h <= sum;
    ring <= {ring[62:0], ring[63]};
    if ($test$plusargs("two") && cyc == 20) ring <= 3;
    cyc <= cyc + 1;
    if (cyc % 25 == 24) $display("hash %h", h);
    if (cyc == 100) $finish;
  end
endmodule
