// Three accumulators that add up the same bytes: one bare, one with parity, and one in triple
// modular redundancy (TMR). A fault campaign shows what each protection is worth.

module bare_sum (input logic clk, rst, input logic [7:0] data, output logic [7:0] sum);
  always_ff @(posedge clk) sum <= rst ? '0 : sum + data;
endmodule

// Any one wrong bit raises `error`, though the wrong sum still leaves the module.
module parity_sum (input logic clk, rst, input logic [7:0] data, output logic [7:0] sum,
                   output logic error);
  logic parity;
  wire [7:0] next = rst ? '0 : sum + data;
  assign error = ^{sum, parity};
  always_ff @(posedge clk) {sum, parity} <= {next, ^next};
endmodule

// Two copies outvote the third, which is then rewritten from the vote.
module tmr_sum (input logic clk, rst, input logic [7:0] data, output logic [7:0] sum);
  logic [7:0] a, b, c;
  wire [7:0] next = rst ? '0 : sum + data;
  assign sum = (a & b) | (b & c) | (a & c);
  always_ff @(posedge clk) {a, b, c} <= {next, next, next};
endmodule

module redundant (input logic clk, rst, input logic [7:0] data,
                  output logic [7:0] bare_out, parity_out, tmr_out, output logic parity_error);
  bare_sum bare (.clk, .rst, .data, .sum(bare_out));
  parity_sum parity (.clk, .rst, .data, .sum(parity_out), .error(parity_error));
  tmr_sum tmr (.clk, .rst, .data, .sum(tmr_out));
endmodule
