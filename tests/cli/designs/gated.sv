// Only `tick` can be its clock: `clear` is an asynchronous reset, and `open` gates the clock.
module gated (input tick, input clear, input open, output logic [7:0] all, output logic [7:0] some);
  wire through = tick & open;
  always @(posedge tick or posedge clear) all <= clear ? 0 : all + 1;
  always @(posedge through) some <= some + 1;
endmodule
