// Has a port, a signal or a call of each kind that a harness can use.
module rich (
    input logic clk, rst_n, write, set,
    input logic [2:0] command,
    input logic [7:0] address,
    input logic [12:0] half,
    input logic [40:0] quad,
    input logic [99:0] wide,
    input logic [4:0] items[3],
    input real ratio,
    output logic [12:0] half_out,
    output logic [40:0] quad_sum,
    output logic [99:0] wide_sum,
    output logic [4:0] list_out[3],
    output real doubled,
    output logic [31:0] word, drawn,
    output logic [63:0] stamp
);
  localparam int DEPTH  /*verilator public*/ = 256;
  logic [31:0] ram[DEPTH]  /*verilator public_flat_rw*/;
  logic [15:0] count  /*verilator public_flat_rw*/ = 5;
  wire [15:0] next  /*verilator public_flat_rd*/ = count + 1;
  logic was_set;
  unit core (.clk);

  import "DPI-C" function int scaled(int x);
  export "DPI-C" function peek;
  function automatic int peek(int at);
    return ram[at[7:0]] + 32'(count);
  endfunction

  assign half_out = ~half;
  initial ram[1] = 77;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) {quad_sum, wide_sum} <= 0;
    else {quad_sum, wide_sum} <= {quad_sum + quad, wide_sum + wide};
  always @(posedge clk) begin
    count <= next;
    list_out <= '{items[2], items[0], items[1] + 5'(was_set)};
    was_set <= set;
    doubled <= 2 * ratio;
    stamp <= $time;
    word <= ram[address];
    if (write) ram[address] <= quad[31:0];
    if (command == 1) $display("%m at %0d: %0d", $time, scaled(32'(count)));
    if (command == 2) $finish;
    if (command == 3) $fatal(1, "as asked");
    if (command == 4) drawn <= $urandom;
    if (command == 5) $strobe("count is now %0d", count);
  end
  cover property (@(posedge clk) command == 6);
  final $display("final count %0d", count);
endmodule

module unit (input logic clk);
  logic [7:0] ticks  /*verilator public*/;
  always @(posedge clk) ticks <= ticks + 1;
endmodule
