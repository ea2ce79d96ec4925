// Runs a program of one word a cycle: the top byte says what to do with the rest.
module machine (
    input clk,
    input rst,
    input [7:0] mode,
    input [31:0] noise,
    output logic [31:0] sum,
    output logic [1:0] flag
);
  logic [31:0] rom[32];
  logic [7:0] bytes[16:79];
  logic [4:0] pc;
  logic [23:0] waited;
  initial $readmemh("machine.hex", rom);

  wire [23:0] operand = rom[pc][23:0];
  always @(posedge clk)
    if (rst) {pc, waited, sum, flag} <= 0;
    else begin
      pc <= pc + 1;
      case (rom[pc][31:24])
        1: sum <= sum + 32'(operand) + 32'(mode);
        2: $write("%c", operand[7:0]);
        3: flag <= operand[1:0];
        4: $finish;
        5: if ((noise[23:0] & operand) == 0) $fatal(1, "noise %h", noise);
        6: if ((noise[23:0] & operand) != 0) pc <= pc;
        7: sum <= sum << 8 | 32'(bytes[operand[6:0]]);
        8: if (waited < operand) {pc, waited} <= {pc, waited + 24'd1};
        9: sum <= sum ^ noise;
        10: if ((noise[23:0] & operand) == 0) $error("other noise %0d", noise);
        default: pc <= pc;
      endcase
    end

  final $display("sum %h", sum);
endmodule
