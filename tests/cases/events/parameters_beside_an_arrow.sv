// The parser's tree alters some strings, such as "->", so their text is read from another of its
// files. That must not disturb a parameter whose name has two underscores in a row.
package map;
  localparam [31:0] ROM__BASE = 32'h8000, ROM__MASK = 32'h7fff;
  localparam [15:0] ROM__TAG = "->";
endpackage

module decoder (input [31:0] address, output reg hit);
  import map::*;
  always @* hit = (address & ~ROM__MASK) == ROM__BASE;
endmodule

module tb;
  import map::*;
  reg [31:0] address = 0;
  wire hit;
  decoder rom (address, hit);
  initial begin
    #1 address = ROM__BASE + 128;
    #1 $display("%h -> %b %s", address, hit, ROM__TAG);
    $finish;
  end
endmodule
