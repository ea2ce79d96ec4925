// Walks over arrays that are long enough to be sorted, and that change meanwhile. `held` is the model.
// Line 2 differs in Verilator: its `next` finds nothing after a key that does not exist.
module walker #(type key = bit [31:0], key scale = 1, int start = 1, bit needs_key = 1);
  int table_of[2][key];
  bit [127:0] held[2];
  int unsigned state = start;
  int wrong, steps;

  function automatic int unsigned draw(int unsigned limit);
    state = state * 1664525 + 1013904223;
    return (state >> 16) % limit;
  endfunction

  initial begin
    #(start);
    for (int pass = 0; pass < 12; pass++) begin
      automatic bit which = pass % 6 > 3, falls = pass % 3 == 2;
      automatic int more, n;
      automatic key k;
      automatic bit [127:0] ahead = '1;
      for (int i = pass % 2 * 90; i < 90; i++) begin
        n = draw(128);
        table_of[which][key'(n) * scale] = n;
        held[which][n] = 1;
      end
      more = falls ? table_of[which].last(k) : table_of[which].first(k);
      while (more != 0) begin
        n = table_of[which][k];
        ahead &= held[which];
        if (!ahead[n] || (falls ? ahead >> n + 1 : ahead << 128 - n) != 0) wrong++;
        steps++;
        // The walk may go on from another key, and one is deleted or added.
        if (draw(24) == 0) n = draw(128);
        k = key'(n) * scale;
        ahead = falls ? ~(~128'b0 << n) : ~128'b0 << n + 1;
        n = draw(128);
        if (draw(pass == 7 ? 1 : 4) == 0) begin
          table_of[which].delete(key'(n) * scale);
          held[which][n] = 0;
        end else if (draw(40) == 0) begin
          table_of[which][key'(n) * scale] = n;
          held[which][n] = 1;
        end
        if (needs_key && !table_of[which].exists(k)) begin
          table_of[which][k] = int'(k / scale);
          held[which][7'(k/scale)] = 1;
        end
        more = falls ? table_of[which].prev(k) : table_of[which].next(k);
      end
      if ((ahead & held[which]) != 0) wrong++;
    end
    $display("%0d bits: %0d steps, %0d wrong, %0d and %0d keys", $bits(key), steps, wrong,
             table_of[0].num(), table_of[1].num());
  end
endmodule

module tb;
  walker #(bit [15:0], 509, 1) short_keys ();
  walker #(bit [47:0], 48'h100_0000_0007, 2, 0) long_keys ();
  initial #3 $finish;
endmodule
