// Runs the RISC-V example, and reports each instruction that it retires to the model in model.c.
module lockstep #(
    parameter bit BUG = 0
) (
    input logic clk,
    input logic rst,
    input logic [31:0] seed
);
  // Neither has a result or an output, so a lane does not wait for them.
  import "DPI-C" function void model_reset(
    input logic [31:0] rom[256],
    input int unsigned seed
  );
  import "DPI-C" function void model_retire(
    input int unsigned pc,
    input int unsigned rd,
    input int unsigned value
  );

  soc dut (.clk, .rst, .seed, .result(), .instructions());

  // The core drops an instruction's address after the execute stage.
  logic [31:0] m_pc, w_pc;
  always_ff @(posedge clk) begin
    m_pc <= dut.cpu.e_pc;
    w_pc <= m_pc;
    if (rst) model_reset(dut.rom, seed);
    else if (dut.cpu.retired) model_retire(w_pc, 32'(dut.cpu.w_rd), dut.cpu.w_value);
  end

  // The planted bug: a signed comparison ignores bit 0, so 6 is not less than 7.
  if (BUG) begin : planted
    wire less = $signed(dut.cpu.a[31:1]) < $signed(dut.cpu.b[31:1]);
    initial force dut.cpu.less = less;
  end
endmodule
