// Ibex on sort_memory. FAST adds the third stage, the branch predictor, PMP and bit manipulation.
module ibex_soc import ibex_pkg::*; #(parameter bit FAST = 0) (
    input clk, input rst, input [31:0] seed, output [31:0] out, output [31:0] pc);
  wire fetch, fetch_granted, fetched, access, access_granted, accessed, write;
  wire [3:0] strobe;
  wire [31:0] instruction, addr, wdata, rdata;

  sort_memory #(.START('h80)) memory (.*);

  ibex_top #(
      .RV32M(FAST ? RV32MSingleCycle : RV32MFast), .RV32B(FAST ? RV32BFull : RV32BNone),
      .WritebackStage(FAST), .BranchTargetALU(FAST), .BranchPredictor(FAST), .PMPEnable(FAST)
  ) cpu (
      .clk_i(clk), .rst_ni(!rst), .test_en_i('0), .scan_rst_ni('1), .ram_cfg_i('0),
      .hart_id_i('0), .boot_addr_i('0), .fetch_enable_i(IbexMuBiOn), .debug_req_i('0),
      .instr_req_o(fetch), .instr_gnt_i(fetch_granted), .instr_rvalid_i(fetched),
      .instr_addr_o(pc), .instr_rdata_i(instruction), .instr_rdata_intg_i('0), .instr_err_i('0),
      .data_req_o(access), .data_gnt_i(access_granted), .data_rvalid_i(accessed),
      .data_we_o(write), .data_be_o(strobe), .data_addr_o(addr), .data_wdata_o(wdata),
      .data_rdata_i(rdata), .data_rdata_intg_i('0), .data_err_i('0),
      .irq_software_i('0), .irq_timer_i('0), .irq_external_i('0), .irq_fast_i('0), .irq_nm_i('0),
      .scramble_key_valid_i('0), .scramble_key_i('0), .scramble_nonce_i('0));
endmodule
