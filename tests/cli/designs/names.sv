// Every kind of name that waves show.
`timescale 1ns / 10ps
package kinds;
  localparam int DEPTH = 3;
  typedef enum logic [1:0] {IDLE, BUSY, DONE} phase_t;
  typedef struct packed {
    logic valid;
    phase_t phase;
    struct packed {logic [3:0] high, low;} byte_;
  } packet_t;
  typedef union packed {
    logic [7:0] whole;
    logic [1:0][3:0] halves;
  } either_t;
  typedef struct {
    int count;
    logic [2:0] flags[2];
  } loose_t;
endpackage

interface link (input clk);
  logic [7:0] data;
  modport sink(input clk, data);
endinterface

module stage #(parameter W = 4, parameter real GAIN = 1.5, parameter string LABEL = "ab")
    (link.sink in, output logic [W-1:0] q);
  always @(posedge in.clk) begin : body
    logic [W-1:0] last;
    last = q;
    q <= last + in.data[W-1:0];
  end
endmodule

module names import kinds::*;
    (input clk, input [7:0] a, input [69:0] wide, output [7:0] y, output packet_t packet);
  link bus (clk);
  assign bus.data = a;
  logic [0:7] rising;
  logic [11:4] offset;
  logic [3:-2] negative;
  logic [5:5] single;
  logic [1:0][7:0] packed_pair;
  logic [7:0] grid[2][1:3];
  logic [7:0] down[3:2];
  logic bits[2];
  logic [7:0] big[100];
  logic [7:0] \odd.name[3] , \a+b ;
  logic _hidden, unused;
  wire [69:0] other = ~wide;
  wire [1:0] swapped;
  assign swapped[0] = a[1];
  assign swapped[1] = !swapped[0];
  wire used = swapped[1];
  integer counter = 0;
  real level = 0.25;
  time stamp;
  byte tiny;
  string text = "hi";
  event tick;
  packet_t queue[2];
  packet_t [1:0] pair;
  either_t either;
  loose_t loose;
  phase_t phase;
  localparam packet_t FIRST = 11'h5a5;
  localparam logic [3:0] TABLE[2] = '{3, 9};

  function automatic [7:0] twice(input [7:0] x);
    return x << 1;
  endfunction
  function [7:0] thrice(input [7:0] x);
    thrice = x * 3;
  endfunction

  always @(posedge clk) begin
    {rising, offset, negative, single, packed_pair} <= wide[38:0];
    grid[a[0]][1+a[1]] <= twice(a);
    down[2+a[2]] <= thrice(a);
    bits[a[3]] <= a[4];
    big[a[5:0]] <= a;
    \odd.name[3] <= a;
    \a+b <= \odd.name[3] + big[1];
    _hidden <= a[0];
    counter <= counter + 1;
    level <= level * 1.5;
    stamp <= $time;
    tiny <= a;
    packet <= wide[10:0];
    queue[a[0]] <= packet;
    pair <= {pair[0], packet};
    either.whole <= a;
    loose.count <= loose.count + a;
    loose.flags[a[0]] <= a[3:1];
    phase <= phase_t'(a[0]);
    if (a[0]) ->tick;
    for (int i = 0; i < 2; i++) if (a == 255) bits[i] <= 0;
  end

  for (genvar i = 0; i < 2; i++) begin : part
    stage #(.W(4)) inner (bus, y[4*i+:4]);
    if (i) begin
      wire nameless = y[0];
    end
  end
  stage \sub.unit (bus, );
  stage row[1:0] (bus, );
endmodule
