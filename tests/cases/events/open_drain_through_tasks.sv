// A z gets to a pulled-up net from an initialiser, two processes, an argument and a function.
module device(output reg line, input pull);
  task let_go; line = 1'bz; endtask
  always @(pull) if (pull) line = 0; else let_go;
endmodule
module tb;
  localparam OPEN = 1'bz;
  tri1 sda;
  tri1 [3:0] bus;
  reg own = 1'bz, pull, enable = 0;
  reg [3:0] nibble;
  function [3:0] drive(input on, input [3:0] value); return on ? value : 4'bz; endfunction
  task set(input level); own = level; endtask
  device d(sda, pull);
  assign sda = own;
  assign bus = nibble;
  assign bus = drive(enable, 4'h5);
  initial #4 own <= 0;
  initial begin
    pull = 0; nibble = 'z;
    #1 $display("%b %b", sda, bus); set(0); nibble[1] = 0;
    #1 $display("%b %b", sda, bus); set(OPEN); nibble = {2'b01, 2'bzz};
    #1 $display("%b %b", sda, bus); nibble = #1 4'bz; enable = 1;
    #1 $display("%b %b", sda, bus); own = OPEN; pull = 1;
    #1 $display("%b", sda); pull = 0;
    #1 $display("%b %b", sda, own === 1'bz); own = 0; $display("%b", own);
    $finish;
  end
endmodule
