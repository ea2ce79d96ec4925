"""Where Verilator is wrong, compare gives it an equivalent source, or names the construct."""

import re
import shutil
from pathlib import Path

from support import ROOT, Case

DESIGNS = Path(__file__).parent / "designs"
LONG_NAME = "port_" + "x" * 140

OPTIONS = f"""
module options (input clk, output logic [7:0] {LONG_NAME} = 0);
  always @(posedge clk) begin
    {LONG_NAME} <= {LONG_NAME} + 1;
    assert ({LONG_NAME} < 2);
    if ({LONG_NAME} == 5) begin $stop; $display("after the stop"); end
  end
  final $display("final");
endmodule
"""


class Departures(Case):
    def test_equivalent_sources_agree(self):
        words = [DESIGNS / "equivalent.sv", "--top", "equivalent", "--set", "ending=seed"]
        self.assertIn("16 pass", self.assert_agrees(*words, "--lanes", 16, "--cycles", 40))

    def test_the_reset_has_its_edge_on_both_sides(self):
        source = ROOT / "tests/cli/designs/resets.sv"
        drives = ["--clock", "clk", "--set", "test_mode=0", "--cycles", 12, "--lanes", 4]
        for level in (0, 1):
            self.assert_agrees(source, f"-GLEVEL={level}", *drives, "--reset", f"pin={level}:4")

    def test_a_wait_for_the_reset_is_named(self):
        source = 'module tb (input clk, rst);\n  initial @(posedge rst) $display("in");\nendmodule'
        (self.folder / "waits.sv").write_text(source)
        report = self.taro("compare", "waits.sv", "--reset", "rst=1:2", "--cycles", 4, status=1)
        self.assertIn("waits.sv:2: a wait for a reset", report.stderr)

    def test_a_difference_names_the_known_causes(self):
        shutil.copy(DESIGNS / "departing.sv", self.folder)
        lines = (self.folder / "departing.sv").read_text().splitlines()
        expected = {n: line.partition("  // ")[2] for n, line in enumerate(lines, 1)}
        self.taro("import", "departing.sv", "-o", "departing.json")
        self.taro("compare", "departing.json", "--save-model", "departing.model")
        (self.folder / "departing.sv").unlink()
        words = ["compare", "departing.json", "--model", "departing.model"]
        report = self.taro(*words, status=1, env=self.bare_machine()).stderr
        self.assertIn("DIFFERENT", report)
        named = re.findall(r"^  departing\.sv:(\d+): (.*)$", report, re.MULTILINE)
        self.assertEqual(sorted(int(n) for n, _ in named), [n for n in expected if expected[n]])
        for number, what in named:
            self.assertIn(expected[int(number)], what)

    def test_what_verilator_cannot_build_is_named(self):
        source = ROOT / "tests/cases/events/open_drain_through_tasks.sv"
        report = self.taro("compare", source, "--top", "tb", status=2).stderr
        self.assertRegex(report, r"open_drain_through_tasks\.sv:22: a variable that holds z")

    def test_the_model_takes_the_options_and_names_of_the_design(self):
        (self.folder / "options.txt").write_text(OPTIONS)
        (self.folder / "options.f").write_text("options.txt --no-assert\n")
        report = self.assert_agrees("-f", "options.f", "--stop-passes", "--cycles", 9)
        self.assertIn("6 cycles, 1 pass", report)

    def test_a_deadlock_agrees(self):
        source = "module stuck; event e; initial begin #3; @e; $finish; end endmodule\n"
        (self.folder / "stuck.sv").write_text(source)
        self.assertIn("1 fail", self.assert_agrees("stuck.sv"))
