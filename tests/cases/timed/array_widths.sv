// The widths and signs of reductions, and of `inside`.
// Lines 1, 3-9 differ in Verilator: a fixed array's sum does not wrap, and a sought value is cut.
module sized #(parameter type T = byte, int W = 8);
  T pair[2] = '{100, 100};
  bit [7:0] a = 200, b = 100;
  bit [W-1:0] sums[$] = '{W'(300)};
  task show();
    $display("%0d: %0d %0d", W, pair.sum() + 0, a + b inside {sums});
  endtask
endmodule

module tb;
  sized narrow ();
  sized #(bit [7:0], 16) broad ();
  bit [7:0] fixed[3], queue[$];
  byte small_ones[2], signed_queue[$], minus;
  int unsigned wide[1];
  int n, m, whole[$];
  longint huge;
  initial begin
    #1 fixed = '{200, 100, 3};
    queue = {200, 100, 3};
    small_ones = '{100, 100};
    signed_queue = {-1, 5};
    wide[0] = 255;
    minus = -1;
    n = fixed.sum();
    m = small_ones.sum;
    $display("%0d %0d %0d", n, m, fixed.product() + 0);
    $display("%0d %0d %0d", fixed.sum(), queue.sum(), signed_queue.sum() with (item * 2));
    n = 456;
    m = -1;
    huge = 64'h1_0000_0003;
    $display(n inside {queue}, n inside {7, fixed}, !(n inside {queue, 8}), huge inside {queue},
             259 inside {fixed});
    $display(m inside {signed_queue}, m + 256 inside {signed_queue}, n - 256 inside {queue});
    $display(minus inside {32'd255}, minus inside {[32'd250 : 32'd260]}, minus inside {wide},
             minus inside {-1, 8'd5}, minus inside {255});
    whole = {400, 0};
    $display(fixed[0] + fixed[0] inside {whole}, fixed[0] + fixed[0] inside {small_ones});
    $display((fixed[0] + fixed[0]) >> 0 inside {whole}, 16'h0103 inside {queue},
             minus inside {[1 : 'hffff]});
    narrow.show();
    broad.show();
    $display("%0d %0d", queue.size(), whole.sum(x) with (x * 2));
    $finish;
  end
endmodule
