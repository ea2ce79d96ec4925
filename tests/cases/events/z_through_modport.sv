// A task releases a variable that modports list, and a function passes a z on to a declared net.
// This does not run in Icarus: it has no interface ports.
interface bus;
  logic [7:0] d;
  tri1 [7:0] pins = d;
  modport driver(output d);
  modport watcher(input pins, d);
endinterface

module host (
    bus.driver b
);
  task send(input [7:0] x);
    b.d <= x;
    #2 b.d <= 'z;
  endtask
  initial send(8'h12);
endmodule

module tb;
  bus b ();
  host h (b);
  logic [7:0] e;
  function [7:0] swap(input [7:0] x);
    swap = {x[3:0], x[7:4]};
  endfunction
  tri1 [7:0] swapped = swap(e);

  initial begin
    e = 8'h34;
    #1 $display("%h %h", b.pins, swapped);
    e = 8'hz5;
    #2 $display("%h %h", b.pins, swapped);
  end
endmodule
