// The memory map of ../socs/sort.c behind an instruction port and a data port. Each grants a
// request in three cycles of four, by the seed, and answers in the cycle after.
module sort_memory #(parameter [31:0] START = 0) (
    input clk, input rst, input [31:0] seed, output reg [31:0] out,
    input fetch, output fetch_granted, output reg fetched,
    input [31:0] pc, output reg [31:0] instruction,
    input access, output access_granted, output reg accessed,
    input write, input [3:0] strobe, input [31:0] addr, input [31:0] wdata, output reg [31:0] rdata);
  reg [31:0] rom[0:127];
  reg [31:0] ram[0:255];
  initial $readmemh("../socs/sort.hex", rom);

  reg [31:0] noise;
  assign fetch_granted = fetch && |noise[31:30];
  assign access_granted = access && |noise[29:28];

  wire [31:0] offset = pc - START;
  wire [31:0] mask = {{8{strobe[3]}}, {8{strobe[2]}}, {8{strobe[1]}}, {8{strobe[0]}}};
  wire [31:0] word = ram[addr[9:2]];

  always @(posedge clk) begin
    noise <= rst ? seed : noise * 1664525 + 1013904223;
    fetched <= !rst && fetch_granted;
    accessed <= !rst && access_granted;
    instruction <= rom[offset[8:2]];
    rdata <= addr[31] ? seed : word;
    if (rst) out <= 0;
    else if (access_granted && write) begin
      if (addr[31]) out <= wdata;
      else ram[addr[9:2]] <= (word & ~mask) | (wdata & mask);
    end
  end
endmodule
