// Of the delayed updates that are due together, the one that was executed last wins.
module tb;
  reg [7:0] fixed = 0, varied = 0, mixed = 0, pooled = 0, train = 0;
  reg [7:0] words[0:1];
  integer length;

  initial
    for (integer round = 0; round < 2; round = round + 1) begin
      fixed <= #5 1 + round;
      #10 fixed <= #10 8;
      #5;
    end

  initial
    for (length = 6; length > 0; length = length - 1) begin
      varied <= #(length == 6 ? 1 : length) length;
      words[length%2] <= #(length == 6 ? 1 : length) length;
      #1;
    end

  integer short_wait = 2, long_wait = 9;
  initial begin
    #7 mixed <= #(short_wait) 1;
    #6 mixed <= #(long_wait) 4;
  end
  initial begin
    mixed <= #9 2;
    #20 mixed <= #2 3;
  end

  // So many statements share their pending updates.
  `define TEN(from) \
    train <= #100 from; #2; train <= #100 from + 1; #2; train <= #100 from + 2; #2; \
    train <= #100 from + 3; #2; train <= #100 from + 4; #2; train <= #100 from + 5; #2; \
    train <= #100 from + 6; #2; train <= #100 from + 7; #2; train <= #100 from + 8; #2; \
    train <= #100 from + 9; #2;
  initial begin
    pooled <= #5 1;
    #10 pooled <= #10 2;
    #5 pooled <= #5 3;
    `TEN(1) `TEN(11) `TEN(21) `TEN(31)
  end

  initial begin
    #10 $display("varied=%0d words=%0d,%0d mixed=%0d", varied, words[0], words[1], mixed);
    #13 $display("fixed=%0d mixed=%0d pooled=%0d", fixed, mixed, pooled);
    #127 $display("train=%0d", train);
    #100 $display("train=%0d", train);
    $finish;
  end
endmodule
