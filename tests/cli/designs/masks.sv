// Three signals that each clear enough flops to be taken for a reset.
module masks (
    input clk,
    input [5:0] index,
    input [31:0] data,
    output [31:0] out,
    output logic [7:0] sum
);
  localparam int LAST = 1 << 21;
  logic [9:0] flags[64];
  logic [31:0] rom[LAST+1];
  logic [319:0] first, second, third;
  initial
    for (int i = 0; i < 64; i++) begin
      flags[i] = {8'(i * 37), i != 5, i != 9};
      rom[i]   = i * 32'h9e3779b9;
    end

  wire [ 9:0] word = flags[index];
  wire [21:0] address = data[31:27] == 0 ? data[21:0] : 22'(index);
  always @(posedge clk) begin
    first <= word[0] ? {first[287:0], data} : 0;
    second <= word[1] ? {second[287:0], ~data} : 0;
    third <= address < 22'(LAST + 1) ? {third[287:0], rom[address]} : 0;
    sum <= sum + word[9:2];
  end
  assign out = first[319:288] + second[319:288] + third[319:288];
endmodule
