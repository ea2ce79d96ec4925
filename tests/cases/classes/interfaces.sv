// Virtual interfaces with clocking blocks, modports and methods, and `<= #d` from several drivers.
interface link (input bit clk);
  logic [7:0] request = 0, reply = 0, slow = 0;
  logic [15:0] halves = 0;
  logic valid = 0;
  int idles = 0;
  clocking cb @(posedge clk);
    default input #1step output #1;
    output request, valid;
    input reply;
  endclocking
  modport driving(clocking cb);
  modport watching(input clk, request, valid);
  task automatic idle(int cycles);
    repeat (cycles) @(posedge clk);
    idles++;
  endtask
endinterface

class driver;
  virtual link.driving bus;
  task run(int first);
    for (int i = 0; i < 3; i++) begin
      @(bus.cb);
      bus.cb.request <= 8'(first + i);
      bus.cb.valid <= 1;
      $display("%0t driver %0d sees %0d", $time, first, bus.cb.reply);
    end
    @(bus.cb) bus.cb.valid <= 0;
  endtask
endclass

class monitor;
  virtual link.watching bus;
  int sum;
  task run();
    forever @(posedge bus.clk iff bus.valid) sum += int'(bus.request);
  endtask
endclass

class skewed;
  virtual link bus;
  task half(int which, int value);
    bus.halves[8*which+:8] <= #2 8'(value);
  endtask
  task later(int value);
    bus.slow <= #25 8'(value);
  endtask
endclass

module tb;
  bit fast, lazy;
  always #5 fast = ~fast;
  always #7 lazy = ~lazy;
  link a (fast), b (lazy);
  always @(posedge fast) a.reply <= a.request;
  always @(posedge lazy) b.reply <= b.request;
  always @(a.halves) if ($time > 0) $display("%0t halves %h", $time, a.halves);
  always @(a.slow) if ($time > 0) $display("%0t slow %0d", $time, a.slow);

  virtual link buses[2];
  driver drivers[2];
  monitor monitors[2];
  skewed pins = new;

  initial begin
    buses[0] = a;
    buses[1] = b;
    foreach (buses[i]) begin
      drivers[i] = new;
      monitors[i] = new;
      drivers[i].bus = buses[i];
      monitors[i].bus = buses[i];
      fork
        automatic int k = i;
        monitors[k].run();
      join_none
    end
    fork
      drivers[0].run(10);
      drivers[1].run(20);
    join
    foreach (buses[i]) buses[i].idle(2);
    buses[0].idle(1);
    $display("%0t idles %0d %0d", $time, a.idles, b.idles);
    $display("sums %0d %0d", monitors[0].sum, monitors[1].sum);

    pins.bus = a;
    fork
      for (int i = 1; i < 3; i++) @(posedge fast) pins.half(0, i);
      for (int i = 1; i < 3; i++) @(posedge fast) #1 pins.half(1, 16 * i);
      for (int i = 1; i < 5; i++) @(posedge fast) pins.later(i);
    join
    #30 $finish;
  end
endmodule
