// Registers that are output ports, connected in each way that Verilator flattens differently.
module flop (input clk, en, input [1:0] d, output reg [1:0] q);
  always @(posedge clk) if (en) q <= d;
endmodule

module blocking (input clk, en, input [1:0] d, output reg [1:0] q);
  always @(posedge clk) if (en) q = d;
endmodule

module latch (input clk, en, input [1:0] d, output reg [1:0] q);
  always @* if (en) q = d;
endmodule

module passing (input [1:0] d, output reg [1:0] q);
  always @* q = d;
endmodule

module ports (input clk, en, input [1:0] d, output [17:0] y, output [1:0] direct);
  wire [1:0] whole, held, passed, elements[2];
  wire [3:0] halves;
  wire a, b;
  wire [1:0] #1 delayed = d;
  event done;
  struct {logic a; logic [1:0] b;} members;
  flop to_whole (.q(whole), .*), to_port (.q(direct), .*), to_low (.q(halves[1:0]), .*);
  blocking to_high (.q(halves[3:2]), .*);
  flop to_pair (.q({a, b}), .*);
  latch to_held (.q(held), .*);
  passing passing (members.b, passed);
  for (genvar i = 0; i < 2; i++) begin : g
    flop to_element (.q(elements[i]), .*);
  end
  always @(posedge clk) if (en) begin
    members.a <= d[0];
    members.b <= d;
    ->done;
  end
  assign y = {whole, held, passed, elements[0], elements[1], halves, a, b, members.a, ^delayed};
endmodule
