// A store buffer in front of a memory. A load takes the youngest buffered store to its address, if
// there is one. The planted bug: the count of such stores has one bit too few, so it wraps to zero
// when all four match. About one seed in 10,000 gets there. -GBUG=0 mends it.
module store_buffer #(
    parameter bit BUG = 1
) (
    input logic clk,
    input logic rst,
    input logic store,
    output logic ready,
    input logic drain,
    input logic [4:0] address,
    input logic [7:0] store_data,
    output logic [7:0] load_data
);
  typedef struct packed {
    logic [4:0] address;
    logic [7:0] data;
  } entry_t;

  entry_t entries[4];
  bit [7:0] memory[32];
  logic [2:0] head, tail;
  wire [2:0] level = tail - head;
  assign ready = level != 4;

  logic [(BUG ? 1 : 2):0] hits;
  logic [7:0] youngest;
  always_comb begin
    hits = 0;
    youngest = 0;
    for (int age = 0; age < 4; age++) begin
      if (3'(age) < level && entries[head[1:0]+2'(age)].address == address) begin
        hits++;
        youngest = entries[head[1:0]+2'(age)].data;
      end
    end
  end
  assign load_data = hits != 0 ? youngest : memory[address];

  always_ff @(posedge clk) begin
    if (rst) begin
      head <= 0;
      tail <= 0;
    end else begin
      if (store && ready) begin
        entries[tail[1:0]] <= '{address, store_data};
        tail <= tail + 1;
      end
      if (drain && level != 0) begin
        memory[entries[head[1:0]].address] <= entries[head[1:0]].data;
        head <= head + 1;
      end
    end
  end

  full :
  cover property (@(posedge clk) !rst && !ready);
  three_hits :
  cover property (@(posedge clk) !rst && hits == 3);
endmodule

// Checks a load in every cycle against a plain memory, until 50 stores have gone in.
module stores_tb #(
    parameter bit BUG = 1
) (
    input logic clk,
    input logic rst,
    input logic store,
    input logic [1:0] stall,
    input logic [4:0] address,
    input logic [7:0] store_data,
    output logic [7:0] load_data
);
  logic ready;
  bit [7:0] model[32];
  int stores = 0;

  store_buffer #(.BUG(BUG)) dut (.drain(stall == 0), .*);

  always_ff @(posedge clk) begin
    if (!rst) begin
      assert (load_data == model[address])
      else $fatal(1, "loaded %h from address %0d, not %h", load_data, address, model[address]);
      if (store && ready) begin
        model[address] <= store_data;
        stores <= stores + 1;
      end
      if (stores == 50) $finish;
    end
  end
endmodule
