// Initializers that loop or make many objects, and classes in a module with several instances.
// Lines 3, 5 differ in Verilator: all objects of such a class belong to the first instance.
class ticker;
  static ticker all[$];
  int period, ticks;
  function new(int p);
    period = p;
    all.push_back(this);
  endfunction
  function void start();
    fork
      forever #period ticks++;
    join_none
  endfunction
endclass

class item;
  item next;
endclass

module counter (input bit clk);
  int count;
  class helper;
    task run();
      $display("%m");
      forever @(posedge clk) count++;
    endtask
  endclass
  helper own = new;
  initial @(posedge clk) own.run();
endmodule

module tb;
  int items_made;

  function automatic item make_list(int length);
    item head;
    while (length > 0) begin
      item added = new;
      added.next = head;
      head = added;
      length--;
      items_made++;
    end
    return head;
  endfunction

  function automatic int length_of(item head);
    int length = 0;
    for (item at = head; at != null; at = at.next) length++;
    return length;
  endfunction

  function automatic int triangle(int n);
    int sum = 0;
    while (n > 0) sum += n--;
    return sum;
  endfunction

  int folded = triangle(4);
  item list = make_list(100);
  int length = length_of(list), made = items_made;
  ticker fast = new(10), slow = new(fast.period * 2), late;
  wire [31:0] period = late.period;

  bit often, seldom;
  always #5 often = ~often;
  always #10 seldom = ~seldom;
  counter a (often), b (seldom);

  initial begin
    $display("folded %0d, length %0d, made %0d", folded, length, made);
    foreach (ticker::all[i]) ticker::all[i].start();
    late = new(7);
    #42 $display("ticks %0d %0d, period %0d", fast.ticks, slow.ticks, period);
    $display("counts %0d %0d", a.count, b.count);
    $finish;
  end

  final $display("final %0d %0d", length_of(list), ticker::all.size());
endmodule
