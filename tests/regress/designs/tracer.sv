// Writes to files, and to standard output through descriptors, in each way that --keep must follow.
// Seeds that 4 divides fail, and those that 7 divides hang.
module tracer (input clk, input [31:0] seed);
  integer trace, channel, late, either;
  int n = 0;
  logic [31:0] only_traced = 1;
  logic [7:0] words[0:31];

  initial begin
    trace = $fopen("trace.log", "w");
    channel = $fopen("channel.log");
    either = seed[0] ? 32'h8000_0001 : trace;
    $fdisplay(trace, "seed %0d", seed);
    repeat (3) @(posedge clk);
    late = $fopen("late.log", "a");
  end

  always @(posedge clk) begin
    n <= n + 1;
    only_traced <= only_traced * 3 + seed;
    words[n%32] <= n[7:0];
    $fwrite(trace, "%0d:", n);
    $fwrite(trace, " %h\n", only_traced);
    if (n % 5 == 0) $fdisplay(channel | 1, "both %0d", n);
    if (n % 6 == 0) $fdisplay(32'h8000_0001, "output %0d", n);
    if (n % 7 == 0) $fdisplay(either, "either %0d", n);
    if (n % 8 == 0) $fdisplay(n[3] ? 1 : channel, "in turn %0d", n);
    if (n > 5) $fdisplay(late, "late %0d", n);
    if (n == 9) $fclose(late);
    if (n == 12) $writememh("words.hex", words);
    if (n == 20 + seed && seed % 4 == 0) $fatal(1, "bad seed");
    if (n == 21 + seed && seed % 7 != 0) $finish;
  end

  final $fdisplay(trace, "ended at %0d", n);
endmodule
