// Items are extended by their sign only if the selector and all of them are signed.
module tb;
  reg signed [3:0] v, w;
  reg [7:0] wide;
  initial begin
    #1 v = -2; w = -2; wide = 8'h0e;
    case (v) 8'sd3: $display("three"); 8'shfe: $display("signed"); default: $display("none"); endcase
    case (wide) 8'd1, w: $display("variable"); default: $display("none"); endcase
    case (wide) (w): $display("brackets"); default: $display("none"); endcase
    casez (wide) 4'sb1?10: $display("wildcard"); default: $display("none"); endcase
    case (v) 8'hfe: $display("extended"); 8'h0e: $display("selector"); endcase
    $finish;
  end
endmodule
