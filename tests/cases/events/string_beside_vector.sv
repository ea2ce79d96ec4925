// $size and its kin take a name's meaning from the scope in which they stand.
package names;
  string data = "abc";
endpackage

module tb;
  logic [7:0] data;
  string text = "hello";
  function int length(logic [2:0] text);
    return $size(text);
  endfunction
  initial if (names::data != "") $display("%0d %0d %0d", $size(data), length(0), $size(text));
endmodule
