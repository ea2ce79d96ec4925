// Each instance of a module has its own static members of the classes that it declares.
// This does not run in Verilator: its C++ does not compile.
module agent #(parameter int FIRST = 10);
  int offset;
  class item;
    static int next_id = FIRST;
    static item all[$];
    int id;
    function new();
      id = next_id++;
      all.push_back(this);
    endfunction
    function int calls();
      static int count;
      return ++count;
    endfunction
  endclass
  item last;
  function int made();
    return item::next_id - FIRST;
  endfunction
  initial begin
    #1 repeat (offset) last = new;
    void'(last.calls());
    #offset $display("%m %0d %0d %0d %0d", last.id, made(), item::all.size(), last.calls());
  end
endmodule

module tb;
  agent a (), b ();
  initial begin
    a.offset = 2;
    b.offset = 3;
    #10 $finish;
  end
endmodule
