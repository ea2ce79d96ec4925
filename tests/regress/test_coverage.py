"""Coverage: against Verilator's, the same on every back end, and summed over lanes."""

import collections
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from machine import DESIGNS, STORES, MachineCase, imported
from support import ROOT, backends

INTERP = "--backend=interp"
VERILATOR = Path(os.environ.get("TARO_VERILATOR", ROOT / ".deps/verilator/bin/verilator"))
ALL = "--cover=line,toggle,user"

# Its registers start at ones, which the reset clears before the first sample. Some lanes end while
# the clock is low.
WIDE = """
module wide(input clk, input rst_n, input [31:0] in, output [31:0] out);
  for (genvar i = 0; i < 48; i++) begin : stage
    logic [31:0] q = '1;
    wire [31:0] d;
    wire is_odd = ^d;
    if (i == 0) assign d = q ^ in;
    else assign d = (q + stage[i / 2].q + i) & {32{rst_n}};
    always @(posedge clk or negedge rst_n) if (!rst_n) q <= 0; else if (is_odd) q <= d;
  end
  assign out = stage[47].q;
  always @(negedge clk) if (stage[0].q[2:0] == 5) $finish;
endmodule
"""


class Coverage(MachineCase):
    def points(self, name):
        return {key: int(n) for key, n in re.findall(r"^C '(.*)' (\d+)$", self.text(name), re.M)}

    def cover(self, *words, status=0):
        self.taro(*words, "--coverage=c.dat", status=status)
        return self.points("c.dat")

    def test_agrees_with_verilator(self):
        sources = [
            shutil.copy(DESIGNS / name, self.folder) for name in ["covered.sv", "covered_tb.sv"]
        ]
        words = [*(Path(source).name for source in sources), "--top", "covered_tb"]
        flags = "--cc --main --timing --assert -Wno-fatal --prefix Vtb --Mdir ."
        kinds = [f"--coverage-{kind}" for kind in ["line", "toggle", "user"]]
        self.tool(VERILATOR, *words, *flags.split(), *kinds)
        root = subprocess.check_output([VERILATOR, "--getenv", "VERILATOR_ROOT"], text=True).strip()
        runtime = [f"verilated{part}.cpp" for part in ["", "_cov", "_threads", "_timing"]]
        parts = [*(path.name for path in self.folder.glob("Vtb*.cpp")), *runtime]
        self.write("all.cpp", "".join(f'#include "{part}"\n' for part in parts))
        build = "g++ -std=c++20 -w -DVM_COVERAGE=1 -DVL_TIME_CONTEXT -pthread all.cpp -o model"
        self.tool(*build.split(), f"-I{root}/include", f"-I{root}/include/vltstd")
        self.tool("./model")
        theirs = self.points("coverage.dat")
        self.assertEqual({count > 0 for count in theirs.values()}, {False, True})
        for backend in backends():
            ours = self.cover(*words, ALL, f"--backend={backend}")
            # Verilator leaves out the points of a package's functions.
            self.assertEqual({key for key in ours if "covered_pkg" not in key}, set(theirs))
            for key, count in theirs.items():
                exact = int if "v_user" in key else bool
                self.assertEqual(exact(ours[key]), exact(count), key)

        tool = VERILATOR.resolve().with_name("verilator_coverage")
        self.tool(tool, "--write", "both.dat", "c.dat", "coverage.dat")
        self.assertEqual(
            self.points("both.dat"), {k: n + theirs.get(k, 0) for k, n in ours.items()}
        )
        self.tool(tool, "--annotate", "notes", "--annotate-min", "1", "c.dat")
        self.assertRegex(self.text("notes/covered.sv"), r"%000000\s+3: count <= 15;")
        self.tool(tool, "--write-info", "c.info", "c.dat")
        self.assertIn("SF:covered.sv", self.text("c.info"))

    def test_a_sum_over_lanes_on_every_back_end(self):
        words = [imported("covered", ALL), "--reset=rst=1:2", "--cycles=7"]
        total = collections.Counter()
        for seed in range(1, 41):
            total.update(self.cover(*words, INTERP, f"--seed={seed}"))
        self.assertGreater(len(set(total.values())), 10)
        for backend in backends():
            for form in ["word", "sliced"][: 1 + (backend != "interp")]:
                shape = [f"--backend={backend}", f"--form={form}", "--batch=17", "--window=3"]
                self.assertEqual(self.cover(*words, "--lanes=40", *shape), dict(total))
        for shard in range(3):
            part = [f"--shard={shard}/3", f"--results={shard}.json", f"--coverage={shard}.dat"]
            self.taro(*words, INTERP, "--lanes=40", *part)
        self.assertEqual(self.cover("merge", "0.json", "1.json", "2.json"), dict(total))

    def test_more_points_than_a_thread_has_registers(self):
        self.write("wide.sv", WIDE)
        self.taro("import", "wide.sv", "--top=wide", ALL, "-o", "wide.json")
        words = ["wide.json", "--clock=clk", "--reset=rst_n=0:2", "--cycles=9", "--lanes=40"]
        words.append("--allow-limit")
        info = self.taro("info", *words, "--coverage")
        self.assertRegex(info.stdout, r"coverage +\d{3} words, kept out of the registers")
        expected = self.cover(*words, INTERP)
        self.assertGreater(len(set(expected.values())), 10)
        for backend in set(backends()) - {"interp"}:
            for form in ["word", "sliced"]:
                shape = [f"--backend={backend}", f"--form={form}", "--window=4"]
                self.assertEqual(self.cover(*words, *shape), expected)

    def test_a_lane_covers_nothing_after_its_verdict(self):
        words = [*self.mixed(20), "--replays=0"]
        exact = self.cover(*words, INTERP, "--window=1", status=1)
        (after_text,) = (n for key, n in exact.items() if "\1l\00228\1" in key and "case" in key)
        self.assertEqual(after_text, 0)
        for backend in backends():
            self.assertEqual(self.cover(*words, f"--backend={backend}", status=1), exact)

    def test_a_few_lanes_cover_as_much(self):
        words = [STORES, INTERP, "--cycles=12", "--lanes=300"]

        def hit(*more):
            return {key for key, count in self.cover(*words, *more).items() if count}

        everything = hit("--cover-set=set.json")
        chosen = json.loads(self.text("set.json"))["lanes"]
        self.assertLess(len(chosen), 150)
        self.assertEqual(hit("--only=set.json"), everything)
        for spared in chosen[::20]:
            fewer = [lane for lane in chosen if lane != spared]
            self.write("fewer.json", json.dumps({"format": 1, "lanes": fewer}))
            self.assertLess(hit("--only=fewer.json"), everything)

    def test_points_are_put_in_at_import(self):
        self.refused([imported("unreset"), "--coverage=c.dat"], "--cover line")
        self.refused([STORES, "--cover=line"], "at import")
        self.refused([DESIGNS / "unreset.sv", "--cover=lines"], "'lines'")

    def test_covers_without_labels(self):
        cover = "cover property (@(posedge clk) a);"
        self.write("two.sv", f"module two(input clk, a);\n{cover}\n{cover}\nendmodule\n")
        words = ["two.sv", "--cover=user", "--set=a=1", "--cycles=3"]
        self.assertIn("without a label", self.taro(*words, status=2).stderr)
        self.write("two.sv", f"module two(input clk, a);\nx: {cover}\n{cover}\nendmodule\n")
        self.taro(*words)
