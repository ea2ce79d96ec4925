// A SoC of bench/socs under a testbench with one everyday habit, chosen by a define. No habit
// changes the work of the core.
`timescale 1ns / 1ps
module habits (input [31:0] seed, output [31:0] out);
  reg rst = 1;

`ifdef CLOCK_IN_SCRIPT
  reg clk;
  always #5 clk = ~clk;
`elsif CLOCK_BY_NBA
  reg clk = 0;
  always #5 clk <= !clk;
`else
  reg clk = 0;
  always #5 clk = ~clk;
`endif

`ifdef VEX_SOC
  vex_soc soc (.clk(clk), .rst(rst), .seed(seed), .out(out));
  wire transfers = soc.d_cyc && soc.d_ack, writes = soc.d_cyc && soc.d_we;
  wire [31:0] addr = {soc.d_adr, 2'b0}, rdata = soc.d_data;
`else
  pico_soc soc (.clk(clk), .rst(rst), .seed(seed), .out(out));
  wire transfers = soc.valid && soc.ready, writes = soc.valid && |soc.strobe;
  wire [31:0] addr = soc.addr, rdata = soc.rdata;
`endif

  initial begin
`ifdef CLOCK_IN_SCRIPT
    clk = 0;
`endif
    repeat (4) @(posedge clk);
    rst <= 0;
    repeat (19996) @(posedge clk);
    #1 $display("out %h", out);
    $finish;
  end

`ifdef SECOND_CLOCK
  reg tck = 0;
  reg [7:0] ticks = 0;
  always #16 tck = ~tck;
  always @(posedge tck) ticks <= ticks + 1;
  always @(posedge clk) if (ticks == 0 && out == 1) $display("tick");
`endif

`ifdef FLOP_DELAY
  reg [31:0] late = 0;
  always @(posedge clk) late <= #1 addr;
  always @(posedge clk) if (late == 1) $display("odd fetch");
`endif

`ifdef SAMPLE_AFTER_EDGE
  initial forever begin
    @(posedge clk) #1;
    if (addr == 1) $display("odd fetch");
  end
`endif

`ifdef SEED_AT_TIME_ZERO
  reg [31:0] big[0:32767];
  reg [31:0] salt;
  initial for (integer i = 0; i < 32768; i++) big[i] = i;
  initial salt = $urandom;
  always @(posedge clk) if (big[salt[14:0]] == 32'hffffffff) $display("never");
`endif

`ifdef TRACE_FILE
  integer log;
  initial log = $fopen("trace.log", "w");
  always @(posedge clk) if (transfers) $fwrite(log, "%0d %h %h\n", $time, addr, rdata);
`endif

`ifdef TRACE_DISPLAY
  always @(posedge clk) if (transfers) $display("%0d %h %h", $time, addr, rdata);
`endif

`ifdef FINAL_BLOCK
  reg [7:0] sparse[0:(1<<20)-1];
  always @(posedge clk) if (writes) sparse[addr[19:0]] <= soc.wdata[7:0];
  final $display("last %h", sparse[20'h10000]);
`endif
endmodule
