// What threads share: the variables around a fork, and a semaphore whose waiters may be disabled.
// Lines 2-4, 7, 9-11 differ in Verilator: a branch copies a variable, and a disabled `get` blocks.
class starter;
  task loop();
    for (int i = 0; i < 3; i++) begin
      fork
        automatic int own = i;
        $write("%0d/%0d ", own, i);
      join_none
    end
    wait fork;
    $display;
  endtask
  task later(int value);
    named :
    fork
      $display("later %0d", value);
    join_none
    value *= 2;
  endtask
endclass

module tb;
  starter s = new;
  semaphore keys[2];

  task automatic take(string name, int which, int count, int patience);
    fork
      begin
        fork
          begin
            keys[which].get(count);
            $display("%0t %s has %0d", $time, name, count);
          end
          #patience $display("%0t %s gives up", $time, name);
        join_any
        disable fork;
      end
    join
  endtask

  initial begin : counting
    automatic int count = 1;
    #1 fork
      #2 $display("count %0d", count);
    join_none
    #1 count++;
  end

  initial begin
    s.loop();
    s.later(4);
    s.later(5);
    keys[0] = new;
    keys[1] = new;
    #10;
    fork
      #1 take("first", 0, 3, 10);
      #2 take("second", 0, 2, 100);
      #3 take("third", 0, 1, 4);
      #4 take("fourth", 0, 1, 100);
      #5 take("other", 1, 1, 1);
      #8 take("next", 1, 1, 100);
      #9 keys[1].put(1);
      #20 keys[0].put(1);
      #30 keys[0].put(1);
      #40 keys[0].put(2);
      #50 take("last", 0, 1, 5);
    join
    for (int i = 0; i < 2; i++) begin
      fork : guard
        #1 $display("guarded %0d", i);
        #5 $display("late");
      join_any
      disable guard;
    end
    $finish;
  end
endmodule
