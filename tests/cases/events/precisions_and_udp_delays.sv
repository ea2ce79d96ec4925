// Each module rounds its delays to its own precision, those of nets and UDPs included.
`timescale 1ns/1ps
primitive flip(y, a); output y; input a; table 0 : 1; 1 : 0; endtable endprimitive
module fine(input a, output y);
  assign #1.26 y = a;
endmodule
module tenths(input a, output y);
  timeunit 1ns; timeprecision 100ps;
  flip #(1.26, 2.04) u(y, a);
endmodule
`timescale 1ns/1ns
module tb;
  reg a = 1, q = 0;
  real length = 1.6;
  wire y1, y2, y3, y4;
  fine u1(a, y1);
  tenths u2(a, y2);
  flip #2.6 u3(y3, a), u4(y4, y3);
  initial begin
    #10 a = 0;
    fork
      @(negedge y1) $display("fine %0.3f", $realtime);
      @(posedge y2) $display("tenths %0.3f", $realtime);
      @(negedge y4) $display("two UDPs %0.3f", $realtime);
    join
    #length q <= #1400ps 1;
    @(q) $display("%0.3f", $realtime);
    a = 1;
    @(y2) $display("%0.3f", $realtime);
    $finish;
  end
endmodule
