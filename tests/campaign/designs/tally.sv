// A little of everything that a fault can hit, in a test that ends by itself.
module tally_sum (input logic clk, rst, carry, input logic [3:0] data, output logic [3:0] sum,
                  output logic error);
  logic parity;
  wire [3:0] next = sum + data + 4'(carry);
  assign error = ^{sum, parity};
  always_ff @(posedge clk or posedge rst)
    if (rst) {sum, parity} <= '0;
    else {sum, parity} <= {next, ^next};
endmodule

module tally (input logic clk, rst, output logic [3:0] out, output logic mark, error);
  logic [3:0] step, noise, sum;
  logic [0:2] rising;
  logic [6:5] offset;
  logic [1:2][3:2] pairs;
  logic [2:0] store[1:4];
  logic [1:0] kept, unused, twin_a, twin_b, slow;
  logic tied, is_open, half, late;
  wire gated = clk & is_open;
  wire [3:0] data = noise ^ {1'b0, rising};
  wire [3:0] last = 12;
  wire is_last = step == last;

  tally_sum adder (.clk, .rst, .carry(1'b0), .data, .sum, .error);
  assign out = step[1] ? sum : {kept, offset};
  assign mark = late ^ slow[1] ^ pairs[1][2];

  always_latch if (!clk) is_open = step[0];
  always_ff @(posedge gated) kept <= kept + noise[1:0];
  always_ff @(posedge half) slow <= slow + 1;
  always_ff @(negedge clk) late <= twin_a[0];

  always_ff @(posedge clk) begin
    step <= rst ? 0 : step + 1;
    noise <= rst ? 9 : {noise[2:0], noise[3] ^ noise[2]};
    rising <= {rising[1:2], noise[0]};
    offset <= step == 5 ? noise[1:0] : offset;
    pairs <= {pairs[2], noise[2:1]};
    half <= !half;
    tied <= 0;
    unused <= unused ^ noise[3:2];
    twin_a <= noise[1:0];
    twin_b <= noise[1:0];
    if (step < 4) store[3'(step) + 1] <= noise[2:0];
    if (step == 7) $display("second %0d", store[2]);
    if (step == 9 && (twin_a != twin_b || tied)) $error("the twins differ");
    if (is_last) begin
      $display("last %0d", store[4]);
      $finish;
    end
  end
endmodule
