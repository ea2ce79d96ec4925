// What a recursive call must not overwrite: arguments, operands, and the variables of branches.
class link;
  typedef struct {int weight = 3;} tag;
  int value, parts[$];
  link next;
  tag tags[2];
  function new(int v, link rest);
    value = v;
    parts = {v, v};
    next = rest;
  endfunction
  static function link chain(int length);
    link made;
    if (length > 0) made = new(length, chain(length - 1));
    return made;
  endfunction
  static function int ackermann(int m, int n);
    if (m == 0) return n + 1;
    if (n == 0) return ackermann(m - 1, 1);
    return ackermann(m - 1, ackermann(m, n - 1));
  endfunction
  function int total();
    if (next == null) return parts.sum();
    return parts.sum() + next.total();
  endfunction
  function int shifted(int low);
    return 100 * value + low;
  endfunction
  function int shifts();
    if (next == null) return 0;
    return next.shifted(next.shifts());
  endfunction
  task spawn(int depth);
    if (depth == 0) return;
    fork
      #depth $display("%0t branch %0d", $time, depth);
    join_none
    spawn(depth - 1);
  endtask
endclass

module tb;
  link head;
  initial begin
    #1 head = link::chain(3);
    $display("values %0d %0d, weight %0d", head.value, head.next.value, head.next.tags[1].weight);
    $display("ackermann %0d", link::ackermann(2, 3));
    $display("total %0d, shifts %0d", head.total(), head.shifts());
    head.spawn(3);
    wait fork;
    $finish;
  end
endmodule
