// The core of ../cores/ibex_soc.sv, with its buses as ports. Inputs that are left open are zero.
module pins (
    input clk, input rst,
    output fetch, input fetch_granted, input fetched, output [31:0] pc, input [31:0] instruction,
    output access, input access_granted, input accessed, output write, output [3:0] strobe,
    output [31:0] addr, output [31:0] wdata, input [31:0] rdata);
  ibex_top cpu (
      .clk_i(clk), .rst_ni(!rst), .scan_rst_ni('1), .fetch_enable_i(ibex_pkg::IbexMuBiOn),
      .instr_req_o(fetch), .instr_gnt_i(fetch_granted), .instr_rvalid_i(fetched),
      .instr_addr_o(pc), .instr_rdata_i(instruction),
      .data_req_o(access), .data_gnt_i(access_granted), .data_rvalid_i(accessed),
      .data_we_o(write), .data_be_o(strobe), .data_addr_o(addr), .data_wdata_o(wdata),
      .data_rdata_i(rdata));
endmodule
