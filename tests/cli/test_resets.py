"""--reset gives an asserting edge at time zero."""

import shutil
import subprocess
import unittest

from support import DESIGNS, Case, backends

FLOPS = "direct inverted gated muxed synced sampled loaded set_first alone".split()
COUNTERS = "falls rises gated_falls ripple both_edges".split()
RESET = {**dict.fromkeys(FLOPS, 0xA5), **dict.fromkeys(COUNTERS, 0)}
DRIVES = ["--clock", "clk", "--set", "test_mode=0", "--cycles", 3]

PROCESSES = """
module tb (input clk, rst, input [3:0] enable, output logic [3:0] seen = 0, mask);
  logic open;
  initial open = 1;
  wire through = rst & open;
  initial begin $display("starts %b", rst); wait (!rst) $display("released at %0t", $time); end
  initial @(posedge rst) $display("asserted at %0t", $time);
  initial @(negedge rst) #1 $display("fell before %0t", $time);
  always @(posedge through) #2 $display("through at %0t", $time);
  for (genvar i = 0; i < 4; i++) begin
    wire own = rst & enable[i];
    always @(posedge own) if ($time == 0) seen[i] <= 1;
  end
  initial mask = enable;
endmodule
"""


class Resets(Case):
    def outputs(self, *words):
        return [
            {name: int(value, 16) for name, value in lane["outputs"].items()}
            for lane in self.lanes(*words)
        ]

    def test_flops_on_a_stopped_clock_are_reset(self):
        for level in (0, 1):
            sources = [DESIGNS / "resets.sv", f"-GLEVEL={level}", *DRIVES]
            for backend in backends():
                for form in ("word", "sliced"):
                    with self.subTest(level=level, backend=backend, form=form):
                        engine = ["--backend", backend, "--form", form, "--lanes", 2]
                        got = self.outputs(*sources, "--reset", f"pin={level}:4", *engine)
                        self.assertEqual(got, [RESET] * 2)

    @unittest.skipUnless(shutil.which("yosys"), "Yosys is not installed")
    def test_netlists_of_yosys(self):
        lines = (DESIGNS / "resets.sv").read_text().splitlines(keepends=True)
        kept = (line for line in lines if "both_edges <=" not in line)  # no flop has two clocks
        (self.folder / "resets.sv").write_text("".join(kept))
        for passes in ("proc", "proc; opt", "synth"):
            script = f"read_verilog -sv resets.sv; {passes}; write_json net.json"
            subprocess.run(["yosys", "-q", "-p", script], cwd=self.folder, capture_output=True)
            self.assertEqual(self.outputs("net.json", *DRIVES, "--reset", "pin=1:4"), [RESET])
            (self.folder / "net.json").unlink()

    def test_random_first_values_change_nothing(self):
        words = [DESIGNS / "resets.sv", *DRIVES, "--reset", "pin=1:4", "--init", "random"]
        for lane in self.outputs(*words, "--lanes", 16):
            self.assertEqual({**lane, "alone": 0xA5}, RESET)

    def test_only_a_reset_that_lasts_has_an_edge(self):
        for held in (["--set", "pin=1"], ["--reset", "pin=0:0"]):
            (lane,) = self.outputs(DESIGNS / "resets.sv", *DRIVES, *held)
            self.assertEqual(lane, dict.fromkeys(RESET, 0))

    def test_processes_see_the_reset_and_its_edge(self):
        (self.folder / "tb.sv").write_text(PROCESSES)
        words = ["tb.sv", "--clock", "clk", "--reset", "rst=1:2", "--cycles", 4]
        expected = "starts 1\nasserted at 0\nthrough at 2\nreleased at 20\nfell before 21\n"
        for backend in backends():
            self.assertEqual(self.taro(*words, "--backend", backend).stdout, expected)
            lanes = self.outputs(*words, "--backend", backend, "--lanes", 16)
            self.assertEqual([lane["seen"] for lane in lanes], [lane["mask"] for lane in lanes])
            self.assertGreater(len({lane["seen"] for lane in lanes}), 4)
