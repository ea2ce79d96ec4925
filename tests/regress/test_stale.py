"""No report rests on a file that has changed, on lanes that never ran, or on an earlier night."""

import gzip
import json
import os
import subprocess

from sources import SourceCase
from support import ROOT, SIM, design

PER_SEED = """reg [7:0] m[0:63]; string f;
initial begin
  if (!$value$plusargs("fw=%s", f)) f = "p.hex";
  $readmemh(f, m);
  #1 if (m[0] != 1) $fatal(1, "bad");
  $finish;
end"""

# Runs each job at once.
SBATCH = """#!/bin/bash
last=0
while [[ $1 == --* ]]; do
  case $1 in --array=*) last=${1##*-} ;; --output=*) out=${1#*=} ;; esac
  shift
done
for ((i = 0; i <= last; i++)); do SLURM_ARRAY_TASK_ID=$i bash "$@" >"${out//%a/$i}" 2>&1; done
echo 1
"""


class Stale(SourceCase):
    def per_seed(self):
        for seed in range(1, 5):
            self.write(f"p{seed}.hex", "1")
        return [*self.source(PER_SEED), "--lanes=4", "+fw=p%s.hex"]

    def resumes(self, *words, status=0):
        return (
            "resumed: " in self.taro(*words, "--results=r.json", "--resume", status=status).stderr
        )

    def settle(self, *words, status=0):
        self.assertFalse(self.resumes(*words, status=status))
        self.assertTrue(self.resumes(*words, status=status))


class Resume(Stale):
    def test_a_file_of_one_seed(self):
        words = self.per_seed()
        self.settle(*words)
        self.write("p3.hex", "2")
        summary = self.taro(*words, "--results=r.json", "--resume", status=1).stderr
        self.assertIn("p3.hex has changed", summary)
        self.assertIn("FAIL seed 3,", summary)

    def test_the_same_after_a_cut(self):
        words = [*self.per_seed(), "--results=r.json", "--batch=1", "--threads=1"]
        self.write("p3.hex", "2")
        self.assertIn("CUT", self.taro(*words, "--max-failures=1", status=1).stderr)
        self.write("p2.hex", "2")
        self.refused([*words, "--resume"], "p2.hex has changed")
        self.write("p2.hex", "1")
        self.assertTrue(self.resumes(*words, status=1))
        self.write("p2.hex", "2")
        self.assertFalse(self.resumes(*words, status=1))

    def test_a_file_that_now_hides_another(self):
        (self.folder / "own").mkdir()
        words = [*self.per_seed(), self.with_tests({"name": "t", "dir": "own"})]
        self.settle(*words)
        self.write("own/p4.hex", "2")
        self.settle(*words, status=1)

    def test_a_file_that_was_missing(self):
        self.write("p.hex", "1")
        late = 'if (id == 2) $readmemh("patch.hex", m);\n  #1'
        words = self.source(PER_SEED.replace("#1", late), ports="(input [7:0] id)")
        words += ["--set=id=seed", "--lanes=2"]
        self.settle(*words)
        self.write("patch.hex", "2")
        self.settle(*words, status=1)

    def test_a_file_of_a_final_block(self):
        self.write("gold.hex", "1")
        words = self.source(
            "reg [7:0] m[0:63]; initial #1 $finish;"
            ' final begin $readmemh("gold.hex", m); assert (m[0] == 1); end'
        )
        self.settle(*words)
        self.write("gold.hex", "2")
        self.settle(*words, status=1)

    def test_a_test_that_takes_another_tests_program(self):
        self.write("a/p.hex", "1")
        self.write("b/p.hex", "2")
        for last in "ab":
            tests = [
                {"name": str(i), "files": {"p.hex": f"{d}/p.hex"}}
                for i, d in enumerate("ab" + last)
            ]
            self.settle(*self.source(PER_SEED), self.with_tests(*tests), status=1)

    def test_a_testbench_its_libraries_and_its_argument(self):
        def build(name, text, *more):
            self.write(f"{name}.c", text)
            words = ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", f"{name}.c", "-o", f"{name}.so"]
            subprocess.run([*words, *more], cwd=self.folder, check=True)

        bench = """#include "taro/testbench.h"
            int wrong(void);
            static void check(const taro_window *w) { if (wrong()) w->fail(w, 0, 0, "wrong"); }
            const taro_testbench taro_bench = {TARO_TESTBENCH_VERSION, .check = check};"""
        build("model", "int wrong(void) { return 0; }")
        build("bench", bench, str(self.folder / "model.so"))
        words = [design("adder"), "--backend=interp", "--cycles=3", "--testbench=bench.so"]
        words += ["--testbench-arg=" + self.write("vectors", "1")]
        self.settle(*words)
        self.write("vectors", "2")
        self.settle(*words)
        build("model", "int wrong(void) { return 1; }")
        self.settle(*words, status=1)
        build("bench", bench.replace("(wrong", "(!wrong"), str(self.folder / "model.so"))
        self.settle(*words)

    def test_a_recording(self):
        words = [design("adder"), "--backend=interp"]
        for seed in [1, 2]:
            self.taro(*words, "--cycles=5", f"--seed={seed}", "--vcd=in.vcd")
            self.settle(*words, "--stimulus=in.vcd")


class Incomplete(Stale):
    def test_lanes_chosen_from_it_are_no_success(self):
        words = self.per_seed()
        self.write("p1.hex", "2")
        self.taro(*words, "--shard=0/2", "--results=0.json", status=1)
        self.taro("merge", "0.json", "--results=cut.json", status=2)
        self.taro(*words, "--rerun-failed=cut.json", status=1)
        self.write("p1.hex", "1")
        for option, seeds in [("--rerun-failed", [1]), ("--only", [1, 2])]:
            report = self.report(*words, f"{option}=cut.json", "--junit=j.xml", status=2)
            self.assertIn("cut.json is incomplete (of 2 shards, missing: 1)", self.last.stderr)
            self.assertEqual([lane["seed"] for lane in report["lanes"]], seeds)
            self.assertFalse(report["complete"])
            self.assertEqual(self.cases("j.xml")[-1].result[0].type, "cut")

    def test_lanes_that_were_lost_from_a_shard(self):
        self.taro(*self.per_seed(), "--results=r.json")
        self.edit_json("r.json", lambda report: report["lanes"].pop())
        self.assertIn("cut short: 0", self.taro("merge", "r.json", status=2).stderr)


class Merge(Stale):
    def test_shards_that_read_different_files(self):
        later = 'if (f != "p1.hex" && $value$plusargs("also=%s", f)) $readmemh(f, m); #1'
        words = [*self.per_seed(), "--lanes=3", "+also=c.txt"]
        self.source(PER_SEED.replace("#1", later))
        for shard in range(3):
            self.write("c.txt", f"1 {shard}")
            self.taro(*words, f"--shard={shard}/3", f"--results={shard}.json")
        self.refused(["merge", "0.json", "1.json", "2.json"], "different contents from c.txt")

    def test_coverage_is_each_shards_own(self):
        words = self.source(
            "c: cover property (@(posedge clk) a == 1);", ports="(input clk, input [1:0] a)"
        )
        words += ["--cover=user", "--cycles=50", "--lanes=8"]
        merge = ["merge", "0.json", "1.json", "--coverage=all.dat"]

        def run(shard, coverage, *more):
            shard_words = [
                f"--shard={shard}/2",
                f"--results={shard}.json",
                f"--coverage={coverage}",
            ]
            return self.taro(*words, *shard_words, *more).stderr

        run(0, "c.dat")
        run(1, "./c.dat")
        self.refused(merge, "0.json and 1.json both have their coverage in")
        run(1, "d.dat")
        self.refused(merge, "c.dat has changed", "0.json")
        self.assertIn("c.dat has changed", run(0, "c.dat", "--resume"))
        self.taro(*merge)
        self.taro(*words, "--coverage=whole.dat")
        self.assertEqual(self.text("all.dat"), self.text("whole.dat"))

    def test_any_layout_and_any_damage(self):
        lanes = self.lanes(*self.per_seed())
        text = self.text("results.json")
        sorted_text = json.dumps(json.loads(text), sort_keys=True, indent=1)
        self.write("r.json.gz", gzip.compress(b"\xef\xbb\xbf" + sorted_text.encode()))
        self.assertEqual(self.lanes("merge", "r.json.gz"), lanes)
        for damaged, phrase in [
            (text[:-30], "truncated"),
            (text + "x", "not valid JSON"),
            (text.replace('"seed": 3', '"seed": -3'), 'lanes[2]: "seed"'),
            ('{"a": ' * 100, "nested too deeply"),
            ("[]", "not a JSON object"),
            ("", "no JSON object"),
        ]:
            self.refused(["merge", self.write("r.json", damaged)], "r.json", phrase)

    def peak(self, *words):
        """In KiB, with what it printed."""
        env = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"}
        options = {"cwd": self.folder, "env": env, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([SIM, *words], **options) as child:
            summary = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0, summary)
        return usage.ru_maxrss, summary

    def test_reading_takes_no_more_memory_than_writing(self):
        words = [design("adder"), "--cycles=1", "--backend=cpu", "--threads=1", "--lanes=500000"]
        self.taro(*words)  # so that the compiler's memory does not count
        written, _ = self.peak(*words, "--results=r.json")
        for again, phrase in [
            (["merge", "r.json", "--results=merged.json", "--junit=j.xml"], "500000 limit"),
            ([*words, "--results=r.json", "--resume"], "resumed: 500000"),
            ([*words, "--only=r.json"], "500000 limit"),
            ([*words, "--rerun-failed=r.json"], "0 lanes"),
        ]:
            peak, summary = self.peak(*again)
            self.assertIn(phrase, summary)
            self.assertLess(peak, 1.1 * written)


class Nights(Stale):
    def night(self, *words):
        self.write("bin/sbatch", SBATCH)
        (self.folder / "bin/sbatch").chmod(0o755)
        env = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        command = [ROOT / "scripts/slurm.sh", "2", "night", SIM, *words]
        subprocess.run(command, cwd=self.folder, env=env, check=True, capture_output=True)
        return self.text("night/merge.log")

    def test_only_shards_that_still_hold_are_merged(self):
        words = self.per_seed()
        for _ in range(2):
            self.assertIn("4 pass", self.night(*words))
        self.assertIn("resumed: 2 of 2", self.text("night/shard-1.log"))
        self.write("p4.hex", "2")
        self.assertIn("3 pass, 1 fail", self.night(*words))
        (self.folder / "p4.hex").unlink()
        self.assertIn("missing: 1", self.night(*words))
        self.assertEqual(self.cases("night/junit.xml")[-1].result[0].type, "cut")
        self.write("tb.sv", "module tb; a syntax error endmodule")
        self.assertIn("nothing to merge", self.night(*words))
        self.assertFalse((self.folder / "night/junit.xml").exists())
