// Each kind of bin and of sampling, where Verilator is right, so that it can be the reference.
package groups_pkg;
  typedef enum logic [1:0] {IDLE, BUSY, DONE} phase_t;

  covergroup by_argument with function sample(phase_t phase, bit [7:0] size);
    coverpoint phase {
      bins rests = {IDLE};
      bins works = {BUSY, DONE};
      bins starts = (0 => 1);
      bins round = (0 => 1 => 2), (2 => 2);
    }
    sizes: coverpoint size {
      option.at_least = 5;
      bins few[] = {[3 : 9], 20};
      bins most = {[200 : $]};
      bins rest = default;
    }
    cross phase, sizes;
  endgroup

  class monitor;
    bit tick;
    bit [2:0] kind;
    covergroup at_tick @(posedge tick);
      coverpoint kind {option.auto_bin_max = 3;}
    endgroup
    covergroup on_demand(int limit);
      low: coverpoint kind iff (kind < limit);
    endgroup
    function new(int limit);
      at_tick = new;
      on_demand = new(limit);
    endfunction
  endclass
endpackage

interface groups_bus (input clk);
  logic [39:0] address;
  covergroup pages @(negedge clk);
    offset: coverpoint address[29:0] {option.auto_bin_max = 7;}
    coverpoint address {
      bins first = {[40'h0 : 40'h4f_ffff_ffff]};
      bins second = {[40'h50_0000_0000 : 40'h9f_ffff_ffff]};
      bins third = {[40'ha0_0000_0000 : 40'hef_ffff_ffff]};
    }
  endgroup
  pages seen = new;
endinterface

module groups_tb;
  import groups_pkg::*;
  logic clk = 0;
  logic [63:0] bits = 64'h9e3779b97f4a7c15;
  logic signed [4:0] delta;
  logic [3:0] flags, other;
  wire odd = bits[50];
  groups_bus bus (clk);
  always #5 clk = !clk;
  assign {delta, flags, other} = bits[20:8];
  assign bus.address = bits[63:24];

  covergroup clocked @(negedge clk);
    signs: coverpoint delta {
      bins below = {[-16 : -2]};
      bins around = {[-3 : 3]};
      bins above = {[2 : 15]};
      bins each[] = {[0 : 2]};
    }
    quarters: coverpoint delta {bins auto[4];}
    ones: coverpoint flags {
      wildcard bins b0 = {4'b???1};
      wildcard bins b1 = {4'b??1?};
      wildcard bins b2 = {4'b?1??};
      wildcard bins b3 = {4'b1???};
      wildcard bins top = {4'b11??};
      wildcard bins bottom = {4'b00??};
    }
    others: coverpoint other {
      wildcard bins low = {4'b??01};
      wildcard bins high = {4'b??10};
      bins small_ones = {[0 : 9]};
      bins large_ones = {[5 : 15]};
      illegal_bins never = {16};
    }
    coverpoint odd;
    pairs: cross signs, odd iff (flags != 0);
    triples: cross signs, ones, others;
  endgroup

  covergroup by_reference(ref logic [3:0] value);
    coverpoint value {ignore_bins high = {[12 : 15]};}
  endgroup

  clocked steady = new;
  by_argument passed = new;
  by_reference of_flags = new(flags), of_other = new(other);
  monitor monitors[2];

  initial begin
    foreach (monitors[i]) monitors[i] = new(3 + 2 * i);
    monitors[0].tick = 1;
    for (int cycle = 1; cycle <= 200; cycle++) begin
      @(posedge clk);
      bits = bits * 64'd6364136223846793005 + 64'd1442695040888963407;
      #1;
      passed.sample(phase_t'(bits[61:60] % 3), bits[41] ? bits[39:32] : 8'(bits[35:32]));
      of_flags.sample();
      if (odd) of_other.sample();
      foreach (monitors[i]) begin
        monitors[i].kind = bits[30+3*i+:3];
        monitors[i].tick = bits[44+i];
        monitors[i].on_demand.sample();
      end
      if (cycle % 20 == 4)
        $display("%.12f %.12f %.12f %.12f %.12f", steady.get_inst_coverage(),
                 passed.get_inst_coverage(), of_other.get_inst_coverage(),
                 monitors[0].on_demand.get_inst_coverage(),
                 monitors[1].on_demand.get_inst_coverage());
    end
    #1 $finish;
  end
endmodule
