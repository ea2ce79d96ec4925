// The core of ../cores/rocket_soc.sv, with its two AXI buses as ports: m_ for the memory, and d_ for
// the device. Inputs that are left open are zero.
`define PORTS(p) \
    output p``ar_valid, input p``ar_ready, output [3:0] p``ar_id, output [31:0] p``ar_addr, \
    output [7:0] p``ar_len, \
    input p``r_valid, output p``r_ready, input [3:0] p``r_id, input [63:0] p``r_data, input p``r_last, \
    output p``aw_valid, input p``aw_ready, output [3:0] p``aw_id, output [31:0] p``aw_addr, \
    output p``w_valid, input p``w_ready, output [63:0] p``w_data, output p``w_last, \
    input p``b_valid, output p``b_ready, input [3:0] p``b_id

`define BUS(port, p) \
    .port``ar_valid(p``ar_valid), .port``ar_ready(p``ar_ready), .port``ar_bits_id(p``ar_id), \
    .port``ar_bits_addr(p``ar_addr), .port``ar_bits_len(p``ar_len), \
    .port``r_valid(p``r_valid), .port``r_ready(p``r_ready), .port``r_bits_id(p``r_id), \
    .port``r_bits_data(p``r_data), .port``r_bits_last(p``r_last), \
    .port``aw_valid(p``aw_valid), .port``aw_ready(p``aw_ready), .port``aw_bits_id(p``aw_id), \
    .port``aw_bits_addr(p``aw_addr), \
    .port``w_valid(p``w_valid), .port``w_ready(p``w_ready), .port``w_bits_data(p``w_data), \
    .port``w_bits_last(p``w_last), \
    .port``b_valid(p``b_valid), .port``b_ready(p``b_ready), .port``b_bits_id(p``b_id)

module pins (input clk, input rst, `PORTS(m_), `PORTS(d_));
  ExampleRocketSystem rocket (
      .clock(clk), .reset(rst), .resetctrl_hartIsInReset_0(rst),
      .debug_clock(clk), .debug_reset(rst),
      .debug_clockeddmi_dmiClock(clk), .debug_clockeddmi_dmiReset(rst),
      `BUS(mem_axi4_0_, m_), `BUS(mmio_axi4_0_, d_));
endmodule
