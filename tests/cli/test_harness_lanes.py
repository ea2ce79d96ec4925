"""Harnesses as a regression: arguments, how each lane ends, and many lanes at once."""

import json
import re
from xml.etree import ElementTree

from harness_support import harness, rich
from support import Case, backends


class Arguments(Case):
    def test_arguments_come_before_plusargs(self):
        done = self.taro(
            *rich(), "+p=%s", "--seed=8", "--arg=words", "--", "a b", "", "-%s%%", "+q"
        )
        lines = ["taro-sim", "words", "a b", "", "-8%", "+p=8", "+q", "final count 5"]
        self.assertEqual(done.stdout.splitlines(), lines)

    def test_a_list_of_tests(self):
        tests = [{"name": "a", "args": ["%s", "exit"], "seeds": 3}, {"name": "b", "args": ["1"]}]
        self.write("tests.json", json.dumps({"format": 1, "tests": tests}))
        lanes = self.lanes(*rich(), "--tests=tests.json", "--junit=j.xml", "--arg=end", status=1)
        self.assertEqual([lane["status"] for lane in lanes], ["pass", "pass", "fail", "pass"])
        (failure,) = ElementTree.parse(self.folder / "j.xml").findall(".//failure")
        self.assertIn("exit(7)", failure.get("message"))

    def test_programs(self):
        for name in "one", "two":
            self.write(f"isa/{name}.bin", f"text of {name}")
        for words in ["--", "read"], ["--", "read", "%p", "last"]:
            self.taro(*rich(), "--programs=isa/*.bin", "--out=out", *words)
            for name in "one", "two":
                self.assertEqual(self.text(f"out/{name}-1.log"), f"text of {name}\nfinal count 5\n")

    def test_a_program_that_is_never_read_fails_its_lane(self):
        self.write("isa/one.bin", "text")
        (lane,) = self.lanes(*rich(), "--programs=--elf=isa/*.bin", "--arg=words", status=1)
        self.assertIn("never read", lane["message"])
        self.assertIn("--elf=isa/one.bin", self.last.stdout)

    def test_each_lane_has_its_own_files(self):
        self.taro(*rich(), "--lanes=3", "--out=out", "--", "write", "%s")
        for seed in 1, 2, 3:
            self.assertEqual(self.text(f"out/default-{seed}/own.txt"), str(seed))
            self.assertEqual(self.text(f"out/default-{seed}.log"), f"{seed}\nfinal count 5\n")

    def test_getopt_is_that_of_the_c_library(self):
        for words in [
            ["x", "-ab1", "-b", "2", "-c", "-c3", "y", "--long=4", "--lo", "5", "--", "-a"],
            ["--maybe", "--maybe=6", "--mu", "--m", "-z", "--none", "--mute=1", "-", "-b"],
        ]:
            own, real = (self.taro(*rich(f), "--", "options", *words).stdout for f in (False, True))
            self.assertEqual(own, re.sub("; possibilities.*", "", real))
            self.assertIn("rest options\n", own)


class Endings(Case):
    def check(self, how, phrase, *words, forks=False):
        words = [*rich(forks), "--lanes=4", "--replays=0", *words, "--arg=end", "--arg=%s"]
        lanes = self.lanes(*words, f"--arg={how}", status=1)
        self.assertEqual([lane["status"] for lane in lanes], ["pass", "pass", "fail", "pass"])
        self.assertIn(phrase, lanes[2]["message"])

    def test_each_fails_its_own_lane(self):
        for backend in backends():
            for how, phrase in [
                ("exit", "in the harness: exit(7)"),
                ("fatal", "as asked"),
                ("throw", "uncaught: std::runtime_error: no luck"),
                ("overflow", "overflowed its stack"),
                ("second", "not supported: a second model"),
                ("drive", "assigns rich->next, which the design's logic drives"),
            ]:
                with self.subTest(how, backend=backend):
                    self.check(how, phrase, "--backend", backend)

    def test_the_time_limit(self):
        for how, forks in ("spin", False), ("spin_in_libc", False), ("idle", False), ("spin", True):
            with self.subTest(how, forks=forks):
                self.check(how, "computed for 1 s without an eval", "--time-limit=1", forks=forks)

    def test_cycles_stop_a_harness_that_never_ends(self):
        words = ["--lanes=3", "--cycles=50", "--arg=end", "--arg=%s", "--arg=endless"]
        for forks in False, True:
            lanes = self.lanes(*rich(forks), *words, status=1)
            self.assertEqual([lane["cycles"] for lane in lanes], [2, 2, 50])
            self.assertIsNotNone(lanes[2]["message"])
        self.check("idle", "times without a cycle", "--cycles=50", "--time-limit=100")

    def test_conditions(self):
        words = [*rich(), "--lanes=2", "--arg=ports", "--arg=%s"]
        lanes = self.lanes(*words, "--fail-text=^22 ticks", status=1)
        self.assertEqual([lane["status"] for lane in lanes], ["pass", "fail"])
        lanes = self.lanes(*words, "--pass-text=^22 ticks", status=1)
        self.assertEqual([lane["status"] for lane in lanes], ["fail", "pass"])
        lanes = self.lanes(*words, "--fail=count=10", status=1)
        self.assertEqual([(lane["status"], lane["cycles"]) for lane in lanes], [("fail", 5)] * 2)


class Regression(Case):
    def test_coverage_is_summed(self):
        self.taro(*rich(), "--lanes=10", "--coverage=c.dat", "--", "cover", "%s")
        self.assertRegex(self.text("c.dat"), r"rich\.sv.*' 55\n")

    def test_shards_and_resuming(self):
        words = [*rich(), "--lanes=10", "--arg=shake", "--arg=%s"]
        whole = self.lanes(*words)
        for shard in 0, 1:
            self.taro(*words, f"--shard={shard}/2", f"--results={shard}.json")
        self.assertEqual(self.lanes("merge", "0.json", "1.json"), whole)
        self.lanes(*words)
        self.assertEqual(self.lanes(*words, "--resume"), whole)
        self.assertIn("resumed: 10 of 10", self.last.stderr)
        self.lanes(*words, "--arg=more", "--resume")
        self.assertNotIn("resumed", self.last.stderr)

    def test_16384_at_once_take_under_64_kib_each(self):
        words = [*harness("timed"), "+seed=%s", "--backend=cpu", "--threads=1"]
        few, many = (
            self.peak_kibibytes(*words, f"--lanes={n}", f"--batch={n}") for n in (1024, 16384)
        )
        self.assertLess((many - few) / (16384 - 1024), 64)

    def test_lanes_that_have_overflowed_keep_no_stack(self):
        self.write("top.sv", "module top(input clk); endmodule")
        self.write(
            "main.cpp",
            """#include "Vtop.h"
            int dive(int n) { volatile char b[1000]; b[0] = n; return dive(n + 1) + b[0]; }
            int main(int, char **argv) {
              Vtop top; top.eval(); return atoi(argv[1]) <= 64 ? dive(0) : 0;
            }""",
        )
        self.taro("import", "top.sv", "main.cpp", "--cc", "--exe", "-o", "top.json")
        words = ["top.json", "--host-code=top.so", "--backend=interp", "--threads=1", "--replays=0"]
        few, many = (
            self.peak_kibibytes(*words, "--arg=%s", "--lanes=1024", f"--batch={n}", status=1)
            for n in (4, 68)
        )
        self.assertLess((many - few) / 64, 256)
