// A class-based testbench that is full of races, and randomises in every way.
interface bus (input logic clk);
  logic valid = 0;
  logic [7:0] data = 0;
  logic [7:0] echo;
endinterface

typedef enum bit [1:0] {READ, WRITE, IDLE} kind_t;
typedef struct {
  rand bit [3:0] tag;
  bit [3:0] fixed;
} mark_t;

class header;
  rand bit [71:0] address;
  int hooks;
  constraint aligned {address[1:0] == 0;}
  function void pre_randomize();
    hooks += 1;
  endfunction
  function void post_randomize();
    hooks += 100 * int'(address[2]);
  endfunction
endclass

class packet #(int WIDTH = 8);
  rand kind_t kind;
  randc bit [2:0] id;
  rand bit signed [WIDTH-1:0] offset;
  rand byte unsigned payload[];
  rand bit [3:0] gaps[$];
  rand bit [5:0] lanes[3:1];
  rand bit [4:0] keyed[int];
  rand mark_t mark;
  rand header head = new;
  rand header more[$];
  int limit = 5;
  constraint sizes {
    payload.size() inside {[1 : limit]};
    gaps.size() <= 3;
  }
  constraint bytes {foreach (payload[i]) payload[i] > i;}
  constraint mix {
    kind dist {READ := 3, WRITE := 1, IDLE := 1};
    if (kind == READ) offset < 0;
    else {offset >= 0; soft offset == 77;}
    kind == IDLE -> lanes[1] == 9;
    unique {lanes[2], lanes[3]};
    solve kind before offset;
  }
  function new();
    header extra = new;
    more.push_back(extra);
    keyed[7] = 0;
    keyed[2] = 0;
  endfunction
  virtual function string text();
    return $sformatf("%0d %0d %0d %p %p %0d %0d %0d %0d %0d/%0d %h %0d %h", kind, id, offset, payload, gaps, lanes[1],
                     lanes[3], keyed[2], keyed[7], mark.tag, mark.fixed, head.address, head.hooks, more[0].address);
  endfunction
endclass

class long_packet extends packet #(8);
  rand bit [15:0] crc;
  int sum;
  constraint sizes {payload.size() == 6; gaps.size() == 1;}
  function void post_randomize();
    foreach (payload[i]) sum += payload[i];
  endfunction
  virtual function string text();
    return $sformatf("%s %h %0d", super.text(), crc, sum);
  endfunction
endclass

class generator;
  static int made;
  mailbox #(packet #(8)) out;
  virtual bus port;
  task run(int who);
    packet #(8) p;
    long_packet longer;
    int pause;
    repeat (6) begin
      longer = new;
      if ($urandom_range(1)) p = longer;
      else p = new;
      if (!p.randomize() with {offset != who;}) $fatal;
      $display("%0t generator %0d made %0d: %s", $time, who, made++, p.text());
      out.put(p);
      void'(std::randomize(pause) with {pause inside {[0 : 2]};});
      repeat (pause) @(posedge port.clk);
    end
  endtask
endclass

class driver;
  mailbox #(packet #(8)) in;
  semaphore key;
  virtual bus port;
  task run(int who);
    packet #(8) p;
    forever begin
      in.get(p);
      key.get();
      foreach (p.payload[i]) begin
        port.valid <= #1 1;
        port.data <= #1 p.payload[i];
        @(posedge port.clk);
      end
      port.valid <= #1 0;
      key.put();
      fork
        begin
          repeat (2) @(posedge port.clk);
          $display("%0t driver %0d is done, and draws %0d", $time, who, $urandom_range(99));
        end
      join_none
    end
  endtask
endclass

module classes;
  logic clk = 0;
  always #5 clk = ~clk;
  bus port (clk);
  assign port.echo = ~port.data;
  mailbox #(packet #(8)) box = new(2);
  semaphore key = new(1);
  int seen;

  for (genvar i = 0; i < 2; i++) begin : watchers
    initial forever @(posedge clk) if (port.valid) $display("watcher %0d saw %h as %0d", i, port.echo, seen++);
  end
  always @(posedge clk) begin
    if (port.valid) seen++;
    #2 if (seen % 7 == 0) $display("%0t %0d", $time, seen);
  end

  // These wake after the NBAs, from different kinds of wait.
  logic late = 0;
  always @(posedge clk) late <= port.valid;
  initial @(posedge late) $display("%0t edge", $time);
  initial wait (late) $display("%0t level", $time);

  // The edge at time zero comes before the wait for it, and the clocking block is a thread here too.
  logic early = 0;
  logic [7:0] driven = 0;
  clocking skewed @(posedge clk);
    output #2 driven;
  endclocking
  initial repeat (1 + $urandom_range(1)) begin
    early = !early;
    #3;
  end
  initial begin
    @(posedge early);
    repeat (4) @(skewed) skewed.driven <= 8'($urandom);
  end
  initial repeat (5) @(negedge clk) $display("driven %h", driven);

  // Its first value is a change, from X.
  logic [1:0] unknown;
  initial #7 unknown <= 0;
  always @(unknown) #1 $display("%0t first value", $time);

  // A process with its own generator, whose draws go to neighbouring bits.
  logic [11:0] noise = 0;
  initial begin
    void'($urandom(7));
    repeat (3) begin
      @(posedge clk) $display("noise %h", noise);
      noise[3:0] <= #1 $urandom;
      noise[11:4] <= #1 $urandom();
    end
  end

  task automatic other_calls();
    packet #(40) wide = new;
    int order[$] = {1, 2, 3, 4, 5};
    bit [2:0] few[2];
    bit [99:0] big;
    kind_t kind;
    wide.id.rand_mode(0);
    wide.head.rand_mode(0);
    wide.bytes.constraint_mode(0);
    $display("%0d", wide.randomize(), " ", wide.text());
    $display("%0d", wide.randomize() with {offset < 0; kind == WRITE;}, " ", wide.text());
    $display("%0d", wide.randomize(limit) with {limit inside {[8 : 11]};});
    $display("%0d %0d", wide.limit, wide.randomize(null));
    order.shuffle();
    assert (std::randomize(few, big, kind));
    $display("%p %0d %0d %h %0d", order, few[0], few[1], big, kind);
  endtask

  initial begin : main
    automatic generator sources[2];
    automatic driver sinks[2];
    foreach (sinks[i]) begin
      sources[i] = new;
      sources[i].out = box;
      sources[i].port = port;
      sinks[i] = new;
      sinks[i].in = box;
      sinks[i].key = key;
      sinks[i].port = port;
      fork
        automatic int who = i;
        sinks[who].run(who);
      join_none
    end
    @(posedge clk);
    other_calls();
    fork : both
      sources[0].run(0);
      sources[1].run(1);
    join
    repeat (30) @(posedge clk);
    $finish;
  end
endmodule
