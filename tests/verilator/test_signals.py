"""compare --signals finds the first internal signal that differs."""

import json

from support import ROOT, Case

SOURCE = ROOT / "tests/cli/designs/names.sv"


class Signals(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.taro("import", SOURCE, "--top=names", "--cycles=200", "-o", "names.json")

    def test_every_kind_of_name(self):
        report = self.assert_agrees("names.json", "--signals=all", "--lanes=5")
        self.assertRegex(report, r"IDENTICAL: \d\d+ signals at every time step")
        self.assertNotIn("not compared", report)

    def test_fault_that_no_output_shows(self):
        """It is planted in the netlist, and Verilator's model is of the sources."""
        design = self.read_json("names.json")
        counter = next(s["value"] for s in design["signals"] if s["name"] == "counter")
        next(n for n in design["nodes"] if n[1] == "add" and counter in n[3:])[1] = "sub"
        (self.folder / "faulty.json").write_text(json.dumps(design))
        self.assert_agrees("faulty.json", "--signals=part*,phase")
        words = ["compare", "faulty.json", "--signals=all", "--lanes=3", "--seed=4", "--show=clk"]
        report = self.taro(*words, status=1).stderr
        self.assertIn("DIFFERENT from Verilator in 3 of 3 lanes", report)
        expected = "seed 4 cycle 1 time 5ns signal names.counter"
        expected += " taro-sim 32'hffffffff Verilator 32'h00000001"
        self.assertIn(expected, " ".join(report.split()))
        self.assertRegex(report, r"counter +00000000 \|ffffffff\n +Verilator +00000000 \|00000001")
        self.assertRegex(report, r"cycle +1\n +clk +-")

    def test_saved_model_and_an_output_that_differs(self):
        self.taro("compare", "names.json", "--signals=all", "--save-model=traced")
        words = ["compare", "names.json", "--model=traced"]
        report = self.taro(*words, "--signals=all", "--perturb", status=1).stderr
        self.assertRegex(report, r"cycle .* 99 +100\n +y .*\n +Verilator .*\n +\^\n")
        self.assertIn("with --signals", self.taro(*words, status=2).stderr)
        self.assertIn("no scope or signal", self.taro(*words, "--signals=none", status=2).stderr)
