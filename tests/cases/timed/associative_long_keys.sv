// Checks that long keys never share an element, against models that short keys address.
// Lines 1, 3 differ in Verilator: it gets the `<=` to `late`, which has wide keys, wrong.
module tb;
  localparam int N = 600;
  int by_long[longint], by_wide[bit [199:0]], late[bit [95:0]];
  int model[N];
  bit held[N];
  int errors, count;
  int unsigned state = 1;
  longint sought = 5;
  int seen;

  // Keys that differ only in their high bits.
  function automatic longint long_key(int i);
    return 64'(i) << 48 | 5;
  endfunction
  function automatic bit [199:0] wide_key(int i);
    return 200'(i) << 188 | 5;
  endfunction

  always_comb seen = by_long.exists(sought) != 0 ? by_long[sought] : -1;

  initial begin
    for (int turn = 1; turn <= 5000; turn++) begin
      automatic int i;
      state = state * 1664525 + 1013904223;
      i = int'(state >> 8) % N;
      sought = long_key(i);
      #1;
      errors += int'(seen != (held[i] ? model[i] : -1));
      errors += int'(by_wide.exists(wide_key(i)) != int'(held[i]));
      errors += int'(late.exists(96'(i) << 80) != int'(held[i]));
      errors += int'(by_long.num() != count || by_wide.num() != count || late.num() != count);
      if (held[i]) errors += int'(by_wide[wide_key(i)] != model[i] || late[96'(i)<<80] != model[i]);
      if (turn == 3000) begin
        by_long.delete();
        by_wide.delete();
        late.delete();
        foreach (held[j]) held[j] = 0;
        count = 0;
      end else if (state[31:30] == 0) begin
        by_long.delete(long_key(i));
        by_wide.delete(wide_key(i));
        late.delete(96'(i) << 80);
        count -= int'(held[i]);
        held[i] = 0;
      end else begin
        by_long[long_key(i)] = turn;
        by_wide[wide_key(i)] = turn;
        late[96'(i)<<80][31:0] <= turn;
        count += int'(!held[i]);
        held[i] = 1;
        model[i] = turn;
      end
    end
    #1 $display("%0d errors, %0d keys", errors, count);
    for (int i = 0; i < N - 3; i++) begin
      #1 by_long.delete(long_key(i));
      late.delete(96'(i) << 80);
    end
    foreach (by_long[key]) $display("%h %0d", key, by_long[key]);
    foreach (late[key]) $display("%h %0d", key, late[key]);

    // A write that is on its way does not land on the key that comes next.
    late[1][31:0] <= #2 11;
    late.delete(1);
    late[2] = 22;
    #3 $display("%0d", late[2]);
    $finish;
  end
endmodule
