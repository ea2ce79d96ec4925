// Types and constructs that a mark must pass through.
package types_pkg;
  typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
  typedef struct packed {
    logic   valid;
    state_t state;
  } pair_t;

  function automatic int twice(int n);
    return n + n;
  endfunction

  function automatic int last();
    return 1;
  endfunction

  function automatic logic [3:0] clip(logic [3:0] x);
    if (x[3]) return '1;
    return x;
  endfunction
endpackage

interface link;
  logic [3:0] data;
  modport sink(input data);
endinterface

module lane #(parameter ENABLED = 1, WIDTH = 4) (link.sink from, input keep, output [WIDTH-1:0] y);
  assign y = ENABLED && keep ? WIDTH'(from.data) : '0;
endmodule

module types
  import types_pkg::*;
(
    input clk, rst_n, go,
    input [3:0] a,
    output pair_t pair,
    output logic [twice(2)-1:0] count, reversed,
    output [3:0] wide,
    output [1:0] narrow
);
  state_t state, next;
  link bus[2] ();
  assign bus[1].data = clip(a);
  lane #(1, 4) on (.from(bus[last()]), .keep(go | a[0]), .y(wide));
  lane #(0, 2) off (bus[1], !go, narrow);

  assign pair = '{valid: go & a[1], state: state};
  assign reversed = {<<{a}};

  always_comb begin
    next = state;
    unique case (state)
      IDLE: next = go ? BUSY : IDLE;
      BUSY: unique if (a[2]) next = DONE; else next = BUSY;
      default: next = IDLE;
    endcase
  end

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) {state, count} <= '0;
    else state <= next;
endmodule
