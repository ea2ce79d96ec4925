// Inheritance, parameters, statics, casts, copies, and containers of and in objects.
interface class named;
  pure virtual function string name();
endclass

virtual class shape;
  static int made;
  int id, scale = 2;
  function new(int first = 10);
    id = first + made++;
  endfunction
  pure virtual function int area();
  virtual function string kind();
    return "shape";
  endfunction
  function string plain();
    return "plain shape";
  endfunction
endclass

class square extends shape implements named;
  int side = 3, marks[$];
  event drawn;
  function int area();
    return side * side * scale;
  endfunction
  virtual function string name();
    return $sformatf("square %0d", id);
  endfunction
  function string kind();
    return {"square/", super.kind()};
  endfunction
  function string plain();
    return "plain square";
  endfunction
endclass

class cube extends square;
  function int area();
    return 6 * super.area();
  endfunction
endclass

class dot extends shape (50);
  function int area();
    return 0;
  endfunction
endclass

class stack #(type T = int, int N = 2);
  static int pushes;
  T items[N];
  int height;
  function void push(T item);
    items[height++] = item;
    pushes++;
  endfunction
  function T pop();
    return items[--height];
  endfunction
endclass

class ledger;
  int entries[string][$];
  function void note(string key, int amount);
    entries[key].push_back(amount);
  endfunction
endclass

module tb;
  shape shapes[$], found[$];
  square first = new, other;
  cube second = new;
  dot third = new;
  named label;
  stack #(string) words = new;
  stack #(shape, 3) pile = new;
  ledger book = new, copy;

  initial begin
    #1 shapes = {first, second, third};
    foreach (shapes[i]) begin
      $write("%0d %s, %s: %0d", shapes[i].id, shapes[i].kind(), shapes[i].plain(), shapes[i].area());
      $display(" casts %0d", $cast(other, shapes[i]));
    end
    label = other;
    $display("%s of %0d", label.name(), shape::made);

    first.marks = {1, 2};
    other = new first;
    other.marks[0] = 9;
    other.side++;
    $display("copy %0d %0d, original %0d %0d", other.marks[0], other.area(), first.marks[0],
             first.area());

    // No clause may look at the null handle beyond the queue's end.
    $display("sum %0d", shapes.sum() with (item.id));
    found = shapes.find() with (item.id < 50);
    shapes.sort() with (-item.id);
    $display("found %0d, sorted %0d %0d", found.size(), shapes[0].id, shapes[2].id);

    words.push("one");
    words.push("two");
    pile.push(second);
    $display("%s %0d", words.pop(), pile.pop().area());
    $display("pushes %0d %0d", stack#(string)::pushes, stack#(shape, 3)::pushes);

    book.note("in", 5);
    book.note("out", 1);
    book.note("out", 2);
    copy = new book;
    book.note("in", 7);
    foreach (copy.entries[key, i]) $display("%s[%0d] = %0d", key, i, copy.entries[key][i]);
    $finish;
  end
endmodule
