// A member of an interface is driven by a port in one instance, and by `assign` in others.
// This does not run in Icarus: it has no interface ports.
interface bus;
  logic ready;
  wire valid;
  modport source(output ready, valid);
endinterface

module inverter (input wire a, output wire y);
  assign y = ~a;
endmodule

module by_port (input wire a, bus.source b);
  inverter i (.a, .y(b.ready));
  inverter j (.a, .y(b.valid));
endmodule

module by_assign (input wire a, bus.source b);
  wire y = ~a;
  assign b.ready = y;
  assign b.valid = y;
endmodule

module passing (input wire a, bus.source outer);
  bus inner ();
  by_port p (a, inner);
  assign outer.ready = inner.ready;
  assign outer.valid = inner.valid;
endmodule

module tb;
  logic a = 0;
  bus x (), y ();
  passing p (a, x);
  by_assign q (a, y);
  initial begin
    #1 $display("%b%b%b%b", x.ready, y.ready, x.valid, y.valid);
    a = 1;
    #1 $display("%b%b%b%b", x.ready, y.ready, x.valid, y.valid);
    $finish;
  end
endmodule
