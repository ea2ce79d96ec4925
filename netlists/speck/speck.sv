// The block cipher Speck64/128, as a pipeline that takes a block and its key in every cycle.
// With `bug` set, one adder loses a carry that has come a long way: about one block in a million.
module speck (
    input logic clk,
    input logic rst,
    input logic bug,
    input logic in_valid,
    input logic [127:0] key,
    input logic [63:0] plain,
    output logic out_valid,
    output logic [63:0] cipher
);
  localparam int ROUNDS = 27;

  typedef struct packed {
    logic valid;
    logic [31:0] l2, l1, l0, k;
    logic [31:0] x, y;
  } stage_t;

  function automatic logic [63:0] mix(logic [31:0] x, y, k, logic faulty);
    logic [31:0] turned = {x[7:0], x[31:8]};
    logic [31:0] sum = turned + y;
    if (faulty && (turned[17:0] & y[17:0]) == 1 && &(turned[17:1] ^ y[17:1])) sum[18] = !sum[18];
    sum ^= k;
    return {sum, {y[28:0], y[31:29]} ^ sum};
  endfunction

  for (genvar i = 0; i < ROUNDS; i++) begin : round
    stage_t from, held;
    if (i == 0) assign from = {in_valid, key, plain};
    else assign from = round[i-1].held;

    always_ff @(posedge clk) begin
      held.valid <= from.valid && !rst;
      {held.x, held.y} <= mix(from.x, from.y, from.k, bug && i == 13);
      {held.l2, held.k} <= mix(from.l0, from.k, i, 0);
      {held.l1, held.l0} <= {from.l2, from.l1};
    end
  end

  assign out_valid = round[ROUNDS-1].held.valid;
  assign cipher = {round[ROUNDS-1].held.x, round[ROUNDS-1].held.y};
endmodule
