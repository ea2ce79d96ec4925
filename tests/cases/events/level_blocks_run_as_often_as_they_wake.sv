// A level-sensitive block runs once for each change, the first value of a variable included.
module tb;
  reg unset, set_at_zero, declared = 1, a = 0;
  reg [1:0] pair = 0;
  reg stale, late;
  integer n_unset = 0, n_zero = 0, n_declared = 0, n_own = 0, n_star = 0, n_bit = 0;
  always @(unset) n_unset = n_unset + 1;
  always @(set_at_zero) n_zero <= n_zero + 1;
  always @(declared) n_declared++;
  always @(a or n_own) n_own = n_own + 1;
  always @* if (!a) n_star = 0; else n_star = n_star + 1;
  always @(pair[0]) stale = pair[1];
  always @* #2 late = a;
  initial begin
    set_at_zero = 0;
    #1 $display(n_unset, n_zero, n_declared, n_own);
    unset = 0; a = 1; pair = 1;
    #1 pair = 3; declared = 0;
    #2 $display(n_unset, n_zero, n_declared, n_own, n_star, stale, late);
    $finish;
  end
endmodule
