// With -GRESET=0, `total` is never reset. The divider's start makes no edge, whatever it is.
module unreset #(parameter bit RESET = 0) (input clk, input rst, output logic [7:0] total);
  logic half;
  logic [7:0] edges = 0, notes[8];
  bit [7:0] zeros[8];
  logic [2:0] at = 0;

  always @(posedge half) edges <= edges + 1;
  always @(posedge clk) begin
    half <= 0;
    at <= at + 1;
    zeros[at] <= 1;
    notes[at] <= 2;
    if (rst && RESET) total <= 0;
    else total <= total + edges + zeros[at] + (RESET ? 8'd0 : notes[at]);
  end
endmodule
