// A delayed wire that never changes, in a design in which no process ever resumes.
module delays (input clk, input [3:0] a, output [3:0] late, output logic [3:0] flop);
  logic [3:0] zero = 0;
  always @(posedge clk) if (a == 4'd9) flop <= #1 a;
  assign #2 late = a & zero;
endmodule
