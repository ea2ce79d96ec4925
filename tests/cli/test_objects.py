"""Class-based testbenches: null handles, reclaiming objects, refusals, and the other commands."""

import shutil

import vcd
from support import M32, OwnCacheCase, backends

INTERP = "--backend=interp"
NOTE = "outgrew their room"

NULL_USES = [
    "y = h.x;",
    "h.x = 1;",
    "y = made.next.x;",
    "y = h.fixed();",
    "y = h.chosen();",
    "made = new h;",
    "h.q.push_back(1);",
    "foreach (h.q[i]) y++;",
    "y = list.sum() with (item.x);",
    "wait (h.x == 1);",
    "@(h.e);",
    "@(h.x);",
    "@(made.x or posedge h.x[0]);",
    "-> h.e;",
    "@(posedge clk iff h.x == 5);",
    "box.put(1);",
    "keys.get();",
]
NULL_INTERFACE_USES = ["y = v.d;", "v.d <= #1 2;", "@(posedge v.clk);", "@(v.cb);", "y = v.one();"]
USES = NULL_USES + NULL_INTERFACE_USES
FIRST_USE = 13

# The lane whose seed is N makes use N. The last makes none.
NULLS = (
    """interface pins(input bit clk); int d; clocking cb @(posedge clk); input d; endclocking
  function int one(); return 1; endfunction endinterface
class c; int x, q[$]; event e; c next;
  function int fixed(); return 3; endfunction
  virtual function int chosen(); return 4; endfunction endclass
module tb; bit clk; always #5 clk = !clk; pins bus(clk); virtual pins v;
  c h, made = new, list[$]; mailbox #(int) box; semaphore keys; int use_, y;
  initial #100 $finish;
  initial begin
    void'($value$plusargs("use=%d", use_)); list = {made, h};
    if (use_ < 0) begin h = new; v = bus; box = new; keys = new; end
    #1 case (use_)
"""
    + "".join(f"      {i}: {use}\n" for i, use in enumerate(USES))
    + "    endcase $display(y); end endmodule\n"
)

NULL_LISTS = ["posedge v.clk", "v.clk", "posedge h.x[0] or posedge other", "posedge clk iff h.x"]
NULL_LIST = """interface pins(input bit clk); endinterface class c; int x; endclass
module tb; bit clk, other; always #5 clk = !clk; pins bus(clk); virtual pins v; c h;
  initial if ($test$plusargs("connect")) begin v = bus; h = new; end
  always @(%s) $display("woken");
  initial #100 $finish;
endmodule
"""

# A hundred objects are alive at once, and each refers to itself.
CHURN = """class item; int unsigned value, extra; item self; endclass
module tb; item ring[100], made; int unsigned count, seed, sum;
  initial begin
    void'($value$plusargs("count=%d", count));
    if ($value$plusargs("seed=%d", seed) && seed > 1) count = 0;
    for (int unsigned i = 0; i < count; i++) begin
      made = new;
      made.value = i * i + made.extra;
      made.extra = 1;
      made.self = made;
      if (i >= 100) sum = 31 * sum + ring[i % 100].self.value;
      ring[i % 100] = made;
      if (i % 1000 == 0) #1;
    end
    $display("%0d", sum);
    $finish;
  end
endmodule
"""

# While `churn` forces collections, each numbered object can be reached in only one way.
ROOTS = """class node; int v, q[$]; string s; event e; node next;
  function new(int x); v = x; endfunction endclass
typedef struct {node n; int k;} pair;
module tb;
  node x, landed[3], nested[int][$]; mailbox #(node) box = new; int keyed[node], stale; pair p;
  function automatic int churn(int count = 2100);
    for (int left = count; left > 0; left--) begin
      x = new(-1);
      stale += x.q.size() + x.s.len() + int'(x.next != null || x.e.triggered);
      x.q.push_back(1); x.s = "used"; x.next = x; -> x.e;
    end
    return 0;
  endfunction
  function automatic int descend(int depth);
    node own = new(depth);
    x = own;
    return depth == 0 ? churn() : descend(depth - 1) + own.v;
  endfunction
  task automatic hold(node n); #2 $write("%0d ", n.v); endtask
  initial begin
    #1 void'(churn(1700));
    for (int i = 1; i <= 3; i++) begin
      x = new(i); landed[i - 1] <= x;
    end
    for (int i = 1; i <= 10; i++) begin
      x = new(i);
      case (i)
        4: box.put(x);
        5: keyed[x] = 1;
        6: p.n = x;
        7: nested[2].push_back(x);
        8, 9, 10: fork automatic node n = x; hold(n); join_none
      endcase
    end
    #0 void'(churn(200));
    #1 void'(churn());
    foreach (landed[i]) $write("%0d ", landed[i].v);
    box.get(x); $write("%0d ", x.v);
    foreach (keyed[key]) $write("%0d ", key.v);
    $write("%0d %0d ", p.n.v, nested[2][0].v);
    #2 $display("sum %0d, stale %0d", descend(4), stale);
    $finish;
  end
endmodule
"""

DEEP = """class node; int v; node next;
  function int sum(); return v + (next == null ? 0 : next.sum()); endfunction endclass
module tb; node head, made; int left = 2100, sum;
  initial begin
    #1 while (left > 0) begin
      made = new; made.v = left--; made.next = head; head = made;
    end
    for (made = head; made.v <= 2000; made = made.next) sum += made.v;
    $display("%0d", sum + made.sum()); $finish;
  end
endmodule
"""

ADDER = """module adder (input bit clk, input logic [7:0] a, b, output logic [7:0] sum);
  always @(posedge clk) sum <= a + b;
endmodule
interface pins (input bit clk); logic [7:0] a = 0, b = 0, sum; endinterface
class pair; byte unsigned a, b; endclass
class agent;
  virtual pins bus; mailbox #(pair) sent = new; int checked;
  task drive(int count);
    for (int i = 1; i <= count; i++) begin
      pair p = new; p.a = 8'(3 * i); p.b = 8'(i);
      @(negedge bus.clk) {bus.a, bus.b} = {p.a, p.b};
      sent.put(p);
    end
  endtask
  task check();
    pair p;
    forever begin
      sent.get(p);
      @(posedge bus.clk) #1 if (bus.sum != p.a + p.b) $fatal(1, "wrong sum");
      checked++;
    end
  endtask
endclass
module tb;
  bit clk; always #5 clk = !clk;
  pins bus (clk); adder dut (clk, bus.a, bus.b, bus.sum); agent one = new;
  initial begin
    one.bus = bus;
    fork one.check(); join_none
    one.drive(4);
    wait (one.checked == 4);
    if ($test$plusargs("fail")) $fatal(1, "planted");
    $finish;
  end
endmodule
"""


def churn_sum(count):
    total = 0
    for i in range(count - 100):
        total = 31 * total + i * i & M32
    return f"{total}\n"


class ObjectsCase(OwnCacheCase):
    def source(self, text):
        return [self.write("tb.sv", text), "--top=tb"]


class NullHandles(ObjectsCase):
    def test_a_sensitivity_list_with_a_null_handle_fails_the_lane(self):
        for events in NULL_LISTS:
            with self.subTest(events):
                self.write("tb.sv", NULL_LIST % events)
                self.taro("tb.sv", INTERP, "+connect")
                self.assertIn("tb.sv:4: a null", self.taro("tb.sv", INTERP, status=1).stderr)

    def test_each_use_fails_its_lane_with_file_and_line(self):
        words = ["--seed=0", f"--lanes={len(USES) + 1}", "+use=%s", "--replays=0", INTERP]
        *failed, last = self.lanes(*self.source(NULLS), *words, status=1)
        self.assertEqual(last["status"], "pass")
        for line, (use, lane) in enumerate(zip(USES, failed, strict=True), FIRST_USE):
            with self.subTest(use):
                what = "handle" if use in NULL_USES else "virtual interface"
                self.assertEqual(lane["status"], "fail")
                self.assertEqual(lane["message"], f"tb.sv:{line}: a null {what} is used")

    def test_logic_may_wait_for_its_object_at_time_zero_only(self):
        text = """class c; int x = 7; endclass
          module tb; c h; bit b; wire [31:0] seen = h.x;
          initial begin b <= 1; h = new; #1 $display("%0d", seen); h = null; #1 $finish; end
          endmodule"""
        (lane,) = self.lanes(*self.source(text), INTERP, status=1)
        self.assertEqual(lane["message"], "tb.sv:2: a null handle is used")
        self.assertEqual(self.last.stdout, "7\n")


class Collection(ObjectsCase):
    def test_a_million_objects_need_the_room_of_a_few(self):
        source = self.source(CHURN)
        for backend in backends():
            with self.subTest(backend):
                count = 5000 if backend == "interp" else 1000000
                done = self.taro(*source, f"--backend={backend}", f"+count={count}")
                self.assertEqual(done.stdout, churn_sum(count))
                self.assertNotIn(NOTE, done.stderr)
        # The other lanes make no objects. They are there for peak_kibibytes.
        words = [*source, "--backend=cpu", "--form=word", "--lanes=1000", "--batch=1", "+seed=%s"]
        words += ["--threads=1", "--keep=failed"]
        self.taro(*words)
        few, many = (self.peak_kibibytes(*words, f"+count={count}") for count in (5000, 1000000))
        self.assertLess(many, few + 2 * 1024)  # the objects come to 12 MB

    def test_nothing_that_can_be_reached_is_reclaimed(self):
        done = self.taro(*self.source(ROOTS), INTERP)
        self.assertEqual(done.stdout, "1 2 3 4 5 6 7 8 9 10 sum 10, stale 0\n")
        self.assertNotIn(NOTE, done.stderr)

    def test_growth_gives_what_ample_room_does(self):
        words = [*self.source(DEEP), INTERP]
        ample = self.lanes(*words, "--room=objects=4096", "--room=calls=256")
        self.assertEqual(self.last.stdout, f"{2100 * 2101 // 2}\n")
        self.assertNotIn(NOTE, self.last.stderr)
        for given, grown in ("calls=256", "objects"), ("objects=4096", "calls"):
            with self.subTest(grown):
                shutil.rmtree(self.folder / "cache/rooms", ignore_errors=True)
                self.assertEqual(self.lanes(*words, f"--room={given}"), ample)
                self.assertEqual(self.last.stdout, f"{2100 * 2101 // 2}\n")
                self.assertRegex(self.last.stderr, f"{NOTE}.* --room {grown}:")


class Refusals(ObjectsCase):
    def test_uvm_is_refused_in_one_line(self):
        for first in "import uvm_pkg::*;", '`include "uvm_macros.svh"':
            with self.subTest(first):
                source = self.source(f"{first}\nmodule tb; endmodule\n")
                self.refused(source, "tb.sv:1:", "UVM is not supported")

    def test_others_name_the_construct_and_its_place(self):
        other = "a recursive call that gives a `ref` argument another variable"
        for body, complaint in [
            ("process::self().suspend();", "process::suspend"),
            ("$strobe(x);", "$strobe or $monitor of a member of `this`"),
            ("if (x-- > 0) run(x);", other),
        ]:
            text = f"""class c; int x; task run(ref int r);
              {body} endtask endclass
              module tb; c h = new; int r; initial h.run(r); endmodule"""
            with self.subTest(body):
                done = self.taro(*self.source(text), status=2)
                self.assertIn(f"tb.sv:2: {complaint}\n", done.stderr)


class Commands(ObjectsCase):
    def setUp(self):
        super().setUp()
        self.words = [*self.source(ADDER), INTERP]

    def sums_in(self, path):
        _, signals, _ = vcd.read(path.read_text())
        return signals["tb.dut.sum"].changes

    def test_waves_and_the_replay_of_a_failure(self):
        sums = [(0, 0), (15, 4), (25, 8), (35, 12), (45, 16)]
        self.taro(*self.words, "--vcd=tb.vcd")
        self.assertEqual(self.sums_in(self.folder / "tb.vcd"), sums)
        self.taro(*self.words, "+fail", "--replays=1", status=1)
        (replay,) = (self.folder / "taro-out").glob("*.vcd")
        self.assertEqual(self.sums_in(replay), sums)

    def test_faults(self):
        words = [*self.words, "--inject=stuck", "--sites=tb.dut.sum"]
        summary = self.report("faults", *words)["summary"]
        # The sums set only bits 2 to 4, so the other five may be stuck at 0.
        self.assertEqual([summary[key] for key in ("faults", "detected", "masked")], [16, 11, 5])

    def test_mutants(self):
        summary = self.report("mutants", *self.words)["summary"]
        self.assertEqual((summary["mutants"], summary["Killed"]), (2, 2))
