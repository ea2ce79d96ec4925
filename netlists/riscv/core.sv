// An RV32I core with five stages: fetch, decode, execute, memory and write-back.
// Results are forwarded; a load stalls a dependent instruction for one cycle; a taken branch costs
// two. Both memories answer in the cycle after the request. Anything but RV32I's computation,
// loads, stores and fences raises `trap`.
module core (
    input logic clk,
    input logic rst,
    output logic [31:0] fetch_address,
    input logic [31:0] instruction,
    output logic [31:0] address,
    output logic [3:0] write_bytes,
    output logic [31:0] write_data,
    input logic [31:0] read_data,
    output logic retired,
    output logic trap
);
  localparam logic [6:0] LOAD = 7'h03, FENCE = 7'h0f, OP_IMM = 7'h13, AUIPC = 7'h17,
                         STORE = 7'h23, OP = 7'h33, LUI = 7'h37, BRANCH = 7'h63, JALR = 7'h67,
                         JAL = 7'h6f;

  logic [31:0] registers[32];

  // A name's prefix is the stage that holds it. An `rd` of zero writes nothing.
  logic d_valid, e_valid, m_valid, w_valid;
  logic [31:0] f_pc, d_pc, e_pc;
  logic [31:0] e_instruction, e_immediate, e_first, e_second;
  logic [4:0] e_rd, m_rd, w_rd;
  logic [31:0] m_result, m_data, w_result, w_value;
  logic [2:0] m_size, w_size;
  logic m_load, m_store, w_load;

  // Decode
  wire [6:0] d_opcode = instruction[6:0];
  wire [4:0] d_rs1 = instruction[19:15], d_rs2 = instruction[24:20];
  wire d_writes = d_opcode != STORE && d_opcode != BRANCH && d_opcode != FENCE;
  wire stall = d_valid && e_instruction[6:0] == LOAD && e_rd != 0 &&
               (e_rd == d_rs1 || e_rd == d_rs2);

  function automatic logic [31:0] immediate(logic [31:0] i);
    case (i[6:0])
      LUI, AUIPC: return {i[31:12], 12'd0};
      JAL: return {{12{i[31]}}, i[19:12], i[20], i[30:21], 1'b0};
      BRANCH: return {{20{i[31]}}, i[7], i[30:25], i[11:8], 1'b0};
      STORE: return {{21{i[31]}}, i[30:25], i[11:7]};
      default: return {{21{i[31]}}, i[30:20]};
    endcase
  endfunction

  function automatic logic [31:0] register(logic [4:0] number);
    return number == 0 ? 32'd0 : number == w_rd ? w_value : registers[number];
  endfunction

  // Execute
  function automatic logic [31:0] forwarded(logic [4:0] number, logic [31:0] stale);
    return number == 0 ? 32'd0 : number == m_rd ? m_result : number == w_rd ? w_value : stale;
  endfunction

  wire [6:0] e_opcode = e_instruction[6:0];
  wire [2:0] e_function = e_instruction[14:12];
  wire [31:0] a = forwarded(e_instruction[19:15], e_first);
  wire [31:0] e_data = forwarded(e_instruction[24:20], e_second);
  wire [31:0] b = e_opcode == OP || e_opcode == BRANCH ? e_data : e_immediate;
  wire less = $signed(a) < $signed(b), below = a < b;
  wire holds = (e_function[2] ? (e_function[1] ? below : less) : a == b) ^ e_function[0];
  wire jump = e_valid && (e_opcode == JAL || e_opcode == JALR || (e_opcode == BRANCH && holds));
  wire [31:0] target = ((e_opcode == JALR ? a : e_pc) + e_immediate) & ~32'd1;

  logic [31:0] computed, e_result;
  logic legal;
  always_comb begin
    case (e_function)
      3'd0: computed = e_opcode == OP && e_instruction[30] ? a - b : a + b;
      3'd1: computed = a << b[4:0];
      3'd2: computed = {31'd0, less};
      3'd3: computed = {31'd0, below};
      3'd4: computed = a ^ b;
      3'd5: computed = e_instruction[30] ? $unsigned($signed(a) >>> b[4:0]) : a >> b[4:0];
      3'd6: computed = a | b;
      default: computed = a & b;
    endcase
    legal = 1;
    e_result = computed;
    case (e_opcode)
      LUI: e_result = e_immediate;
      AUIPC: e_result = e_pc + e_immediate;
      JAL, JALR: e_result = e_pc + 4;
      LOAD, STORE: e_result = a + e_immediate;
      OP: legal = !e_instruction[25];
      OP_IMM, BRANCH, FENCE: ;
      default: legal = 0;
    endcase
  end
  assign trap = e_valid && !legal;

  // Fetch: a stalled instruction is asked for again.
  assign fetch_address = stall ? d_pc : f_pc;

  // Memory
  wire [3:0] m_bytes = m_size[1] ? 4'b1111 : m_size[0] ? 4'b0011 : 4'b0001;
  assign address = m_result;
  assign write_bytes = m_store ? m_bytes << m_result[1:0] : 4'd0;
  assign write_data = m_data << {m_result[1:0], 3'd0};

  // Write-back
  wire [31:0] loaded = read_data >> {w_result[1:0], 3'd0};
  always_comb begin
    if (!w_load) w_value = w_result;
    else if (w_size[1]) w_value = loaded;
    else if (w_size[0]) w_value = {{16{loaded[15] && !w_size[2]}}, loaded[15:0]};
    else w_value = {{24{loaded[7] && !w_size[2]}}, loaded[7:0]};
  end
  assign retired = w_valid;

  wire issue = d_valid && !stall && !jump;
  always_ff @(posedge clk) begin
    f_pc <= jump ? target : fetch_address + 4;
    d_pc <= fetch_address;
    d_valid <= !jump;

    e_valid <= issue;
    e_pc <= d_pc;
    e_instruction <= instruction;
    e_immediate <= immediate(instruction);
    e_first <= register(d_rs1);
    e_second <= register(d_rs2);
    e_rd <= issue && d_writes ? instruction[11:7] : 5'd0;

    m_valid <= e_valid;
    m_rd <= e_rd;
    m_result <= e_result;
    m_data <= e_data;
    m_size <= e_function;
    m_load <= e_valid && e_opcode == LOAD;
    m_store <= e_valid && e_opcode == STORE;

    w_valid <= m_valid;
    w_rd <= m_rd;
    w_result <= m_result;
    w_size <= m_size;
    w_load <= m_load;
    if (w_rd != 0) registers[w_rd] <= w_value;

    if (rst) begin
      f_pc <= 0;
      {d_valid, e_valid, m_valid, w_valid, m_store} <= 0;
      {e_rd, m_rd, w_rd} <= 0;
    end
  end
endmodule
