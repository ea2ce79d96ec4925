// Holds one of each thing that the optimiser would drop, merge, narrow or share.
module steered (
    input logic clk,
    input logic clk2,
    input logic rst,
    input logic [7:0] a,
    input logic [7:0] seed,
    input logic [69:0] wide,
    output logic [31:0] sum,
    output logic [7:0] gap,
    output logic [31:0] mixed
);
  localparam int DEPTH = 1 << 20;
  logic [7:0] gain = 3;  // never anything else
  logic [7:0] left = 0, right = 0;  // always equal
  logic [69:0] unseen = 0;  // read by nothing
  logic [7:0] fuse = 0;
  logic [15:0] pair[2];
  logic [31:0] noise, sampled;
  logic [7:0] rom[256];  // never written
  logic [39:0] ram[64], log[64];  // nothing reads the log
  logic [7:0] bytes[DEPTH];  // these two are paged
  logic [39:0] far[DEPTH];
  logic [7:0] queue[$];
  logic [7:0] keyed[int];
  logic [7:0] counted[int];

  wire [8:0] doubled = {a, 1'b0} + 9'(left);
  wire [59:0] joined = {left[7:4], unseen[67:20], gain};
  wire [15:0] twice = {left, left};
  assign gap = left - right;

  initial begin
    for (int i = 0; i < 256; i++) rom[i] = 8'(i);
    bytes[5000] = 77;
`ifdef OWN_SETUP
    noise = $urandom;
`endif
  end

  always @(posedge clk2) sampled <= sampled * 3 + 32'(seed) + wide[31:0] + 32'(left);

  always @(posedge clk) begin
    sum <= rst ? 0 : sum + gain * rom[a];
    if (rst) gain <= 3;
    left <= left + 1;
    right <= right + 1;
    unseen <= unseen + wide;
    pair[0] <= pair[1] + 16'(a);
    pair[1] <= pair[0];
    noise <= noise + $urandom;
    ram[left[5:0]] <= {a, noise};
    log[left[5:0]] <= 40'(left);
    bytes[{8'd0, noise[3:0], a}] <= left;
    far[{11'd0, noise[8:0]}] <= {left, sum};
    mixed <= mixed * 5 + 32'(ram[a[5:0]] >> 8) + 32'(bytes[{7'd0, noise[12:0]}]) + sampled +
        32'(far[{12'd0, a}] >> 8) + 32'(pair[0]) + 32'(seed);
    if (fuse == 1) $finish;
    if (fuse == 200) $fatal(1, "blown");
    if (fuse != 0) fuse <= fuse - 1;
    if (left[1:0] == 3) $display("%h %h", left, a);
  end

`ifdef OWN_SETUP
  logic [7:0] awaited[256];
  always @(posedge clk) if (left == 200) awaited[a] <= seed;
  always @* $display("changed %h", awaited[seed]);

  logic [7:0] late = 0;
  always @(posedge clk) late <= #1 late + 1;

  // Settling has no bound here, so the design is scheduled by trigger.
  always begin
    wait (left[4:0] == 9);
    queue.push_back(a);
    keyed[32'(a[1:0])] = a;
    counted[32'(a[1:0])] = a;
    wait (left[4:0] != 9);
    $display("queued %h %h %0d", queue.pop_front(), keyed[1], counted.exists(1));
  end
`endif

  final $display("sum %0d, rom %0d", sum, rom[1] + 8'(rst));
endmodule
