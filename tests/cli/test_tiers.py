"""When a run on the CPU is interpreted and when it is compiled, seen through a `cc` of our own."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support import SIM, Case

# It ends by itself, so nothing tells how long it runs.
WALK = """
module walk(input clk, input [31:0] a, output reg [31:0] sum);
  reg [31:0] seen[0:15];
  longint left = 0;
  initial if (!$value$plusargs("cycles=%d", left)) left = 64'h7fffffffffffffff;
  wire [31:0] next = (sum ^ a) * 3 + seen[sum[7:4]];
  always @(posedge clk) begin
    sum <= next;
    seen[a[3:0]] <= sum;
    left <= left - 1;
    if (left == 1) $finish;
  end
endmodule
"""
ENDLESS = """
module endless(input clk, input [31:0] a, output reg [31:0] sum);
  always @(posedge clk) sum <= sum * 3 + a;
endmodule
"""


class Tiers(Case):
    def setUp(self):
        super().setUp()
        self.taro("import", self.write("walk.sv", WALK), "--top=walk", "-o", "walk.json")
        self.kernels = self.folder / "cache/kernels"
        self.env = {**os.environ, "TARO_CACHE": str(self.kernels.parent)}
        self.env |= {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": ""}
        self.compile_with(f"touch {self.folder}/compiled")

    def compile_with(self, command):
        """Runs the command before each real compilation."""
        real = shutil.which("cc")
        script = f'#!/bin/sh\ncase " $* " in *" -c "*) {command};; esac\nexec {real} "$@"\n'
        (self.folder / self.write("bin/cc", script)).chmod(0o755)

    def run_lanes(self, *words):
        self.said = self.taro(*words, "--verbose", "--results=r.json", env=self.env).stderr
        return json.loads(self.text("r.json"))["lanes"]

    def has_compiled(self):
        return (self.folder / "compiled").exists()

    def reference(self, *words):
        return self.lanes(*words, "--backend=interp")

    def test_a_short_run_and_its_waves_start_no_compiler(self):
        for lanes in 1, 20:
            words = ["walk.json", "+cycles=100", f"--lanes={lanes}"]
            expected = self.reference(*words, "--vcd=expected.vcd")
            self.assertEqual(self.run_lanes(*words, "--vcd=got.vcd"), expected)
            self.assertEqual(self.text("got.vcd"), self.text("expected.vcd"))
            self.assertIn("interpreted", self.said)
        self.assertFalse(self.has_compiled())

    def test_what_compiles_at_once(self):
        self.taro("import", self.write("e.sv", ENDLESS), "--top=endless", "-o", "endless.json")
        short = ["walk.json", "+cycles=100"]
        long = ["endless.json", "--lanes=16", "--cycles=2e6"]
        for words in [*short, "--lanes=200"], [*short, "--backend=cpu"], long:
            self.run_lanes(*words)
            self.assertNotIn("interpreted", self.said)
            (self.folder / "compiled").unlink()
        self.run_lanes(*short, "--form=sliced")
        self.assertTrue(self.has_compiled())

    def test_a_long_run_changes_to_a_kernel_that_later_runs_use(self):
        words = ["walk.json", "+cycles=5000000", "--lanes=16"]
        lanes = self.run_lanes(*words)
        self.assertIn("interpreted", self.said)
        self.run_lanes("walk.json", "+cycles=100", "--lanes=16")
        self.assertIn("(cached)", self.said)
        self.assertEqual(self.run_lanes(*words), lanes)

    def test_a_run_goes_on_if_the_compiler_fails_and_says_so(self):
        words = ["walk.json", "+cycles=5000000", "--lanes=2"]
        expected = self.lanes(*words, "--backend=cpu")
        self.compile_with("echo out of order; exit 1")
        self.assertEqual(self.run_lanes(*words), expected)
        self.assertRegex(self.said, r"warning: the run was interpreted.*\n.*out of order")

    def test_the_compiler_ends_with_the_run_and_the_next_run_compiles(self):
        noted = self.folder / "pid"
        wait = f"sleep 100 & echo $! > {noted}.new; mv {noted}.new {noted}; wait"
        self.compile_with(f"trap '' TERM; {wait}")
        options = {"cwd": self.folder, "env": self.env, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([SIM, "walk.json"], **options) as run:
            self.addCleanup(run.kill)
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not noted.exists():
                time.sleep(0.01)
            run.send_signal(signal.SIGINT)
            run.wait(50)
        self.assertEqual(list(self.kernels.glob("scratch*")), [])
        try:
            command = Path("/proc", noted.read_text().strip(), "cmdline").read_bytes()
        except OSError:
            command = b""  # as it is for a process that has ended and is not yet reaped
        self.assertEqual(command, b"")
        self.assertTrue(noted.exists())
        self.compile_with(f"touch {self.folder}/compiled")
        self.run_lanes("walk.json", "+cycles=10")
        self.assertTrue(self.has_compiled())

    def test_without_a_compiler_all_is_interpreted(self):
        words = ["walk.json", "+cycles=100", "--lanes=200"]
        self.env["PATH"] = str(self.folder)
        self.assertEqual(self.run_lanes(*words), self.reference(*words))
        self.assertIn("cpu (interpreted, since there is no C compiler)", self.said)

    def test_waves_from_a_later_cycle_are_the_end_of_all(self):
        def after(name, tick):
            return self.text(name).partition(f"\n#{tick}\n")[2]

        self.run_lanes("walk.json", "+cycles=100", "--vcd=all.vcd")
        for backend in "auto", "interp":
            words = ["--vcd=late.vcd", "--wave-from=90", f"--backend={backend}"]
            self.run_lanes("walk.json", "+cycles=100", *words)
            ticks = [line[1:] for line in self.text("late.vcd").splitlines() if line[:1] == "#"]
            self.assertEqual(len(ticks), 20)
            self.assertEqual(after("late.vcd", ticks[1]), after("all.vcd", ticks[1]))
