// A store-and-forward packet filter. The last byte of a packet is a checksum: a packet whose bytes
// sum to zero goes out, and any other is dropped.
module filter #(
    parameter int DEPTH = 64
) (
    input  logic       clk,
    input  logic       rst,
    input  logic       in_valid,
    output logic       in_ready,
    input  logic [7:0] in_data,
    input  logic       in_last,
    output logic       out_valid,
    input  logic       out_ready,
    output logic [7:0] out_data,
    output logic       out_last
);
  localparam int BITS = $clog2(DEPTH);

  logic [8:0] buffer[DEPTH];
  logic [BITS:0] head, tail;  // the checked packets
  logic [BITS:0] fill;  // the end of the packet that is arriving
  logic [7:0] sum;

  wire [BITS:0] used = fill - head;
  wire [7:0] next_sum = sum + in_data;
  assign in_ready = used != (BITS + 1)'(DEPTH);
  assign out_valid = head != tail;
  assign {out_last, out_data} = buffer[head[BITS-1:0]];

  // The planted bug: the sum outlasts a packet of two bytes that takes the buffer's last free word
  // at its last address, just as another packet's last byte leaves.
  wire is_last_word = used == (BITS + 1)'(DEPTH - 1) && &fill[BITS-1:0];
  wire keeps_sum = is_last_word && fill == tail + 1 && out_ready && out_last;

  always_ff @(posedge clk) begin
    if (out_valid && out_ready) head <= head + 1;
    if (in_valid && in_ready) begin
      buffer[fill[BITS-1:0]] <= {in_last, in_data};
      fill <= in_last && next_sum != 0 ? tail : fill + 1;
      sum  <= in_last && !keeps_sum ? 0 : next_sum;
      if (in_last && next_sum == 0) tail <= fill + 1;
    end
    if (rst) {head, tail, fill, sum} <= 0;
  end
endmodule
