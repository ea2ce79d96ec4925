// CV32E40P on sort_memory. PULP adds that extension's hardware loops and vector arithmetic.
module cv32e40p_soc #(parameter PULP = 0) (
    input clk, input rst, input [31:0] seed, output [31:0] out, output [31:0] pc);
  wire fetch, fetch_granted, fetched, access, access_granted, accessed, write;
  wire [3:0] strobe;
  wire [31:0] instruction, addr, wdata, rdata;

  sort_memory memory (.*);

  cv32e40p_core #(.COREV_PULP(PULP)) cpu (
      .clk_i(clk), .rst_ni(!rst), .pulp_clock_en_i('0), .scan_cg_en_i('0),
      .boot_addr_i('0), .mtvec_addr_i('0), .dm_halt_addr_i('0), .dm_exception_addr_i('0),
      .hart_id_i('0), .fetch_enable_i('1), .irq_i('0), .debug_req_i('0),
      .instr_req_o(fetch), .instr_gnt_i(fetch_granted), .instr_rvalid_i(fetched),
      .instr_addr_o(pc), .instr_rdata_i(instruction),
      .data_req_o(access), .data_gnt_i(access_granted), .data_rvalid_i(accessed),
      .data_we_o(write), .data_be_o(strobe), .data_addr_o(addr), .data_wdata_o(wdata),
      .data_rdata_i(rdata),
      .apu_gnt_i('0), .apu_rvalid_i('0), .apu_result_i('0), .apu_flags_i('0));
endmodule
