// Checks the arithmetic, comparisons and conversions of reals, bit for bit, on awkward values.
module tb;
  logic [63:0] r = 64'h9e3779b97f4a7c15, hash = 0;
  real x, y, small_sum = 0;
  function automatic logic [63:0] image(real v);
    return $realtobits(v) << 1 > 64'hffe << 52 ? 64'h1 : $realtobits(v);
  endfunction
  function automatic real pick(logic [63:0] v);
    case (v[2:0])
      0: return $bitstoreal(v);
      1: return $bitstoreal({v[63], 10'b0, v[52:0]});
      2: return $bitstoreal({v[63], 10'h3ff, v[52], v[8] ? v[51:0] : 52'b0});
      3: return $itor($signed(v[9:3])) / 4.0;
      default: return $bitstoreal({v[63], 11'd1000 + 11'(v[57:52]), v[51:0]});
    endcase
  endfunction
  initial begin
    for (int i = 1; i <= 600; i++) begin
      #1 r = r * 64'd6364136223846793005 + 64'd1442695040888963407;
      x = pick(r ^ r >> 31);
      y = r[40:38] == 0 ? -x : pick({r[31:0], r[63:32]});
      hash = hash * 31 + image(x + y) + 3 * image(x - y) + 5 * image(x * y) + 7 * image(x / y);
      hash += image($sqrt(x)) + 9 * image($floor(x)) + 11 * image($ceil(y)) + image(real'(r));
      hash += {x < y, x <= y, x == y, x > 0.0};
      if (x > -1e9 && x < 1e9) hash += 64'($rtoi(x)) + 13 * longint'(x);
      if (r[2:0] == 3) small_sum += i * 0.1;
      if (i % 100 == 0) $display("%h %0.3f %g %e", hash, small_sum, small_sum, $realtime);
    end
    $finish;
  end
endmodule
