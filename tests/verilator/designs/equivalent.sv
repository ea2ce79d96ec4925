// Constructs on which Verilator departs from IEEE 1800, and which the model's sources rewrite.
module watcher (input [3:0] v);
  task watch; $monitor("watched %0d", v); endtask
  task show; $strobe("shown %0d", v); endtask
endmodule

module window #(parameter LOW = 0) (input [3:0] i, output [7:0] word);
  logic [7:0] words[LOW:LOW+3];
  initial foreach (words[k]) words[k] = 8'(k * 7 + 1);
  assign word = words[i];
endmodule

module equivalent (
    input clk,
    input [3:0] i, j,
    input [1:0] ending,
    output logic [7:0] count = 0, looped = 0, called = 0, low, high,
    output logic [15:0] vector = 0, signed_word, nested,
    output logic [3:0] part, field,
    output logic [95:0] drawn,
    output logic [31:0] seeded
);
  typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
  typedef struct packed {logic [3:0] a, b;} pair_t;
  logic signed [7:0] words[8], grid[2][1:4];
  state_t states[4], state;
  pair_t pairs[4];
  int seed = 5;

  initial begin
    $dumpfile("equivalent.vcd");
    $dumpvars(0, equivalent);
    #7 $dumpoff;
    seeded = $random(seed);
    repeat (2) $display("%h", $random(seed));
  end

  window first (i, low);
  window #(6) second (i, high);
  assign signed_word = words[i+j];
  assign nested = grid[i[1:0]][words[j][2:0]];
  assign part = vector[4*j+:int'(4)];
  assign field = pairs[i].b;
  always @(posedge clk) begin
    words[i] <= {j, i};
    if (j[0]) grid[j[2:1]][i[2:0]] <= {i, j};
    else pairs[j].b <= i;
    vector[4*i+3-:4] <= j;
    states[j] <= BUSY;
    state <= states[i];
    drawn <= {$urandom, $urandom(), $urandom_range(words[i] & 8'h7f, 200)};
  end

  watcher one (count[3:0]), two (j);
  initial begin
    $monitor("%0d top=%b %0d", $time, count[2], state);
    $fmonitor(32'h8000_0001, "file ", count[3]);
    #42 $monitoroff;
    #30 $monitoron;
    #20 one.watch;
    #20 two.watch;
    repeat (2) begin two.show; one.show; $strobe("%0d", i); end
  end

  // Each ending stops its process.
  task automatic give_up;
    $display("FAILED");
    $finish;
  endtask
  always @(posedge clk) begin
    if (ending == 0 && count == 20) $finish;
    count <= count + 1;
  end
  always @(posedge clk) begin
    for (int k = 0; k < 4; k++) if (ending == 1 && count == 18 + k) $finish;
    looped <= looped + 1;
  end
  always @(posedge clk) begin
    if (ending == 2 && count == 19) give_up;
    called <= called + 1;
  end
  initial begin
    #252 if (count != 0) begin $display("FAILED"); $finish; end
    $display("PASSED");
  end
  final begin
    if (ending == 0) $finish;
    $display("final");
  end
endmodule
