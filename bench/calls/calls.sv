// A core of ../cores under a testbench that calls the host in one way, which a define chooses.
// What the host gives reaches the core as its seed, which its program reads again and again.
module calls (input clk, input rst, input [31:0] seed, output [31:0] out, output [31:0] progress);
  reg [31:0] stimulus = 0;

`ifdef ROCKET
  rocket_soc soc (.clk, .rst, .seed(seed ^ stimulus), .out, .results(progress));
  wire [31:0] address = soc.memory.read_address;
`else
  ibex_soc soc (.clk, .rst, .seed(seed ^ stimulus), .out, .pc(progress));
  wire [31:0] address = progress;
`endif

`ifdef LOAD
  import "DPI-C" function int table_word(int index);
  initial for (int i = 0; i < 256; i++) soc.memory.ram[i] = table_word(i);
`elsif LOAD_SEEDED
  import "DPI-C" function int table_word(int index);
  initial begin
    automatic int salt = $urandom;
    for (int i = 0; i < 256; i++) soc.memory.ram[i] = table_word(salt + i);
  end
`elsif FSCANF
  integer file;
  reg [31:0] word, mask;
  initial file = $fopen("vectors.txt", "r");
  always @(posedge clk) begin
    if ($fscanf(file, "%h %h\n", word, mask) != 2) $fatal(1, "the vectors have run out");
    stimulus <= word & mask;
  end
`elsif FGETS
  reg [8*32-1:0] line;
  reg [31:0] word, mask;
  initial begin
    automatic integer file = $fopen("vectors.txt", "r");
    while (!$feof(file)) begin
      @(posedge clk);
      if ($fgets(line, file) && $sscanf(line, "%h %h", word, mask) == 2) stimulus <= word & mask;
    end
  end
`elsif RETIRE
  import "DPI-C" function void retire(int pc, int value);
  always @(posedge clk)
    if (soc.cpu.u_ibex_core.perf_instr_ret_wb)
      retire(soc.cpu.u_ibex_core.pc_id, soc.cpu.u_ibex_core.rf_wdata_wb);
`elsif RESULT
  import "DPI-C" function int exchange(int address);
  always @(posedge clk) stimulus <= exchange(address);
`endif
endmodule
