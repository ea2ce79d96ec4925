// A branch stops at its $finish and never joins, so the loop around the fork does not go on.
module tb;
  int jobs = 0;
  initial begin
    #3;
    forever begin
      fork
        begin
          if (jobs == 2) begin
            $display("last job at %0t", $time);
            $finish;
          end
          jobs++;
          $display("job %0d", jobs);
        end
      join
      $display("joined");
    end
  end
  final $display("%0d jobs", jobs);
endmodule
