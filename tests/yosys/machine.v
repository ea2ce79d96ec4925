// A design with a little of everything that Yosys infers, and no unknown value.
module accumulator #(parameter WIDTH = 4, parameter [WIDTH-1:0] START = 0)
    (input clk, input rst_n, input signed [7:0] a, b, output reg [WIDTH-1:0] sum);
  initial sum = 0;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) sum <= START;
    else if (a[0]) sum <= sum + $unsigned(a * b) - a + b[3];
endmodule

module driver(inout [3:0] bus, input on, input [3:0] value);
  assign bus = on ? value : 4'bz;
endmodule

module machine(input clk, input rst, input [7:0] a, b, input [3:0] op,
               output [19:0] wide_sum, output [5:0] narrow_sum, output reg [7:0] result,
               output reg [15:0] stored, output [15:0] through, output [7:0] constant,
               output [7:0] carry, output [3:0] bus, output reg [7:0] held, output reg [0:3] slow);
  initial {result, stored, held, slow} = 0;

  accumulator #(20, 5) wide(clk, !rst, a, b, wide_sum);
  accumulator #(6) narrow(clk, !rst, b, wide_sum[7:0], narrow_sum);

  always @(posedge clk)
    if (rst) result <= 8'h5a;
    else case (op)
      0: result <= a / (b | 8'd1);
      1: result <= $signed(a) >>> b[2:0];
      2: result <= {a < b, $signed(a) >= $signed(b), ^a, &b[1:0], a[b[1:0] +: 4]};
      3, 4: result[a[2:0]] <= b[0];
      5: result <= result - a;
    endcase

  reg [15:0] ram [8:23];
  reg [7:0] rom [0:7];
  reg [4:0] address = 8;
  integer i;
  initial begin
    for (i = 8; i < 24; i = i + 1) ram[i] = i * 259;
    for (i = 0; i < 8; i = i + 1) rom[i] = i * i + 3;
  end
  wire [4:0] first = a[3:0] + 5'd8, second = b[3:0] + 5'd8;
  always @(posedge clk) begin
    if (op[0]) ram[first][7:0] <= b;
    if (op[1]) ram[first][15:8] <= result;
    if (op[2]) ram[second] <= {a, b};
    if (op[3]) stored <= ram[second];
    address <= second;
  end
  assign through = ram[address];
  assign constant = rom[a[2:0]];

  // A loop through one vector, which is none bit by bit.
  assign carry = a & b | (a ^ b) & {carry[6:0], op[0]};

  driver left(bus, op[0], a[3:0]), right(bus, !op[0], b[3:0]);

  always @* if (!clk) held = a ^ result;

  reg half = 0;
  always @(posedge clk) half <= !half;
  always @(negedge half) slow <= slow + result[3:0];
endmodule
