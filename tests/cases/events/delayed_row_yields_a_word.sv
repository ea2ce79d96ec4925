// This does not run in Icarus: it cannot assign a whole array.
module tb;
  reg [15:0] rows[0:1023][0:3], row[0:3];
  integer two;

  initial begin
    two = 2 + $test$plusargs("never");
    row = '{1, 2, 3, 4};
    #1 rows[two] <= #10 row;
    #5 rows[2][two] <= #(two + 3) 9;
    #6 $display("%0d %0d %0d %0d", rows[2][0], rows[2][1], rows[2][2], rows[2][3]);
    $finish;
  end
endmodule
