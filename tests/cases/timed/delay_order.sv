// Checks that delays which end together do so in the order in which they began, and before what
// they set off, and that a loop which takes no time shows none of its rounds to other processes.
module tb;
  logic go = 0, late = 0;
  int shared = 0, count = 0, changes = 0;
  logic [31:0] rest = 27;
  initial begin
    #7;
    #3 $display("second: %0d", shared);
    shared = 2;
  end
  initial begin
    #10 $display("first: %0d", shared);
    shared = 1;
    go = 1;
  end
  initial begin
    #9;
    #1 $display("third: %0d", shared);
    late = 1;
    #1;
    while (rest != 1) begin
      rest = rest[0] ? 3 * rest + 1 : rest / 2;
      count++;
    end
    #1 $display("%0d rounds, %0d change", count, changes);
    $finish;
  end
  initial @(posedge go) $display("woken: %0d %b", shared, late);
  initial forever @(count) changes++;
endmodule
