// A constrained-random testbench for the filter: a generator, a driver, a sink, a monitor and a
// scoreboard, which mailboxes connect.
interface stream_if (input logic clk);
  logic valid, ready, last;
  logic [7:0] data;

  clocking source @(posedge clk);
    output valid, data, last;
    input ready;
  endclocking
  clocking sink @(posedge clk);
    output ready;
  endclocking
  clocking watch @(posedge clk);
    input valid, ready, data, last;
  endclocking
endinterface

package filter_pkg;
  typedef enum bit [1:0] {CONTROL, DATA, BULK} kind_t;

  class packet;
    rand kind_t kind;
    rand bit [4:0] length;
    rand bit [7:0] payload[];
    rand bit [7:0] error;  // added to the checksum
    rand bit [2:0] gap;  // idle cycles before it

    constraint lengths {
      solve kind before length;
      kind == CONTROL -> length inside {[1 : 3]};
      kind == DATA -> length inside {[4 : 15]};
      kind == BULK -> length inside {[16 : 31]};
      payload.size() == 32'(length);
    }
    constraint text {foreach (payload[i]) kind == CONTROL -> payload[i] inside {["a" : "z"]};}
    constraint errors {error dist {0 :/ 9, [1 : 255] :/ 1};}
    constraint gaps {gap dist {0 :/ 3, [1 : 7] :/ 1};}
  endclass

  class generator;
    mailbox #(packet) out;

    function new(mailbox#(packet) out);
      this.out = out;
    endfunction

    task run(int count);
      repeat (count) begin
        packet p = new;
        if (p.randomize() == 0) $fatal(1, "cannot randomize a packet");
        out.put(p);
      end
    endtask
  endclass

  class driver;
    virtual stream_if bus;
    mailbox #(packet) in, sent;

    function new(virtual stream_if bus, mailbox#(packet) in, sent);
      this.bus  = bus;
      this.in   = in;
      this.sent = sent;
    endfunction

    task send(bit [7:0] data, bit last);
      bus.source.valid <= 1;
      bus.source.data  <= data;
      bus.source.last  <= last;
      do @(bus.source); while (!bus.source.ready);
      bus.source.valid <= 0;
    endtask

    task run(int count);
      repeat (count) begin
        packet p;
        bit [7:0] sum = 0;
        in.get(p);
        sent.put(p);
        repeat (32'(p.gap)) @(bus.source);
        foreach (p.payload[i]) begin
          sum += p.payload[i];
          send(p.payload[i], 0);
        end
        send(p.error - sum, 1);
      end
    endtask
  endclass

  // Takes the output in bursts, so that the buffer both fills and empties.
  class sink;
    virtual stream_if bus;
    rand int unsigned busy, idle;

    constraint bursts {
      busy inside {[1 : 60]};
      idle <= 40;
      idle < 2 * busy;
    }

    function new(virtual stream_if bus);
      this.bus = bus;
    endfunction

    task run();
      forever begin
        if (randomize() == 0) $fatal(1, "cannot randomize a burst");
        bus.sink.ready <= 1;
        repeat (busy) @(bus.sink);
        bus.sink.ready <= 0;
        repeat (idle) @(bus.sink);
      end
    endtask
  endclass

  class monitor;
    virtual stream_if bus;
    mailbox #(packet) out;

    function new(virtual stream_if bus, mailbox#(packet) out);
      this.bus = bus;
      this.out = out;
    endfunction

    task run();
      bit [7:0] bytes[$];
      forever begin
        @(bus.watch);
        if (bus.watch.valid && bus.watch.ready) begin
          if (bus.watch.last) begin
            packet p = new;
            p.payload = bytes;
            bytes.delete();
            out.put(p);
          end else bytes.push_back(bus.watch.data);
        end
      end
    endtask
  endclass

  class scoreboard;
    mailbox #(packet) sent, seen;
    packet wanted;

    covergroup traffic;
      kind: coverpoint wanted.kind {bins kinds[] = {CONTROL, DATA, BULK};}
      bad: coverpoint wanted.error != 0;
      both: cross kind, bad;
    endgroup

    function new(mailbox#(packet) sent, seen);
      this.sent = sent;
      this.seen = seen;
      traffic   = new;
    endfunction

    task run(int count);
      packet got;
      for (int n = 0; n < count; n++) begin
        sent.get(wanted);
        traffic.sample();
        if (wanted.error != 0) continue;
        seen.get(got);
        if (got.payload != wanted.payload) $fatal(1, "a good packet is lost or changed");
      end
    endtask
  endclass
endpackage

module filter_tb;
  import filter_pkg::*;

  logic clk = 0, rst = 1;
  always #5 clk = !clk;

  stream_if in (clk), out (clk);
  filter dut (
      .clk,
      .rst,
      .in_valid (in.valid),
      .in_ready (in.ready),
      .in_data  (in.data),
      .in_last  (in.last),
      .out_valid(out.valid),
      .out_ready(out.ready),
      .out_data (out.data),
      .out_last (out.last)
  );

  mailbox #(packet) made = new(1), sent = new, seen = new;
  generator the_generator = new(made);
  driver the_driver = new(in, made, sent);
  sink the_sink = new(out);
  monitor the_monitor = new(out, seen);
  scoreboard the_scoreboard = new(sent, seen);
  int packets = 200;

  initial begin
    void'($value$plusargs("packets=%d", packets));
    repeat (2) @(in.source);
    rst <= 0;
    fork
      the_generator.run(packets);
      the_driver.run(packets);
      the_sink.run();
      the_monitor.run();
    join_none
    fork
      the_scoreboard.run(packets);
      begin
        repeat (100 * packets) @(posedge clk);
        $fatal(1, "a good packet never comes out");
      end
    join_any
    $finish;
  end
endmodule
