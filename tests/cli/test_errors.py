"""Bad input and a failing machine each get one clear message and the right exit status."""

import os
import resource

from support import Case, design


class Errors(Case):
    def adder(self, *words):
        return [design("adder"), "--reset=rst=1:1", "--cycles=5", *words]

    def test_missing_files(self):
        self.refused(["absent.json"], "absent.json", "No such file")
        self.refused(["absent.sv", "--top", "t"], "absent.sv")
        self.refused(["--cycles", "1"], "no design")

    def test_truncated_json(self):
        text = design("adder").read_text()
        (self.folder / "cut.json").write_text(text[: len(text) // 2])
        self.refused(["cut.json", "--cycles=1"], "cut.json")

    def test_unknown_ports(self):
        for option in ["--set=nope=1", "--reset=nope=1:2", "--clock=nope"]:
            self.refused(self.adder(option), "no input named 'nope'", "clk, rst, a, wide")

    def test_bad_numbers(self):
        for value in ["-1", "0", "1.5", "ten", "", "1e30"]:
            self.refused(self.adder("--cycles", value), f"--cycles {value}:", "whole number")
        self.refused(self.adder("--lanes=0"), "--lanes 0")
        self.refused(self.adder("--seed", 2**53 - 1, "--lanes=2"), "below 2^53")

    def test_bad_drives(self):
        self.refused(self.adder("--set=a=0x100000000"), "does not fit in 32 bits")
        self.refused(self.adder("--set=a=8'hx1"), "not a value")
        self.refused(self.adder("--set=a"), "NAME=VALUE")
        self.refused(self.adder("--reset=a=1:2"), "32 bits")
        self.refused(self.adder("--reset=rst=2:2"), "NAME=LEVEL:N")
        self.refused(self.adder("--clock=clk:1fs"), "time precision")

    def test_bad_options(self):
        self.refused(self.adder("--cycels=3"), "did you mean --cycles?")
        self.refused(self.adder("--covrage=x"), "unknown option --covrage")
        self.refused(self.adder("--lanes"), "needs a value")
        self.refused(self.adder("--backend=fpga"), "auto, gpu, cpu or interp")
        self.refused(self.adder("--wave-to=3"), "--wave-to needs --vcd")
        self.refused(["import", design("adder"), "--vcd=x"], "import does not take --vcd")
        self.refused(self.adder("other.sv"), "whole design")
        self.refused(self.adder("--top=other"), "is adder, not other")

    def test_endless_run(self):
        self.refused([design("adder")], "--cycles")

    def test_no_gpu(self):
        hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        self.refused(self.adder("--backend=gpu"), "GPU", status=3, env=hidden)

    def test_no_compiler(self):
        bare = {"PATH": str(self.folder), "TARO_CACHE": str(self.folder / "cache")}
        self.refused(self.adder("--backend=cpu"), "cc", status=3, env=bare)
        self.assertRegex(self.taro(*self.adder(), env=bare).stderr, "interpreted.* no C compiler")

    def test_unwritable_reports(self):
        for option in ["--results", "--vcd", "--timeline"]:
            self.refused(self.adder(option, "absent/file"), "cannot write absent/file")
            self.refused(self.adder(option, "/dev/full"), "No space left", status=3)
        self.refused(["import", design("adder"), "-o", "/dev/full"], "No space left", status=3)

    def test_full_disk_keeps_the_old_report(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        (self.folder / "r.json").write_text("old")
        words = self.adder("--backend=interp", "--lanes=100", "--results=r.json")
        self.refused(words, "r.json", status=3, preexec_fn=limit_files)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])

    def test_an_output_never_replaces_an_input(self):
        self.taro(*self.adder("--backend=interp", "--vcd=dumped.vcd"))
        (self.folder / "d.json").write_bytes(design("adder").read_bytes())
        (self.folder / "t.json").write_text('{"format": 1, "tests": [{"name": "a"}]}')
        (self.folder / "s.sv").write_text(
            'module s(input clk); initial begin $dumpfile("dumped.vcd"); $dumpvars; end endmodule'
        )
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for words in [
            ["d.json", "--cycles=1", "--results=./d.json"],
            ["d.json", "--cycles=1", "--tests=t.json", "--junit=t.json"],
            ["d.json", "--stimulus=dumped.vcd", "--vcd=dumped.vcd"],
            ["s.sv", "--top=s", "--stimulus=dumped.vcd"],
            ["import", "s.sv", "--top=s", "-o", "s.sv"],
        ]:
            with self.subTest(words):
                done = self.taro(*words, "--backend=interp", status=2)
                self.assertIn("would write over", done.stderr)
                self.assertEqual({p: p.read_bytes() for p in self.folder.iterdir()}, before)

    def test_full_standard_output(self):
        with open("/dev/full", "w") as full:
            done = self.taro(design("talker"), "--cycles=3", status=3, stdout=full)
        self.assertIn("cannot write standard output", done.stderr)

    def test_help_and_version(self):
        self.assertIn("--wave-seeds", self.taro("--help").stdout)
        self.assertIn("--emit", self.taro("info", "--help").stdout)
        self.assertRegex(self.taro("--version").stdout, r"^taro-sim \d+\.\d+\.\d+\n$")
