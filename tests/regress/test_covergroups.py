"""Covergroups: against Verilator's, and against what the lanes say that they have sampled."""

import collections
import json
import re
import shutil

from machine import DESIGNS, imported
from support import VERILATOR, Case, backends, bench

INTERP = "--backend=interp"

# Makes Verilator's get_inst_coverage() average its coverpoints.
EQUAL_WEIGHTS = """#include "verilated_covergroup.h"
#define coverageParts(hit, all) coverageParts(hit, all), hit /= all, all = 1
"""

EXCLUDED = """module top;
  typedef enum {IDLE, BUSY = 5, DONE} phase_t;
  phase_t phase;
  bit [2:0] size;
  covergroup g;
    p: coverpoint phase;
    s: coverpoint size {
      bins few[] = {[0:2]};
      bins many = {[3:6]};
      bins rest = default;
      ignore_bins none = {1, 4, 7};
    }
    both: cross p, s;
  endgroup
  g c = new;
  task take(phase_t p, int s); phase = p; size = 3'(s); c.sample(); endtask
  initial begin
    #1 take(IDLE, 1); take(BUSY, 4); take(BUSY, 7); take(BUSY, 0);
    $display("%.2f", c.get_inst_coverage());
    $finish;
  end
endmodule
"""

INSTANCES = """
module unit(input clk, input [1:0] a);
  function bit [1:0] level(); return a; endfunction
  covergroup g @(posedge clk);
    a: coverpoint level() { illegal_bins three = {3}; }
  endgroup
  g c = new;
endmodule
class packet; bit [1:0] fields[3]; endclass
module top(input clk);
  byte minus = -2;
  bit [1:0] first = 0, second = 2;
  unit u0(clk, first), u1(clk, second);
  covergroup h @(posedge clk); coverpoint minus { bins two = {-2}; } endgroup
  covergroup r(ref bit [1:0] v); coverpoint v; endgroup
  h some[3], many[$], same;
  r bound;
  initial begin
    packet p, q;
    int i;
    foreach (some[k]) some[k] = new;
    same = some[0];
    p = new;
    q = p;
    i = 1;
    bound = new(p.fields[i]);
    p = new;
    i = 2;
    q.fields[1] = 3;
    bound.sample();
    repeat (2) @(negedge clk);
    while (many.size() < 2) begin h made; made = new; many.push_back(made); end
    if ($test$plusargs("illegal")) second = 3;
    repeat (3) @(negedge clk);
    $finish;
  end
endmodule
"""

CLOSURE = """
module top(input clk, input [2:0] a);
  covergroup g @(posedge clk);
    coverpoint a { option.at_least = 3; }
  endgroup
  g c = new;
  always @(negedge clk) begin
    $display("%0d", a_before);
    if (c.get_inst_coverage() == 100) $finish;
  end
  logic [2:0] a_before;
  always @(posedge clk) a_before <= a;
endmodule
"""

IGNORED = """module top(input clk, input [3:0] a);
  covergroup g @(posedge clk);
    option.at_least = 2;
    p: coverpoint a {
      bins guarded = {1} iff (a[0]);
      bins beyond = {[12:20]};
      wildcard bins each[] = {4'b1???};
      bins even = {[2:7]} with (item % 2 == 0);
    }
    q: coverpoint a { option.at_least = 2; }
  endgroup
  g c = new;
  initial c.option.at_least = 4;
endmodule
"""

STEERED = """module top;
  bit [2:0] a;
  bit on = 1;
  covergroup g;
    p: coverpoint a iff (on) {
      bins low[] = {[0:2]};
      bins rises = (0 => 1);
      ignore_bins high = {7};
      illegal_bins others = default;
    }
  endgroup
  g first = new, second = new;
  task take(g group, int value); a = 3'(value); group.sample(); endtask
  initial begin
    #1 take(first, 1); take(first, 7);
    first.stop(); take(first, 0); take(first, 5); take(second, 0); first.start();
    take(second, 1); on = 0; take(first, 4); on = 1;
    $display("%.1f %.1f %.1f", first.get_inst_coverage(), second.get_inst_coverage(),
             g::get_coverage());
    if ($test$plusargs("illegal")) take(first, 4);
    $finish;
  end
endmodule
"""


class Covergroups(Case):
    def points(self, name="c.dat"):
        return {key: int(n) for key, n in re.findall(r"^C '(.*)' (\d+)$", self.text(name), re.M)}

    def hits(self, *words, status=0):
        """The counts above zero, by names such as group.coverpoint.bin."""
        self.last = self.taro(*words, "--coverage=c.dat", status=status)
        return {key.split("\1h\2")[1]: n for key, n in self.points().items() if n}

    def source(self, text):
        return [self.write("top.sv", text), "--top=top", INTERP]

    def test_agrees_with_verilator(self):
        shutil.copy(DESIGNS / "groups_tb.sv", self.folder)
        words = ["groups_tb.sv", "--top", "groups_tb"]
        flags = "--cc --main --timing --coverage-user -Wno-fatal --prefix Vtb --Mdir ."
        self.tool(VERILATOR, *words, *flags.split())
        root = self.tool(VERILATOR, "--getenv", "VERILATOR_ROOT").strip()
        runtime = ["", "_cov", "_covergroup", "_threads", "_timing"]
        parts = [path.name for path in self.folder.glob("Vtb*.cpp")]
        parts += [f"verilated{part}.cpp" for part in runtime]
        units = [f'#include "{part}"\n' for part in parts]
        self.write("all.cpp", EQUAL_WEIGHTS + "".join(units))
        build = "g++ -std=c++20 -w -DVM_COVERAGE=1 -DVL_TIME_CONTEXT -pthread all.cpp -o model"
        self.tool(*build.split(), f"-I{root}/include", f"-I{root}/include/vltstd")
        shown = re.findall(r"(?m)^[\d. ]+$", self.tool("./model"))
        self.assertEqual(len(set(shown)), 10)
        self.taro("import", *words, "--cover=user", "-o", "design.json")
        for backend in backends():
            self.hits("design.json", f"--backend={backend}")
            self.assertEqual(self.points(), self.points("coverage.dat"))
            self.assertEqual(self.last.stdout.splitlines(), shown)
        self.assertEqual(self.taro(*words, INTERP).stdout.splitlines(), shown)

    def sampled(self, *words):
        design = imported("sampled", "--cover=user")
        return [design, "--cycles=30", "--allow-limit", "--replays=0", *words]

    def printed_samples(self):
        counts = collections.Counter()
        for log in (self.folder / "logs").glob("*.log"):
            for x, y, z in re.findall(r"sample (\d+) (\d+) (\d+)", log.read_text()):
                names = [f"x.auto_{x}", f"y.auto_{y}", f"both.auto_{x}_x_auto_{y}"]
                names.append("z.three" if z == "3" else f"z.auto_{z}")
                counts.update(f"pairs.{name}" for name in names)
        return dict(counts)

    def test_a_sum_over_lanes_on_every_back_end(self):
        for more in [], ["--pass-text=enough"]:
            words = self.sampled("--lanes=70", *more)
            total = self.hits(*words, INTERP, "--out=logs", status=1)
            self.assertEqual(total, self.printed_samples())
            self.assertGreater(total["pairs.z.three"], 5)
            summary = f"coverage: covergroup {len(total) - 1}/{64 + 64 + 3 + 64 * 64}\n"
            self.assertIn(summary, self.last.stderr)
            for backend in set(backends()) - {"interp"}:
                for form in "word", "sliced":
                    shape = [f"--backend={backend}", f"--form={form}", "--batch=33", "--window=7"]
                    self.assertEqual(self.hits(*words, *shape, status=1), total)

    def test_a_lane_that_a_testbench_ends(self):
        text = """module top(input clk, input [31:0] a, output logic [31:0] sum = 0);
          always @(posedge clk) sum <= sum + a;
          covergroup g @(posedge clk); low: coverpoint a[0]; endgroup
          g c = new;
        endmodule"""
        words = [*self.source(text), "--cover=user", "--testbench", bench("summer"), "--lanes=9"]
        words += ["--cycles=100", "--replays=0", "--ring=3"]
        for window in 1, 10:
            cycles = sum((7 * seed // window + 1) * window for seed in range(1, 10))
            hits = self.hits(*words, f"--window={window}", status=1)
            self.assertEqual(sum(hits.values()), cycles)

    def test_a_lane_that_runs_again_counts_once(self):
        text = """module top(input clk, input [4:0] a);
          int kept[$], cycles;
          covergroup g @(posedge clk); coverpoint a; endgroup
          g c = new;
          always @(negedge clk) begin
            if (a == 0) repeat (5000) kept.push_back(cycles);
            if (++cycles == 10) $finish;
          end
          final begin c.sample(); $display(kept.size()); end
        endmodule"""
        words = [*self.source(text), "--cover=user", "--lanes=12", "--out=logs", "--vcd=w.vcd"]
        self.assertEqual(sum(self.hits(*words).values()), 12 * 11)
        sizes = {int(log.read_text()) for log in (self.folder / "logs").glob("*.log")}
        self.assertLessEqual({0, 5000}, sizes)

    def test_shards_and_a_resumed_run(self):
        words = self.sampled(INTERP, "--lanes=60")
        total = self.hits(*words, status=1)
        for shard in range(2):
            part = [f"--shard={shard}/2", f"--results={shard}.json", f"--coverage={shard}.dat"]
            self.taro(*words, *part, status=1)
        self.assertEqual(self.hits("merge", "0.json", "1.json", status=1), total)
        words += ["--results=r.json", "--batch=4", "--threads=1"]
        self.assertNotEqual(self.hits(*words, "--max-failures=3", status=1), total)
        self.assertEqual(self.hits(*words, "--resume", status=1), total)
        self.assertRegex(self.last.stderr, "resum")

    def test_a_few_lanes_hit_every_bin(self):
        words = [*self.source(CLOSURE), "--cover=user", "--cycles=3", "--lanes=200"]
        words.append("--allow-limit")
        self.assertEqual(len(self.hits(*words, "--cover-set=set.json")), 8)
        self.assertIn(len(json.loads(self.text("set.json"))["lanes"]), [3, 4])
        self.assertEqual(len(self.hits(*words, "--only=set.json")), 8)

    def test_each_lane_runs_to_its_own_closure(self):
        self.taro(*self.source(CLOSURE), "--lanes=10", "--cycles=1000", "--out=logs")
        logs = [log.read_text().split() for log in (self.folder / "logs").glob("*.log")]
        self.assertGreater(len({len(values) for values in logs}), 5)
        for values in logs:
            counts = collections.Counter(values)
            self.assertEqual((len(counts), min(counts.values()), counts[values[-1]]), (8, 3, 3))

    def test_each_object_samples_its_own_variables_once(self):
        words = [*self.source(INSTANCES), "--cycles=20"]
        expected = {"g.a.auto_0": 5, "g.a.auto_2": 5, "h.minus.two": 3 * 5 + 2 * 3, "r.v.auto_3": 1}
        self.assertEqual(self.hits(*words, "--cover=user"), expected)
        failure = self.taro(*words, "+illegal", status=1).stderr
        self.assertRegex(failure, r"3 cycles: .* top\.sv:5: .* top\.u1\.g.*Illegal bin 'three'")

    def test_a_group_that_nothing_reads_costs_nothing(self):
        group = "covergroup g @(negedge clk); coverpoint a; endgroup g c = new;"
        flop = "module top(input clk, input [3:0] a, output reg [3:0] q);\n"
        flop += "always @(posedge clk) q <= a;\n%s\nendmodule\n"

        def work(text, *words):
            self.write("top.sv", flop % text)
            info = self.taro("info", "top.sv", "--top=top", "--clock=clk", *words).stdout
            return re.findall(r"(?m)^(?:step|live state|operations|per lane) .*", info)

        plain = work("")
        self.assertTrue(plain)
        self.assertEqual(work(group, "--cover=line"), plain)
        self.assertNotEqual(work(group, "--cover=user", "--coverage"), plain)

    def test_what_verilator_ignores_is_refused_where_it_counts(self):
        words = [*self.source(IGNORED), "--cycles=2"]

        def lines(*more, status=2, start=""):
            notes = self.taro(*words, *more, status=status).stderr
            return sorted({int(n) for n in re.findall(rf"(?m)^{start}top\.sv:(\d+):", notes)})

        self.taro(*words)
        self.assertEqual(lines("--cover=user"), [3, 5, 6, 7, 8, 13])
        warning = "(?:warning|%Warning-COVERIGN): "
        self.assertEqual(lines("-Wno-fatal", status=0, start=warning), [3, 5, 6, 7, 8, 13])
        self.taro(*words, "--cover=user", "-Wno-COVERIGN")
        off, on = "/*verilator lint_off COVERIGN*/", "/*verilator lint_on COVERIGN*/"
        self.source(off + IGNORED)
        self.taro(*words, "--cover=user")
        self.source(off + on + IGNORED)
        self.assertEqual(lines("--cover=user"), [3, 5, 6, 7, 8, 13])
        for values in "{8} with (item % 2)", "default", "{[12:20]}":
            self.source(off + re.sub("bins beyond.*", f"illegal_bins bad = {values};", IGNORED))
            self.assertEqual(lines("-Wno-fatal"), [6])

    def test_names_of_an_enum_and_values_that_are_ignored(self):
        hits = self.hits(*self.source(EXCLUDED), "--cover=user")
        expected = {"p.auto_0": 1, "p.auto_1": 3, "s.few[0]": 1, "s.none": 3}
        expected["both.auto_1_x_few[0]"] = 1
        self.assertEqual(hits, {f"g.{name}": count for name, count in expected.items()})
        self.assertIn("covergroup 4/15", self.last.stderr)
        self.assertEqual(self.last.stdout, f"{100 * (2 / 3 + 1 / 3 + 1 / 9) / 3:.2f}\n")

    def test_stopping_averages_and_an_illegal_default(self):
        words = self.source(STEERED)
        hits = {"g.p.low[0]": 1, "g.p.low[1]": 2, "g.p.rises": 1, "g.p.high": 1}
        self.assertEqual(self.hits(*words, "--cover=user"), hits)
        self.assertEqual(self.last.stdout, "25.0 75.0 50.0\n")
        hits["g.p.others"] = 1
        self.assertEqual(self.hits(*words, "--cover=user", "+illegal", status=1), hits)
        self.source(re.sub(r"(?s)\$display.*?;", "", STEERED))
        self.taro(*words)
        failure = self.taro(*words, "+illegal", status=1).stderr
        self.assertIn("top.sv:9: Illegal bin 'others' hit in coverpoint 'p'", failure)

    def test_an_interface_port_of_a_repeated_module_is_refused(self):
        text = """interface bus; bit a; endinterface
        module unit(input clk, bus port);
          covergroup g @(posedge clk); coverpoint port.a; endgroup
          g c = new;
        endmodule
        module top(input clk); bus x(), y(); unit u(clk, x), v(clk, y); endmodule"""
        words = [*self.source(text), "--cycles=2"]
        refusal = self.taro(*words, "--cover=user", status=2).stderr
        self.assertIn("top.sv:3: a covergroup that uses a, which may differ", refusal)
        self.taro(*words)

    def test_an_illegal_bin_kills_mutants(self):
        text = """module counter(input clk, output logic [1:0] n);
          initial n = 0;
          always @(posedge clk) n <= n == 2 ? 0 : n + 1;
          covergroup g @(posedge clk);
            coverpoint n + 2'd0 { bins some[] = {[0:1 + 1]}; illegal_bins three = {3}; }
          endgroup
          g c = new;
        endmodule
        module top(input clk); counter u(clk, ); endmodule"""
        words = ["mutants", *self.source(text), "--cover=user", "--cycles=8", "--results=m.json"]
        self.taro(*words)
        (file,) = json.loads(self.text("m.json"))["files"].values()
        self.assertEqual({each["location"]["start"]["line"] for each in file["mutants"]}, {3})
        self.assertEqual({each["status"] for each in file["mutants"]}, {"Killed", "Survived"})
