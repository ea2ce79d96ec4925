"""One fault or mutant alone, and campaigns that are cut off."""

import json
import shlex
import signal
import subprocess
import time

import vcd
from campaigns import CHECKED, REDUNDANT, SCRATCH, TALLY, TIMED, Case
from support import SIM


class Replays(Case):
    def printed(self, label):
        lines = [line.split(None, 1) for line in self.last.stderr.splitlines()]
        return [shlex.split(line[1])[1:] for line in lines if line[0] == label]

    def test_waves_lie_beside_the_references(self):
        self.taro(REDUNDANT, "--vcd=plain.vcd")
        self.taro(REDUNDANT, "--fault=bare.sum[2]:flip@7", "--vcd=w.vcd")
        self.assertEqual(self.text("w.reference.vcd"), self.text("plain.vcd"))
        faulty, plain = (vcd.read(self.text(name))[1] for name in ("w.vcd", "plain.vcd"))
        rises = [time for time, level in plain["redundant.clk"].changes if level]
        sums = [[waves["redundant.bare.sum"].at(t) for t in rises] for waves in (faulty, plain)]
        self.assertEqual([a ^ b for a, b in zip(*sums, strict=True)][:8], [0] * 7 + [4])

    def test_the_printed_commands_of_faults(self):
        self.report("faults", *TIMED, "--inject=flip")
        replays, comparisons = self.printed("replay"), self.printed("Verilator")
        plain = self.lanes(*TIMED)[0]
        silent, hung = (self.lanes(*words)[0] for words in replays)
        self.assertEqual((silent["status"], hung["status"]), ("pass", "limit"))
        self.assertNotEqual(silent["signature"], plain["signature"])
        self.assertIn("IDENTICAL", self.taro(*comparisons[0]).stderr)

    def test_compare_confirms_each_kind(self):
        faults = ["noise[1]:flip@3", "is_open:flip@4", "store[2][1]:flip@5", "adder.next[0]:stuck1"]
        faults += ["pairs[2][2]:flip@6", "store[4][0]:stuck1", "pairs[1][3]:stuck0"]
        for words in (
            [*TALLY, *(f"--fault={fault}" for fault in faults)],
            [*SCRATCH, "--cycles=50", "--fault=words[103][2]:flip@4", "--fault=at[5]:stuck0"],
        ):
            self.assertIn("IDENTICAL", self.taro("compare", *words).stderr)

    def test_a_mutant(self):
        mutants = self.report("mutants", *CHECKED)["files"]["checked.sv"]["mutants"]
        survivor = self.printed("replay")[0]
        self.assertEqual(self.lanes(*survivor)[0]["status"], "pass")
        killed = next(m for m in mutants if m["status"] == "Killed")
        words = [*CHECKED, "--cycles=100", f"--mutant={killed['id']}"]
        lane = self.lanes(*words, "--vcd=w.vcd", status=1)[0]
        self.assertEqual(lane["message"], killed["message"])
        self.assertNotEqual(self.text("w.vcd"), self.text("w.reference.vcd"))
        self.assertIn("IDENTICAL", self.taro("compare", *words).stderr)

    def test_a_mutant_starts_with_the_same_random_bits(self):
        """To drop an assignment joins two states, or turns the memory into registers."""
        self.write(
            "t.sv",
            """module t (input clk, whole, part, input [2:0] at, output logic [39:0] r, word);
              logic [39:0] words[1:8];
              assign word = words[4'(at) + 1];
              always @(posedge clk) if (whole) r <= 5; else if (part) r[9:3] <= 1;
              always @(posedge clk) if (whole) words[4'(at) + 1] <= 7;
            endmodule""",
        )
        words = ["t.sv", "--set=whole=0", "--set=part=0", "--init=random", "--cycles=30"]
        plain = self.lanes(*words)[0]["signature"]
        mutants = self.report("mutants", *words, "--no-shortcuts")["files"]["t.sv"]["mutants"]
        dropped = [m for m in mutants if m["replacement"] == "begin end"]
        self.assertEqual([m["status"] for m in dropped], ["NoCoverage"] * 3)
        for m in dropped:
            self.assertEqual(self.lanes(*words, f"--mutant={m['id']}")[0]["signature"], plain)

    def test_bad_faults(self):
        for fault, phrase in [
            ("step[4]:flip@1", "from tally.step[0] to tally.step[3]"),
            ("stpe[0]:stuck0", "step"),
            ("step[0]:flip", "SITE:flip@CYCLE"),
            ("is_last:flip@2", "needs a register"),
        ]:
            self.refused([*TALLY, f"--fault={fault}", "--quiet"], "--fault", phrase)


class Resuming(Case):
    WORDS = ("faults", *SCRATCH, "--cycles=1500", "--inject=flip", "--sites=at", "--sample=3000")

    def cut(self, how):
        words = [SIM, *self.WORDS, "--results=results.json", "--backend=interp", "--batch=8"]
        journal = self.folder / "results.json.journal"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*words, "--no-shortcuts"], cwd=self.folder, **quiet) as child:
            while child.poll() is None and not (journal.exists() and journal.stat().st_size > 1000):
                time.sleep(0.002)
            child.send_signal(how)
        self.assertNotEqual(child.returncode, 0)
        return journal

    def test_after_a_signal_or_a_kill(self):
        whole = self.report(*self.WORDS, "--no-shortcuts")
        for how in (signal.SIGINT, signal.SIGKILL):
            (self.folder / "results.json").unlink()
            journal = self.cut(how)
            if how == signal.SIGINT:
                self.assertFalse(json.loads(self.text("results.json"))["complete"])
                self.assertNotIn("_interval", self.text("results.json"))
            other = [*self.WORDS, "--observe=at", "--resume", "--results=results.json", "--quiet"]
            self.refused(other, "--resume", "other options")
            resumed = self.report(*self.WORDS, "--no-shortcuts", "--resume")
            self.assertEqual(resumed["faults"], whole["faults"])
            self.assertLess(resumed["lane_cycles"], whole["lane_cycles"])
            self.assertFalse(journal.exists())

    def test_a_whole_campaign_is_not_run_again(self):
        first = self.report(*self.WORDS)
        self.assertEqual(self.report(*self.WORDS, "--resume"), first)
