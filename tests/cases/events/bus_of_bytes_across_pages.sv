// A large memory of bytes behind a bus of four, whose transfers straddle its pages; and a small
// one, whose transfers wrap round its end.
module tb;
  reg clk = 0;
  reg [7:0] bytes[0:(1<<21)-1];
  reg [20:0] address = 1018;
  reg [31:0] data = 32'h01020304, seen = 0;
  reg [3:0] strobes = 4'b1111;
  reg [7:0] ring[0:2047];
  reg [10:0] at = 2040;
  integer cycle = 0;
  always #5 clk = ~clk;
  initial for (integer i = 1000; i < 1060; i = i + 1) bytes[i] = i;
  initial for (integer i = 0; i < 2048; i = i + 1) ring[i] = i;
  always @(posedge clk) begin
    seen <= {bytes[address+21'd3], bytes[address+21'd2], bytes[address+21'd1], bytes[address]};
    if (strobes[3]) bytes[address+21'd3] <= data[31:24];
    if (strobes[2]) bytes[address+21'd2] <= data[23:16];
    if (strobes[1]) bytes[address+21'd1] <= data[15:8];
    if (strobes[0]) bytes[address] <= data[7:0];
    address <= cycle % 8 == 7 ? 1018 : address + 1;
    data <= data * 5 + 32'h10203041;
    strobes <= strobes * 5 + 3;
    cycle <= cycle + 1;
    ring[{at+11'd2}] <= data[7:0];
    at <= at + 1;
    $display("%0d %h %h", address, seen, {ring[{at+11'd5}], ring[{at+11'd3}], ring[{at+11'd1}]});
    if (cycle == 23) $finish;
  end
endmodule
