"""No command writes over one of its inputs, or writes two outputs to one file."""

import os
import shutil

from sources import SourceCase
from support import bench, design

LOADS = """
`include "inc.svh"
logic [7:0] m[0:31];
int n = 0;
initial $readmemh("p.hex", m);
always @(posedge clk) begin n <= n + 1; if (m[n] == 0) $finish; end
"""
BY_PLUSARG = """
logic [7:0] m[0:31];
string name;
%s begin void'($value$plusargs("f=%%s", name)); $readmemh(name, m); $display(m[0]); end
initial #1 $finish;
"""
BY_SEED = """
logic [7:0] m[0:31];
initial begin $readmemh($sformatf("o/default-%0d.log", seed + 1), m); $display("%h", m[0]); end
initial #1 $finish;
"""
RECORDING = """$scope module tb $end $var wire 1 ! clk $end $upscope $end $enddefinitions $end
#0 0! #5 1! #10 0! #15 1! #20 0!
"""
REPORTS = ["--results", "--junit", "--html", "--timeline", "--vcd", "--fst"]


class Overwriting(SourceCase):
    def setUp(self):
        super().setUp()
        self.write("p.hex", "11\n")
        self.write("inc.svh", "// included\n")
        self.write("w.vlt", "`verilator_config\nlint_off -rule WIDTH\n")
        self.write("inner.f", "w.vlt tb.sv\n")
        self.write("l.f", "-F inner.f\n")
        self.words = ["-f", "l.f", *self.source(LOADS, ports="(input clk)")[1:3]]

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def spared(self, words, *phrases):
        """The command is refused, and has changed and made nothing."""
        before = self.contents()
        self.refused(words, *phrases)
        self.assertEqual(self.contents(), before)

    def test_each_input_from_each_command(self):
        inputs = {
            "tb.sv": "source",
            "inc.svh": "source",
            "w.vlt": "source",
            "l.f": "file list",
            "inner.f": "file list",
            "p.hex": "data file",
        }
        outputs = [([], option) for option in REPORTS]
        outputs += [(["import"], "--output"), (["info"], "--dot")]
        outputs += [(["bench"], "--results"), (["bench"], "--save-model")]
        outputs += [(["compare"], "--save-model")]
        self.taro("import", *self.words, "-o", "d.json")
        for command, option in outputs:
            for name, role in inputs.items():
                with self.subTest(command=command, option=option, name=name):
                    clash = f"{option} {name} would write over the {role} "
                    self.spared([*command, *self.words, option, name], clash)
                    if role != "file list":  # which a design.json does not name
                        self.spared([*command, "d.json", option, name], clash)
            self.spared([*command, "d.json", option, "d.json"], "over the design d.json")

    def test_each_spelling(self):
        (self.folder / "sub").mkdir()
        os.symlink("tb.sv", self.folder / "soft")
        os.symlink("..", self.folder / "sub/up")
        os.link(self.folder / "tb.sv", self.folder / "hard")
        for path in "./tb.sv", "sub/../tb.sv", "soft", "hard", "sub/up/soft", self.folder / "tb.sv":
            self.spared([*self.words, "--results", path], f"--results {path} ", "/tb.sv")
        self.spared([*self.words, "--out=new", "--vcd=new/../tb.sv"], "over the source")
        os.link(self.folder / "tb.sv", self.folder / "sub/kernel.c")
        self.spared(["info", *self.words, "--emit=sub"], "--emit sub/kernel.c would write over")

    def test_the_files_of_tests(self):
        self.write("a.hex", "1\n")
        self.write("own/p.hex", "1\n")
        self.write("r.vcd", RECORDING)
        for test, name in [
            ({}, "tests.json"),
            ({"files": {"p.hex": "a.hex"}}, "a.hex"),
            ({"dir": "own"}, "own/p.hex"),
            ({"load": [{"memory": "m", "file": "a.hex"}]}, "a.hex"),
            ({"stimulus": "r.vcd"}, "r.vcd"),
        ]:
            tests = self.with_tests({"name": "t", **test})
            self.spared([*self.words, tests, "--junit", name], f"--junit {name} would write over")
        self.spared([*self.words, "--programs=*.hex", "--results=a.hex"], "data file a.hex")
        os.rename(self.folder / "tests.json", self.folder / "r.journal")
        self.spared([*self.words, "--tests=r.journal", "--results=r"], "the journal r.journal")

    def test_the_files_of_tests_that_are_left_out(self):
        for name in "a.hex", "b.hex", "own/p.hex":
            self.write(name, "1\n")
        self.write("r.vcd", RECORDING)
        loads = [{"memory": "m", "file": name} for name in ("missing.hex", "a.hex")]
        for test, name in [
            ({"files": {"p.hex": "a.hex"}}, "a.hex"),
            ({"dir": "own"}, "own/p.hex"),
            ({"cycles": "many", "load": loads}, "a.hex"),
            ({"stimulus": "r.vcd"}, "r.vcd"),
        ]:
            words = [*self.words, self.with_tests({"name": "x"}, {"name": "y", **test}), "--test=x"]
            self.spared([*words, "--results", name], f"--results {name} would write over")
            self.taro(*words, "--backend=interp")
        for target in "", "m=", "p.hex=", "+f=":
            words = [*self.words, f"--programs={target}[ab].hex", "--test=a", "--results=b.hex"]
            self.spared(words, "--results b.hex would write over")
        words = [*self.words, "--programs=m=a.hex", "--load=m=b.hex", "--results=b.hex"]
        self.spared(words, "the program b.hex")

    def test_a_testbench_and_a_model(self):
        shutil.copy(bench("summer"), self.folder / "b.so")
        words = [design("adder"), "--cycles=1"]
        self.spared([*words, "--testbench=b.so", "--results=./b.so"], "the testbench b.so")
        self.spared(["bench", *words, "--model=b.so", "--results=b.so"], "the model b.so")

    def test_results_that_choose_the_lanes(self):
        self.taro(*self.words, "--results=r.json")
        for option in "--only", "--rerun-failed":
            self.spared([*self.words, option, "r.json", "--results=r.json"], f"of {option} r.json")
        self.assertIn("resumed: 1", self.taro(*self.words, "--results=r.json", "--resume").stderr)

    def test_shards_and_their_coverage(self):
        words = [*self.words, "--cover=line", "--lanes=4"]
        for i in 0, 1:
            self.taro(*words, f"--shard={i}/2", f"--results={i}.json", f"--coverage={i}.dat")
        for option in "--results", "--junit", "--html", "--coverage":
            self.spared(["merge", "0.json", "1.json", option, "./0.json"], "the shard 0.json")
            self.spared(["merge", "0.json", "1.json", option, "1.dat"], "coverage 1.dat")
        self.spared(["merge", "0.json", "1.json", "--results=x", "--coverage=./x"], "same file")
        self.spared([*words, "--coverage=c.dat", "--cover-set=tb.sv"], "over the source")
        self.spared([*words, "--coverage=tb.sv"], "over the source")

    def test_two_outputs(self):
        os.symlink("x", self.folder / "dangling")
        os.symlink(".", self.folder / "here")
        for option in REPORTS[1:]:
            for path in "x", "dangling", "here/x":
                both = f"--results x and {option} {path} are the same file"
                self.spared([*self.words, "--results=x", option, path], both)
        self.spared([*self.words, "--results=x", "--junit=x.journal"], "the journal x.journal")
        self.spared([*self.words, "--out=o", "--lanes=3", "--junit=o/default-3.log"], "the log")
        self.spared(["info", *self.words, "--emit=e", "--dot=e/kernel.cu"], "same file")
        self.taro(*self.words, "--results=/dev/null", "--junit=/dev/null")

    def test_a_refusal_keeps_an_earlier_journal(self):
        self.write("r.json.journal", "verdicts")
        self.spared([*self.words, "--results=r.json", "--vcd=tb.sv"], "over the source")

    def test_data_that_a_plusarg_names_for_each_seed(self):
        for seed in range(1, 301):
            self.write(f"p{seed}.hex", "1\n")
        for block in "initial", "final":
            words = [*self.source(BY_PLUSARG % block), "+f=p%s.hex", "--lanes=300", "--batch=4"]
            for option in REPORTS:
                self.spared([*words, option, "p300.hex"], "over the data file p300.hex")

    def test_data_that_the_design_names_for_each_seed(self):
        """Each lane reads what would be the log of the next."""
        words = [*self.source(BY_SEED, ports="(input int seed)"), "--set=seed=seed", "--lanes=3"]
        for seed in 2, 3, 4:
            self.write(f"o/default-{seed}.log", f"{seed}\n")
        self.spared([*words, "--out=o"], "the log o/default-2.log would write over the data")
        self.spared([*words, "--vcd=o/default-4.log"], "over the data file o/default-4.log")
        for _ in range(2):
            self.taro(*words, "--out=other")
            self.assertEqual(self.text("other/default-3.log"), "04\n")

    def test_dumpfile(self):
        for name in "tb.sv", "p.hex":
            body = LOADS + f'initial begin $dumpfile("{name}"); $dumpvars; end'
            self.source(body, ports="(input clk)")
            self.spared(self.words, f"$dumpfile {name} would write over")
        body = 'logic a; initial begin #1 $dumpfile("l.f"); $dumpvars; #1 a = 1; $finish; end'
        self.source(body)
        self.spared(self.words, "$dumpfile l.f would write over the file list")

    def test_files_that_the_design_writes(self):
        tests = self.with_tests({"name": "t"})
        for name in "tb.sv", "l.f", "tests.json":
            for task in f'$writememh("{name}", m)', f'$fwrite($fopen("./{name}", "a"), "x")':
                self.source(LOADS + f"final {task};", ports="(input clk)")
                self.spared([*self.words, tests], "the design's output", "would write over")
        self.source(LOADS + 'final $writememh("r.json", m);', ports="(input clk)")
        self.spared([*self.words, "--results=r.json"], "are the same file")

    def test_a_design_may_dump_to_the_file_that_it_loaded(self):
        body = LOADS + 'final begin m[0]++; $writememh("p.hex", m, 0, 0); end'
        self.source(body, ports="(input clk)")
        for value in "12", "13":
            self.taro(*self.words)
            self.assertEqual(self.text("p.hex").split()[-1], value)

    def test_the_waves_of_a_failure_take_another_name(self):
        self.source("always @(posedge clk) $fatal;", ports="(input clk)")
        recording = self.write("taro-out/default-1.vcd", RECORDING)
        done = self.taro(*self.words, "--stimulus", recording, "--replays=1", status=1)
        self.assertEqual(self.text(recording), RECORDING)
        self.assertIn("waves      taro-out/default-1.2.vcd", done.stderr)
        self.assertIn("$enddefinitions", self.text("taro-out/default-1.2.vcd"))
