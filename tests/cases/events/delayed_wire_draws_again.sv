module tb;
  reg valid = 0;
  wire [31:0] data;
  assign #1 data = valid ? 5 : $urandom;
  reg [31:0] first;
  initial begin
    #5 first = data;
    #5 $display("%0d", data == first);
    valid = 1;
    #5 $display("%0d", data);
    valid = 0;
    #5 $display("%0d %0d", data == first, data == 5);
    $finish;
  end
endmodule
