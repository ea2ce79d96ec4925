// Every kind of input, output and ending. FAULT plants a difference in the lane of seed 5.
module mixed #(
    parameter int FAULT = 0
) (
    input clk,
    input slow_clk,
    input rst_n,
    input [47:0] seed,
    input [99:0] wide,
    input [11:0] \odd.name ,
    input [2:0] delete,
    input [69:0] held__value,
    input [4:0] narrow_rows[3],
    input [69:0] wide_rows[1:0][2:4],
    output reg [99:0] sum,
    output reg [15:0] falls,
    output reg [7:0] looked_up,
    output [39:0] direct,
    output [10:0] columns[4:3]
);
  reg [7:0] table_[8];
  reg [7:0] slow = 0;
  int cycle = 0, bias = 0;
  initial begin
    $readmemh("table.hex", table_);
    if ($value$plusargs("bias=%d", bias)) $display("bias %0d", bias);
  end

  wire planted = seed == 5 && cycle == 16;
  assign direct = wide[99:60] ^ seed[47:8];
  assign columns[3] = wide_rows[0][3][69:59] + {6'd0, narrow_rows[2]};
  assign columns[4] = wide_rows[1][2][10:0] - {6'd0, narrow_rows[0]};
  always @(posedge slow_clk) slow <= slow + wide[7:0];
  always @(negedge clk) falls <= falls + {4'd0, \odd.name };

  always @(posedge clk) begin
    cycle <= cycle + 1;
    sum <= rst_n ? sum + wide + {30'd0, held__value} : 0;
    looked_up <= table_[delete] + slow + bias[7:0] + {7'd0, FAULT == 1 && planted};
    if (cycle % 8 == 0) $display("%m at %0t: %s", $time, FAULT == 2 && planted ? "odd" : "ok!");
    if (cycle == 9) $fdisplay(32'h8000_0002, "to standard error");
    if (FAULT == 3 && planted) $stop;
    if (cycle == 20 + seed[3:0] * 2) begin
      case (seed[2:0])
        0: $error("an error in cycle %0d", cycle);
        1: $fatal(1, "fatal");
        2: begin
          $display("stopping");
          $stop;
        end
        3: assert (cycle < 0);
        4: ;
        default: $finish;
      endcase
    end
  end

  final $display("ended after %0d cycles", cycle);
endmodule
