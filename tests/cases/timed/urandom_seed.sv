// Checks $urandom(seed) by IEEE 1800, 18.13 and 18.14: the seed is an input, and each process and
// branch has a generator of its own.
// Lines 1-4 differ in Verilator: it has one generator for all, which gives other values.
module tb;
  int seed = 7;
  int unsigned first[4], again[4], left, right, mine, logic_draw;
  bit clock;

  function automatic int unsigned draw();
    /*verilator no_inline_task*/
    return $urandom;
  endfunction

  initial begin
    first[0] = $urandom(seed);
    first[1] = $urandom;
    #1 first[2] = draw();
    #1 first[3] = $urandom_range(1000, 10);
    again[0] = $urandom(seed * 2 - 7);
    {again[1], again[2]} = {$urandom, $urandom};
    again[3] = $urandom_range(1000, 10);
    $display("%0d %0d: %h %h %h %0d", seed, first == again, first[0], first[1], first[2], first[3]);

    // The order in which branches draw does not matter, and their seeds stay their own.
    for (int turn = 0; turn < 2; turn++) begin
      void'($urandom(3));
      fork
        #(1 + turn) left = $urandom;
        begin
          #(2 - turn) right = $urandom;
          void'($urandom(turn));
        end
      join
      $display("%h %h %h", left, right, $urandom);
    end

    // A block that another process disables is no new thread.
    begin : stopped
      void'($urandom(seed));
      #1000;
    end
    $display("%0d %0d %0d", $urandom == first[1], mine == first[1], logic_draw == first[0]);
    $finish;
  end

  initial #20 disable stopped;
  initial repeat (19) #1 clock = !clock;
  always @(posedge clock) begin
    void'($urandom(7));
    mine <= $urandom;
  end
  always_comb logic_draw = $urandom(seed);
endmodule
