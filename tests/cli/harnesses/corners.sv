// What a harness may see between its evals. The memories are too large to compare as a matter of course.
module corners (
    input logic clk, ends,
    input logic [9:0] address,
    output logic [31:0] indexed_word, lent_word, kept_word,
    output logic [7:0] count, setting, inverse, code,
    input logic hard, soft_n,
    output logic latched, plain_reset, inverse_reset, gated_reset, low_reset
);
  logic [31:0] indexed[1024]  /*verilator public_flat_rw*/;
  logic [31:0] lent[1024]  /*verilator public_flat_rw*/;
  logic [31:0] kept[1024]  /*verilator public_flat_rw*/;
  logic a  /*verilator public_flat_rw*/, b  /*verilator public_flat_rw*/;

  import "DPI-C" function void meddle(int at);
  export "DPI-C" function set_setting;
  export "DPI-C" function finish_now;
  function void set_setting(byte value);
    setting = value;
  endfunction
  logic [9:0] next;
  always_comb begin
    next = address;
    next += 1;
  end
  export "DPI-C" function next_address;
  function int next_address();
    return 32'(next);
  endfunction
  function void finish_now();
    $finish;
  endfunction

  assign inverse = ~setting;
  wire inverted = ~soft_n, gated = hard | ~soft_n, gated_n = ~hard & soft_n;
  always @(posedge clk or posedge hard) plain_reset <= hard;
  always @(posedge clk or posedge inverted) inverse_reset <= inverted;
  always @(posedge clk or posedge gated) gated_reset <= gated;
  always @(posedge clk or negedge gated_n) low_reset <= !gated_n;
  always_latch if (a && !b) latched = 1;
  always_comb assert (a == b);
  always @(posedge clk) begin
    {indexed_word, lent_word, kept_word} <= {indexed[address], lent[address], kept[address]};
    count <= count + 1;
    if (address > 1000) meddle(32'(address));
    if (ends) begin
      $finish;
      code <= 3;
      $display("after the end");
    end
  end
  initial begin
    if ($test$plusargs("early")) $finish;
    indexed[9] = 5;
  end
  final indexed[9] = hard ? 7 : 6;
endmodule
