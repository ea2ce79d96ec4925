"""taro-sim compare. Models are slow to build, so most tests share that of mixed.sv."""

import json
import re
import shlex
import shutil
from pathlib import Path

from support import Case

DESIGNS = Path(__file__).parent / "designs"
DRIVES = [
    *("--clock", "clk", "--clock", "slow_clk:34:3", "--reset", "rst_n=0:3"),
    *("--set", "seed=seed", "--set", "held__value=0x3f0000000000000001", "--cycles", 60),
]


def fields(report):
    """The lines of a difference, by their headings."""
    report = report.partition("\n\n")[0]  # the signals are drawn below
    return dict(re.findall(r"^  (\S+) +(.*)$", report, re.MULTILINE))


class WithDesigns(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shutil.copytree(DESIGNS, cls.folder, dirs_exist_ok=True)


class Mixed(WithDesigns):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.taro("import", "mixed.sv", "--top", "mixed", *DRIVES, "-o", "mixed.json")
        cls.taro("compare", "mixed.json", "--save-model", "mixed.model")

    def plant(self, fault):
        """A design whose netlist has the fault, while Verilator's model has not."""
        option, name = f"-GFAULT={fault}", f"fault {fault}.json"
        self.taro("import", "mixed.sv", option, "--top", "mixed", *DRIVES, "-o", name)
        design = self.read_json(name)
        design["verilator_arguments"].remove(option)
        (self.folder / name).write_text(json.dumps(design))
        return name

    def differs(self, *words):
        """The difference, which its replay command must give again."""
        report = self.taro("compare", *words, status=1).stderr
        found = fields(report)
        replayed = self.taro(*shlex.split(found["replay"])[1:], status=1).stderr
        self.assertIn("in 1 of 1 lanes", replayed)
        self.assertEqual({**fields(replayed), "replay": ""}, {**found, "replay": ""})
        return found

    def test_every_ending_agrees(self):
        for backend in ("cpu", "interp"):
            report = self.assert_agrees("mixed.json", "--lanes", 32, "--backend", backend)
            self.assertRegex(report, r"32 of 32 lanes .*\(cached\).* 4 limit, 12 pass, 16 fail")

    def test_other_options_need_no_other_model(self):
        options = ["--seed", 2**40, "--clock", "slow_clk:6", "--clock", "clk:8:1", "+bias=%s"]
        self.assert_agrees("mixed.json", "--lanes", 9, "--model", "mixed.model", *options)

    def test_a_wrong_output(self):
        found = self.differs(self.plant(1), "--lanes", 12, "--set", "delete=2", "--set", "wide=0")
        del found["replay"]
        expected = {"seed": "5", "cycle": "17", "signal": "looked_up"}
        self.assertEqual(found, {**expected, "taro-sim": "8'h34", "Verilator": "8'h33"})

    def test_wrong_text(self):
        found = self.differs(self.plant(2), "--lanes", 12, "--window", 4)
        del found["replay"]
        expected = {"seed": "5", "cycle": "17", "signal": "printed text"}
        self.assertRegex(found.pop("taro-sim"), r'^"mixed at \d+: odd\\n"$')
        self.assertRegex(found.pop("Verilator"), r'^"mixed at \d+: ok!\\n"$')
        self.assertEqual(found, expected)

    def test_a_wrong_verdict(self):
        found = self.differs(self.plant(3), "--lanes", 12)
        self.assertEqual((found["seed"], found["cycle"], found["signal"]), ("5", "17", "verdict"))
        self.assertRegex(found["taro-sim"], "^fail after 17 cycles")
        self.assertEqual(found["Verilator"], "still running after 18 cycles")

    def test_a_sample_spreads_from_the_first_lane_to_the_last(self):
        design = self.plant(1)
        self.assertIn("2 of 9 lanes", self.assert_agrees(design, "--lanes", 9, "--sample", 2))
        for seed, lanes, sample in ((1, 9, 3), (1, 5, 1), (5, 9, 2), (1, 5, 2), (1, 6, 99)):
            found = self.differs(design, "--seed", seed, "--lanes", lanes, "--sample", sample)
            self.assertEqual(found["seed"], "5")

    def test_perturb_flips_one_bit(self):
        found = self.differs("mixed.json", "--lanes", 12, "--sample", 3, "--perturb")
        self.assertEqual((found["seed"], found["cycle"], found["signal"]), ("12", "30", "sum"))
        ours, theirs = (int(found[side].split("'h")[1], 16) for side in ("taro-sim", "Verilator"))
        self.assertEqual(ours ^ theirs, 1)

    def test_a_saved_model_needs_no_verilator_sources_or_data(self):
        node = self.folder / "node"
        node.mkdir()
        shutil.copy(self.folder / "mixed.json", node)
        shutil.copy(self.folder / "mixed.model", node)
        (self.folder / "table.hex").rename(self.folder / "table.away")
        self.addCleanup((self.folder / "table.away").rename, self.folder / "table.hex")
        words = [node / "mixed.json", "--model", node / "mixed.model", "--lanes", 8]
        self.assertIn("(saved)", self.assert_agrees(*words, env=self.bare_machine()))

    def test_without_verilator_or_a_model(self):
        done = self.taro("compare", "mixed.json", status=3, env=self.bare_machine())
        self.assertIn("erilator", done.stderr)

    def test_a_model_for_something_else_is_refused(self):
        self.taro("import", "mixed.sv", "-GFAULT=1", "--top", "mixed", *DRIVES, "-o", "other.json")
        damaged = bytearray((self.folder / "mixed.model").read_bytes())
        damaged[len(damaged) // 2] ^= 1
        (self.folder / "damaged.model").write_bytes(damaged)
        for command, design, model, reason in (
            ("compare", "other.json", "mixed.model", "for another design"),
            ("bench", "mixed.json", "mixed.model", "for compare, not for bench"),
            ("compare", "mixed.json", "damaged.model", "is damaged"),
            ("compare", "mixed.json", "mixed.sv", "not a saved model"),
            ("compare", "mixed.json", "missing.model", "missing.model"),
        ):
            self.assertIn(reason, self.taro(command, design, "--model", model, status=2).stderr)

    def test_changed_sources_are_refused(self):
        source = self.folder / "changed.sv"
        source.write_text("module changed(input a, output b); assign b = a; endmodule\n")
        self.taro("import", source.name, "--top", "changed", "-o", "changed.json")
        source.write_text("module changed(input a, output b); assign b = !a; endmodule\n")
        done = self.taro("compare", "changed.json", "--cycles", 1, status=2)
        self.assertIn("changed.sv has changed", done.stderr)

    def test_bad_options(self):
        for words in (["--sample", 0], ["--sample", "x"], ["--save-model", "m", "--perturb"]):
            self.assertIn(words[0], self.taro("compare", "mixed.json", *words, status=2).stderr)


class Timed(WithDesigns):
    SOURCES = ("timed.sv", "-y", "library", "--top", "timed")

    def test_delays_and_draws_agree(self):
        self.assertIn("20 pass", self.assert_agrees(*self.SOURCES, "--lanes", 20))

    def test_a_lane_ends_when_time_stops(self):
        report = self.assert_agrees("unclocked.sv", "--top", "unclocked", "--lanes", 3)
        self.assertIn("15 lane-cycles, 3 limit", report)

    def test_an_internal_signal_counts_the_cycles(self):
        options = ["--clock", "half", "--lanes", 20, "--cycles", 5]
        self.assertIn("100 lane-cycles, 20 limit", self.assert_agrees(*self.SOURCES, *options))
