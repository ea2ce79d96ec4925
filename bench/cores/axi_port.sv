// What rocket_soc uses of a 64-bit AXI bus, and the accesses that axi_port makes of its bursts.
interface axi;
  logic ar_valid, ar_ready, r_valid, r_ready, r_last;
  logic aw_valid, aw_ready, w_valid, w_ready, w_last, b_valid, b_ready;
  logic [3:0] ar_id, r_id, aw_id, b_id;
  logic [7:0] ar_len;
  logic [31:0] ar_addr, aw_addr;
  logic [63:0] r_data, w_data;

  logic write;
  logic [31:0] read_address, write_address;
endinterface

// A slave that serves one incrementing burst at a time in each direction. It accepts no address
// and no data while `stall` is high.
module axi_port (input clk, input rst, input stall, axi bus);
  reg [7:0] beats;
  reg writing;

  assign bus.ar_ready = !stall && !bus.r_valid;
  assign bus.r_last = beats == 0;
  assign bus.aw_ready = !stall && !writing && !bus.b_valid;
  assign bus.w_ready = !stall && writing;
  assign bus.write = bus.w_valid && bus.w_ready;

  always @(posedge clk) begin
    if (bus.ar_valid && bus.ar_ready)
      {bus.r_valid, bus.r_id, bus.read_address, beats} <= {1'b1, bus.ar_id, bus.ar_addr, bus.ar_len};
    if (bus.r_valid && bus.r_ready)
      {bus.r_valid, bus.read_address, beats} <= {!bus.r_last, bus.read_address + 32'd8, beats - 8'd1};
    if (bus.aw_valid && bus.aw_ready)
      {writing, bus.b_id, bus.write_address} <= {1'b1, bus.aw_id, bus.aw_addr};
    if (bus.write)
      {writing, bus.b_valid, bus.write_address} <= {!bus.w_last, bus.w_last, bus.write_address + 32'd8};
    if (bus.b_valid && bus.b_ready) bus.b_valid <= 0;
    if (rst) {bus.r_valid, writing, bus.b_valid} <= 0;
  end
endmodule
