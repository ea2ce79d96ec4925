// $cast to and from interface classes.
// Lines 1-3 differ in Verilator: it follows only the first base of a class.
interface class printable;
  pure virtual function string text();
endclass
interface class sized;
endclass
class base;
endclass
class packet extends base implements printable, sized;
  virtual function string text();
    return "packet";
  endfunction
endclass
class holder;
  printable views[2];
endclass

module tb;
  packet made = new, again;
  base plain = new, any = made;
  holder h = new;
  printable view;
  sized size;
  initial begin
    $display("%0d %0d", $cast(view, any), $cast(h.views[0], plain));
    $display("%0d %0d %0d", $cast(size, view), $cast(again, view), $cast(plain, view));
    if ($cast(h.views[1], any)) $display("%s %0d", h.views[1].text(), h.views[0] == null);
    if (view != null) $cast(size, any);
    else $write("");
    $finish;
  end
endmodule
