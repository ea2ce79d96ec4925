// Checks long keys, string keys, walking the keys in order, and $readmemh into such an array.
// Line 7 differs in Verilator: it orders signed keys as unsigned, against IEEE 1800.
module tb;
  logic [7:0] memory[bit [63:0]];
  int counts[string], by_number[int];
  string name;
  initial begin
    $readmemh("late_load.hex", memory);
    #1 memory[64'hffff_ffff_0000_0001] = 8'haa;
    memory[64'h8000_0000_0000] = 8'hbb;
    memory.delete(0);
    foreach (memory[address]) $display("%h %h", address, memory[address]);
    $display("%0d %0d", memory.num(), memory.exists(64'h1_0000_0001));
    counts["sub"] = 1;
    counts["add"] = 4;
    #1 counts["sub"]++;
    if (counts.last(name)) $display("%s %0d %0d", name, counts[name], counts.exists("mul"));
    by_number = '{5: 1, -3: 2, 100: 3};
    foreach (by_number[key]) $write("%0d ", key);
    $display("| %0d", by_number.num());
    $finish;
  end
endmodule
