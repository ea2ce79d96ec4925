// Flops whose clocks stand still during the reset, behind each way in which a reset arrives.
// `pin` is asserted at LEVEL.
module resets #(parameter bit LEVEL = 1) (
    input clk, pin, test_mode, scan_reset,
    output logic [7:0] direct, inverted, gated, muxed, synced, sampled, loaded, set_first, alone,
    output logic [7:0] falls, rises, gated_falls, ripple, both_edges
);
  wire rst = pin == LEVEL, rst_n = !rst;
  logic div = 0, soft_n = 1, never_n = 1, stopped = 0;
  logic [1:0] sync_n, sample_n;
  initial {falls, rises, gated_falls, ripple, both_edges} = 0;
  wire gated_n = rst_n & soft_n;
  wire muxed_rst = test_mode ? scan_reset : rst;
  wire gated_clock = stopped & rst_n;

  always @(posedge clk or posedge rst) if (rst) div <= 0; else div <= !div;
  always @(posedge clk or negedge rst_n) if (!rst_n) sync_n <= 0; else sync_n <= {sync_n[0], 1'b1};
  always @(posedge clk) sample_n <= {sample_n[0], rst_n};
  always @(posedge clk) {soft_n, never_n, stopped} <= {soft_n, never_n, stopped & test_mode};

  always @(posedge div or posedge rst) if (rst) direct <= 8'ha5; else direct <= direct;
  always @(posedge div or negedge rst_n) if (!rst_n) inverted <= 8'ha5;
  always @(negedge div or negedge gated_n)
    if (!gated_n) gated <= 8'ha5; else gated <= gated | {7'b0, div};
  always @(posedge div or posedge muxed_rst) if (muxed_rst) muxed <= 8'ha5;
  always @(posedge stopped or negedge sync_n[1])
    if (!sync_n[1]) synced <= 8'ha5; else synced <= synced + 1;
  always @(negedge stopped or negedge sample_n[1])
    if (!sample_n[1]) sampled <= 8'ha5; else sampled <= sampled + 1;
  always @(posedge stopped or negedge sync_n[1])
    if (!sync_n[1]) loaded <= {7'h52, !test_mode}; else loaded <= 0;
  always @(posedge stopped or negedge never_n or negedge sync_n[0])
    if (!never_n) set_first <= 0; else if (!sync_n[0]) set_first <= 8'ha5; else set_first <= 1;
  always @(posedge rst) alone <= alone + 8'ha5;

  // None of these clocks has an edge while the reset lasts.
  always @(negedge div) falls <= falls + 1;
  always @(posedge div) rises <= rises + 1;
  always @(negedge gated_clock) gated_falls <= gated_falls + 1;
  always @(negedge stopped) ripple <= ripple + 1;
  always @(posedge stopped or negedge stopped) both_edges <= both_edges + (stopped ? 1 : 2);
endmodule
