// A FIFO under a self-checking testbench. Random bytes go in and come out at random moments, and
// the CRCs of both streams must agree. With -GBUG=1 a full FIFO takes one more byte, if it is
// 8'hff: a rare fault that some seeds find.
module fifo #(
    parameter int DEPTH = 8,
    parameter bit BUG   = 0
) (
    input logic clk,
    input logic rst,
    input logic in_valid,
    output logic in_ready,
    input logic [7:0] in_data,
    output logic out_valid,
    input logic out_ready,
    output logic [7:0] out_data
);
  localparam int BITS = $clog2(DEPTH);
  logic [7:0] slots[DEPTH];
  logic [BITS:0] head, tail;  // one more bit tells full from empty

  wire [BITS:0] level = tail - head;
  assign in_ready  = level < DEPTH[BITS:0] || (BUG && in_data == 8'hff);
  assign out_valid = level != 0;
  assign out_data  = slots[head[BITS-1:0]];

  always_ff @(posedge clk) begin
    if (rst) begin
      head <= 0;
      tail <= 0;
    end else begin
      if (in_valid && in_ready) begin
        slots[tail[BITS-1:0]] <= in_data;
        tail <= tail + 1;
      end
      if (out_valid && out_ready) head <= head + 1;
    end
  end
endmodule

module fifo_tb #(
    parameter int BYTES = 200,
    parameter bit BUG   = 0
) (
    input logic clk,
    input logic rst,
    input logic push,
    input logic pop,
    input logic [7:0] data,
    output logic [31:0] crc
);
  function automatic logic [31:0] crc32(logic [31:0] sum, logic [7:0] next);
    sum ^= {24'd0, next};
    for (int i = 0; i < 8; i++) sum = sum >> 1 ^ (sum[0] ? 32'hedb8_8320 : 32'd0);
    return sum;
  endfunction

  logic in_ready, out_valid;
  logic [7:0] out_data;
  logic [31:0] sent_crc;
  int sent, received, stalls;
  wire in_valid = push && sent < BYTES;

  fifo #(.BUG(BUG)) dut (.in_data(data), .out_ready(pop), .*);

  always_ff @(posedge clk) begin
    if (rst) begin
      {sent, received, stalls} <= 0;
      {sent_crc, crc} <= '1;
    end else begin
      if (in_valid && in_ready) begin
        sent_crc <= crc32(sent_crc, data);
        sent <= sent + 1;
      end
      if (in_valid && !in_ready) stalls <= stalls + 1;
      if (out_valid && pop) begin
        crc <= crc32(crc, out_data);
        received <= received + 1;
      end
      assert (received <= sent);
      if (received == BYTES) begin
        if (crc != sent_crc) $fatal(1, "sent CRC %h, received %h", ~sent_crc, ~crc);
        $display("%0d bytes, %0d stalls, CRC %h", received, stalls, ~crc);
        $finish;
      end
    end
  end
endmodule
