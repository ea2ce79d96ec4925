// A testbench that makes its own clocks, waits, and draws random numbers.
`timescale 1ns / 1ps
`define ROLL ($urandom % 6)

module timed (
    input [7:0] noise,
    output reg [31:0] value,
    output [31:0] drawn
);
  reg clk = 0, half = 0;
  always #5 clk = ~clk;
  always @(posedge clk) half <= !half;

  integer state = 3, signed_draw;
  dice left (.clk(clk), .drawn(drawn));

  initial begin
    value = 0;
    repeat (12) begin
      @(posedge clk);
      #1.5;
      signed_draw = $random;
      value = value * 3 + `ROLL + {24'd0, noise};
      $display("%0t: $random gave %0d, and %0d", $time, signed_draw, $urandom_range(9, 3));
      /* $urandom */ $display("%0d %0d", $urandom_range(value % 5), $random(state));
      $display("%h %h", {$random, $random()}, 70'({$urandom, $urandom, $urandom}), $random, $random);
      $display("%h", {noise, $urandom, $urandom, $random, $urandom % 32'd7});
      #($urandom_range(20));
    end
    $finish;
  end
endmodule
