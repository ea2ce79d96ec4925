// Time-zero code that is partly the same in all lanes, and final blocks that read memories.
module own_start (input clk, input [31:0] seed, output reg [31:0] sum = 0);
  reg [31:0] table_[0:4095];     // never written after time zero, and the same in all lanes
  reg [31:0] staged[0:1023];     // one word is the lane's
  reg [7:0] bytes[0:4095];       // a copy of that
  reg [39:0] scattered[0:255];   // written where the lane says
  reg [15:0] rom[0:255];
  bit [7:0] space[0:(1<<28)-1];  // paged
  reg [31:0] salt, knob = 7, pages = 0, stop_at = 99;
  string file;
  integer i, log;

  initial begin
    $display("before");
    salt = $urandom;
    for (i = 0; i < 4096; i++) table_[i] = i * 2654435761;
    if ($value$plusargs("knob=%d", knob)) $display("knob %0d", knob);
    if ($value$plusargs("rom=%s", file)) $readmemh(file, rom);
    for (i = 0; i < 1000; i++) staged[i] = table_[i] ^ 32'h55;
    staged[5] = seed + knob;
    staged[6][15:8] = salt[7:0];
    void'($value$plusargs("stop_at=%d", stop_at));
    if (seed % 8 == stop_at) $fatal(1, "stopped at time zero");
    for (i = 0; i < 4096; i++) bytes[i] = staged[i/4][8*(i%4)+:8];
    scattered[salt[7:0]] = {8'hff, table_[salt[19:8]]};
    for (i = 0; i < 128; i++) scattered[i][19:0] = 20'(i);
    repeat (salt[21:20]) begin
      i = $urandom;
      scattered[i[7:0]] += 3;
    end
    for (i = 0; i < 3000; i++) space[i] = 8'(i);
    space[salt[27:0]] = 8'h80;
    void'($value$plusargs("pages=%d", pages));
    for (i = 0; i < pages; i++) space[4096+i*1024] = seed[7:0] | 1;
    log = $fopen("start.log", "w");
    $fdisplay(log, "shared %h", table_[9]);
    $fdisplay(log, "own %h %h", salt, bytes[20]);
    $display("after %h %h", table_[salt[11:0]], scattered[salt[7:0]]);
  end

  reg [11:0] at = 0;
  always @(posedge clk) begin
    at <= at + 1;
    sum <= sum * 3 + table_[at] + bytes[at] + scattered[at[7:0]][39:8] + rom[at[7:0]] +
        space[salt[27:0]] + space[4096+at*1024];
    space[{at[5:0], 20'h0}+3] <= sum[7:0];
    if (at[2]) scattered[sum[7:0]] <= {at[7:0], sum};
  end

  final begin
    automatic bit [31:0] total = 0, next = salt;
    for (int k = 0; k < 4096; k++) total = total * 5 + bytes[k] + space[k] + table_[4095-k];
    repeat (20) next = next * 9 + scattered[next[7:0]][35:4] + space[{next[5:0], 20'h0}+3];
    scattered[3][7:0] = 8'h11;
    $display("final %h %h %h %h %0t", total, next, scattered[3], scattered[4], $time);
    $fdisplay(log, "end %h", space[salt[27:0]]);
  end
endmodule
