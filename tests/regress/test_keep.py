"""--keep failed gives the results of --keep all, and its files for the lanes that fail."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from sources import SourceCase
from support import SIM, backends, design

DESIGNS = Path(__file__).parent / "designs"
TESTBENCH = """#include "taro/testbench.h"
static void drive(const taro_window *w) {
  for (uint32_t c = 0; c < w->cycles; c++)
    for (uint32_t i = 0; i < w->lanes; i++)
      taro_put(w->inputs, c, i, w->seeds[i] + w->first_cycle + c);
}
static void check(const taro_window *w) {
  for (uint32_t i = 0; i < w->lanes; i++)
    if (w->seeds[i] % 3 == 0 && w->seeds[i] - w->first_cycle < w->cycles)
      w->fail(w, i, w->seeds[i] - w->first_cycle, "wrong");
}
const taro_testbench taro_bench = {TARO_TESTBENCH_VERSION, (taro_port[]){{"x", 8}, {0}},
                                   .drive = drive, .check = check};
"""
ENDLESS = """integer f;
initial f = $fopen("f.log", "a");
always @(posedge clk) if (seed == 1) begin $fdisplay(f, "once"); $fatal; end
else if ($test$plusargs("never")) $finish;"""


def tracer(*words):
    path = design("tracer", "--set=seed=seed", "-Wno-lint", folder=DESIGNS)
    return [path, "--cycles=60", "--lanes=16", "--replays=0", "--backend=interp", *words]


class Keep(SourceCase):
    def tree(self, name):
        """Each file with its bytes, and each folder with None."""
        top = self.folder / name
        return {
            str(path.relative_to(top)): path.read_bytes() if path.is_file() else None
            for path in top.rglob("*")
        }

    def seeds_in(self, name):
        return sorted({int(re.match(r"default-(\d+)", path)[1]) for path in self.tree(name)})

    def both(self, *words, status=1):
        """Holds the two modes against each other, and gives the seeds that have files."""
        for name in "all", "failed":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        lanes = self.lanes(*words, "--out=all", status=status)
        printed = self.last.stdout
        self.assertEqual(self.lanes(*words, "--out=failed", "--keep=failed", status=status), lanes)
        self.assertEqual(self.last.stdout, printed)
        failed = [lane["seed"] for lane in lanes if lane.get("message")]
        self.assert_kept("failed", failed)
        return failed

    def assert_kept(self, name, seeds):
        wanted = {
            path: content
            for path, content in self.tree("all").items()
            if int(re.match(r"default-(\d+)", path)[1]) in seeds
        }
        self.assertEqual(self.tree(name), wanted)
        self.assertEqual(self.seeds_in(name), seeds)

    def test_failed_and_hung_lanes_have_their_files(self):
        for backend in backends():
            self.assertEqual(self.both(*tracer(f"--backend={backend}")), [4, 7, 8, 12, 14, 16])
            for line in "both 5", "output 6", "either 7", "in turn 8":
                self.assertIn(line + "\n", self.last.stdout)
            self.assertNotIn("in turn 16", self.last.stdout)
            self.assertIn("either 7\n", self.text("failed/default-4/trace.log"))
            self.assertIn("ended at 60\n", self.text("failed/default-7/trace.log"))
            self.assertEqual(self.text("failed/default-8/late.log").count("\n"), 4)

    def test_conditions_on_text_see_the_same_lines(self):
        self.assertEqual(self.both(*tracer("--fail-text=either 14"))[:4], [1, 3, 4, 5])
        self.assertEqual(self.both(*tracer("--pass-text=both 25")), [1, 2, 3, 4])

    def test_a_descriptor_that_power_up_fills_may_print(self):
        words = self.source(
            'integer f; initial if ($test$plusargs("trace")) f = $fopen("f");\n'
            'always @(posedge clk) $fdisplay(f, "seen");',
            ports="(input clk)",
        )
        self.both(*words, "--init=random", "--lanes=20", "--cycles=2", status=0)
        logs = {self.text(f"all/default-{seed}.log") for seed in range(1, 21)}
        self.assertEqual(logs, {"", "seen\nseen\n"})

    def test_a_run_that_passes_writes_nothing(self):
        for lanes in 1, 3:
            self.taro(*tracer(f"--lanes={lanes}", "--keep=failed"))
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_one_lane_writes_where_the_design_says(self):
        self.taro(*tracer("--lanes=1", "--seed=4", "--keep=failed"), status=1)
        self.assertTrue(self.text("trace.log").startswith("seed 4\n0: 00000001\n"))

    def test_the_kernel_lacks_the_logic_of_a_trace(self):
        body = """integer f; logic [31:0] sum = 1;
        initial f = $fopen("f.log", "w");
        always @(posedge clk) begin sum <= sum * 1664525123 + x; $fdisplay(f, sum); end"""
        source = self.source(body, ports="(input clk, input [31:0] x)")

        def has_trace(*more):
            cache = self.folder / "cache"
            shutil.rmtree(cache, ignore_errors=True)
            words = [*source, "--backend=cpu", "--form=word", "--lanes=3", "--cycles=9", *more]
            self.taro(*words, env={**os.environ, "TARO_CACHE": str(cache)})
            factor = (1664525123).to_bytes(4, "little")
            return any(factor in path.read_bytes() for path in cache.rglob("*") if path.is_file())

        self.assertTrue(has_trace())
        self.assertFalse(has_trace("--keep=failed"))

    def test_a_lane_reads_back_a_file_that_is_not_kept(self):
        self.write("m.hex", "1\n")
        body = """logic [7:0] a[0:31], b[0:31]; int n = 0;
        always @(posedge clk) begin n <= n + 1; if (n == 1 && seed[0]) $writememh("m.hex", a); end
        initial begin repeat (80) @(posedge clk);
          $readmemh("m.hex", b); if (b[0] == 0) $fatal; $finish; end"""
        words = self.source(body, ports="(input clk, input [31:0] seed)")
        self.assertEqual(self.both(*words, "--set=seed=seed", "--lanes=4"), [1, 3])

    def test_a_testbench_in_c_fails_the_same_lanes(self):
        body = """integer f; initial f = $fopen("sums.log", "w");
        always @(posedge clk) begin total <= total + x; $fdisplay(f, total); end"""
        ports = "(input clk, input [7:0] x, output logic [15:0] total = 0)"
        self.write("tb.c", TESTBENCH)
        include = f"-I{Path(__file__).parents[2] / 'include'}"
        self.tool("cc", "-shared", "-fPIC", include, "tb.c", "-o", "tb.so")
        words = [*self.source(body, ports=ports), "--testbench=tb.so", "--lanes=9", "--cycles=50"]
        self.assertEqual(self.both(*words), [3, 6, 9])
        self.assertEqual(self.text("failed/default-6/sums.log").count("\n"), 7)

    def test_a_shard_keeps_the_lanes_that_its_merge_may_fail(self):
        self.taro(*tracer("--out=all"), status=1)
        for shard, status in (3, 1), (5, 0), (6, 0):
            self.taro(*tracer("--out=parts", "--keep=failed", f"--shard={shard}/16"), status=status)
        self.assert_kept("parts", [4, 7])

    def test_a_resumed_run_writes_each_file_once(self):
        self.taro(*tracer("--out=all"), status=1)
        words = tracer("--out=parts", "--keep=failed", "--batch=2", "--threads=1")
        self.assertFalse(self.report(*words, "--max-failures=1", status=1)["complete"])
        self.assertTrue(self.text("parts/default-4/late.log"))
        self.refused([*words, "--keep=all", "--results=results.json", "--resume"], "another run")
        for _ in range(2):
            self.report(*words, "--resume", status=1)
            self.assert_kept("parts", [4, 7, 8, 12, 14, 16])

    def test_a_signal_leaves_the_files_to_resume(self):
        words = self.source(ENDLESS, ports="(input clk, input [31:0] seed)")
        words += ["--set=seed=seed", "--lanes=2", "--keep=failed", "--results=r.json"]
        journal = self.folder / "r.json.journal"

        def cut():
            with subprocess.Popen(
                [SIM, *words], cwd=self.folder, stderr=subprocess.PIPE, text=True
            ) as child:
                while not journal.exists() or b"Fatal" not in journal.read_bytes():
                    self.assertIsNone(child.poll())
                    time.sleep(0.005)
                child.send_signal(signal.SIGTERM)
                return child.communicate()[1]

        words.append("--cycles=1000000")
        self.assertIn("--resume writes them", cut())
        self.assertFalse((self.folder / "taro-out").exists())
        self.taro(*words, "--resume", "--backend=cpu", status=1)
        self.assertEqual(self.tree("taro-out"), {"default-1": None, "default-1/f.log": b"once\n"})

    def test_the_replay_overwrites_no_input(self):
        body = 'integer f; always @(posedge clk) begin f = $fopen("tb.sv", "w"); $stop; end'
        words = self.source(body, ports="(input clk)")
        self.refused([*words, "--keep=failed"], "would write over the source")
        self.assertIn("module tb", self.text("tb.sv"))
        (self.folder / "out").mkdir()
        (self.folder / "out/default-1.log").symlink_to("../tb.sv")
        self.refused([*words, "--keep=failed", "--out=out"], "the log", "would write over")

    def test_other_values_are_refused(self):
        self.refused(tracer("--keep=none"), "--keep none", "all or failed")
