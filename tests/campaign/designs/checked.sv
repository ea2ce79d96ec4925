// A unit with mutants of most kinds, and a testbench that checks only some of it.
module unit (input logic clk, rst, go, input logic [7:0] a, b, output logic [7:0] result, peak,
             output logic done);
  logic [2:0] count;
  logic [7:0] total, spare;
  logic [1:0] mode;
  logic is_busy;
  wire [7:0] larger = a > b ? a : b;
  wire is_odd = ^a;
  logic [7:0] term;

  always_comb
    case (mode)
      2'd0: term = a + b;
      2'd1: term = (a & b) | (a >> 2);
      2'd2: term = is_odd && b != 0 ? a - b : ~a ^ (b << 1);
      default: term = a * 8'd3;
    endcase

  always_ff @(posedge clk)
    if (rst) begin
      is_busy <= 0;
      done <= 0;
      peak <= 0;
      mode <= 0;
    end else if (go && !is_busy) begin
      is_busy <= 1;
      done <= 0;
      count <= 3'd5;
      total <= 8'd1;
      spare <= a | b;
    end else if (is_busy) begin
      total <= total + term;
      count <= count - 1;
      mode <= mode + 1;
      if (larger >= peak) peak <= larger;
      if (a == 8'hff && b == 8'h55) spare <= spare + 8'd2;
      if (count == 0 || &total) begin
        is_busy <= 0;
        done <= 1;
      end
    end

  assign result = done ? total : 8'd0;
endmodule

module checked (input logic clk, output logic [7:0] peak);
  logic [7:0] a = 8'h1d, b = 8'h62, result, wanted = 17;
  logic [1:0] phase = 0;
  logic done;
  unit unit (.rst(phase == 0), .go(phase == 1), .*);

  always @(posedge clk) begin
    {a, b} <= {a[6:0], b, a[7] ^ a[5] ^ a[4] ^ a[2]};
    phase <= phase + (phase < 2);
    if (phase == 2 && done) begin
      if (result != wanted) $fatal(1, "the result is %0d", result);
      $finish;
    end
  end
endmodule
