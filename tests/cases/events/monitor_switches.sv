// $monitoroff and $monitoron, a monitor that replaces another, and strobes in the order of calls.
module watcher(input [3:0] v);
  task watch; $monitor("%m %0d", v); endtask
endmodule
module tb;
  reg [3:0] a = 0, b = 0;
  watcher first(a), second(b);
  initial begin
    #1 $monitorh(a, " at %0d", $time);
    #1 a = 10;
    #1 $monitoroff; a = 11;
    #1 a = 12;
    #1 $monitoron;
    #1 first.watch;
    #1 second.watch; a = 1;
    #1 a = 2;
    #1 b = 3;
    #1 $monitor("constant");
    #1 for (int i = 0; i < 2; i++) begin $strobe("one %0d", a); $strobe("two %0d", b); end
    a <= 5;
    #1 $finish;
  end
endmodule
