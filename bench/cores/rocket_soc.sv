// Rocket running mix.c from 32 KiB of memory, whose wait states follow the seed. Its uncached port
// holds the jump from the boot address, and gives the seed and takes the results at 0x10001000.
module rocket_soc (input clk, input rst, input [31:0] seed, output reg [31:0] out,
                   output reg [31:0] results);
  localparam [63:0] JUMP = 64'h00028067_70000297;  // auipc t0, 0x70000; jr t0

  reg [63:0] ram[0:4095];
  initial $readmemh("mix.hex", ram);

  reg [31:0] noise;
  axi memory (), device ();
  axi_port memory_port (.clk, .rst, .stall(&noise[31:30]), .bus(memory));
  axi_port device_port (.clk, .rst, .stall(&noise[29:28]), .bus(device));
  assign memory.r_data = ram[memory.read_address[14:3]];
  assign device.r_data = device.read_address[12] ? {2{seed}} : JUMP;

  // The cache writes whole lines, so the strobes are all set.
  always @(posedge clk) begin
    noise <= rst ? seed : noise * 1664525 + 1013904223;
    if (memory.write) ram[memory.write_address[14:3]] <= memory.w_data;
    if (device.write) {out, results} <= {device.w_data[31:0], results + 32'd1};
    if (rst) {out, results} <= 0;
  end

`define AXI(port, bus) \
    .port``_ar_valid(bus.ar_valid), .port``_ar_ready(bus.ar_ready), .port``_ar_bits_id(bus.ar_id), \
    .port``_ar_bits_addr(bus.ar_addr), .port``_ar_bits_len(bus.ar_len), \
    .port``_r_valid(bus.r_valid), .port``_r_ready(bus.r_ready), .port``_r_bits_id(bus.r_id), \
    .port``_r_bits_data(bus.r_data), .port``_r_bits_last(bus.r_last), .port``_r_bits_resp('0), \
    .port``_aw_valid(bus.aw_valid), .port``_aw_ready(bus.aw_ready), .port``_aw_bits_id(bus.aw_id), \
    .port``_aw_bits_addr(bus.aw_addr), \
    .port``_w_valid(bus.w_valid), .port``_w_ready(bus.w_ready), .port``_w_bits_data(bus.w_data), \
    .port``_w_bits_last(bus.w_last), \
    .port``_b_valid(bus.b_valid), .port``_b_ready(bus.b_ready), .port``_b_bits_id(bus.b_id), \
    .port``_b_bits_resp('0)

  // The inputs that are left open, of the interrupts, the debugger and the DMA port, are zero.
  ExampleRocketSystem rocket (
      .clock(clk), .reset(rst), .resetctrl_hartIsInReset_0(rst),
      .debug_clock(clk), .debug_reset(rst),
      .debug_clockeddmi_dmiClock(clk), .debug_clockeddmi_dmiReset(rst),
      `AXI(mem_axi4_0, memory), `AXI(mmio_axi4_0, device));
endmodule
