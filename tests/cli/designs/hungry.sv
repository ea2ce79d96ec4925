// Every fourth seed writes +pages pages of a large memory, and the others write 3. Each then adds
// them up, and prints and logs as it goes. Seed +greedy never stops writing.
module hungry (
    input logic clk,
    input logic [31:0] seed,
    output logic [31:0] sum = 0
);
  logic [63:0] space[1 << 26];
  int pages = 200, greedy = 0, cycle = 0, fresh, kept;
  wire [31:0] count = seed == greedy ? 1 << 18 : seed % 4 == 1 ? pages / 2 : 3;
  initial begin
    void'($value$plusargs("pages=%d", pages));
    void'($value$plusargs("greedy=%d", greedy));
    fresh = $fopen("fresh.txt", "w");
    kept = $fopen("kept.txt", "a");
  end
  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (cycle < count) space[cycle*256] <= {seed, cycle + 1};
    else sum <= sum * 3 + space[(cycle-count)*256][31:0] + space[(cycle-count)*256][63:32];
    $display("cycle %d: %h %0200d", cycle, sum, seed);
    $fdisplay(fresh, "%0200d", cycle);
    $fdisplay(kept, "%0200d", cycle);
    if (cycle == 2 * count && seed == 9) $fatal(1, "seed 9 fails");
    if (cycle == 2 * count) $finish;
  end
endmodule
