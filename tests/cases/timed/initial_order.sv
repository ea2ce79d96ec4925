// Checks that initial blocks which never wait run before those that do.
module ram;
  logic [7:0] words[4];
  initial begin
    $display("clearing");
    foreach (words[i]) words[i] = 0;
  end
endmodule

module tb;
  initial begin
    $display("loading");
    memory.words[2] = 7;
    #1 $display("%0d", memory.words[2]);
    #2 $finish;
  end
  initial begin
    $display("forking");
    fork
      #2 $display("forked");
    join_none
  end
  ram memory ();
endmodule
