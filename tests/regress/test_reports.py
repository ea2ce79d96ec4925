"""Reports, causes of failure, shards, and results that never depend on the company a lane keeps."""

import json
import os
import pty
import re
import shlex
import subprocess

import junitparser
from machine import ERROR, FATAL, FINISH, LINGER, STORES, WAIT, MachineCase, say
from support import SIM, backends

INTERP = "--backend=interp"


def commands(summary, label):
    return [shlex.split(line)[1:] for line in re.findall(rf"^  {label} +(.*)$", summary, re.M)]


class Company(MachineCase):
    def test_alone_in_any_batch_and_in_any_shard(self):
        words = [*self.mixed(40), "--replays=0"]
        lanes = self.lanes(*words, INTERP, "--batch=1", "--out=alone", status=1)
        logs = self.logs("alone")
        self.assertEqual({lane["status"] for lane in lanes}, {"pass", "fail", "limit"})
        self.assertEqual((len(logs), logs["text-3.log"]), (len(lanes), b"ok\n"))
        shapes = [["--batch=7", "--window=3"], ["--threads=3"], ["--form=sliced"]]
        for backend in backends()[1:]:
            for number, shape in enumerate(shapes):
                out = f"{backend}{number}"
                together = [*words, f"--backend={backend}", *shape, f"--out={out}"]
                self.assertEqual(self.lanes(*together, status=1), lanes)
                self.assertEqual(self.logs(out), logs)
        for shard in range(7):
            part = [f"--shard={shard}/7", f"--results={shard}.json", "--out=shards", INTERP]
            subprocess.run([SIM, *words, *part], cwd=self.folder, capture_output=True)
        files = [f"{shard}.json" for shard in reversed(range(7))]
        self.assertEqual(self.lanes("merge", *files, status=1), lanes)
        self.assertEqual(self.logs("shards"), logs)
        sizes = {len(json.loads(self.text(name))["lanes"]) for name in files}
        self.assertEqual(max(sizes) - min(sizes), 1)
        for lane in lanes[::11]:
            one = [*words, INTERP, f"--test={lane['test']}", f"--seed={lane['seed']}", "--lanes=1"]
            self.assertEqual(self.lanes(*one, status=int("message" in lane)), [lane])

    def test_ended_lanes_give_up_their_places(self):
        """Without that, each batch of 16 would last as long as its one long lane."""
        words = self.listed(
            *(
                {"name": f"{kind}{i}", "seeds": seeds, "program": [WAIT | cycles, FINISH]}
                for i in range(8)
                for kind, seeds, cycles in [("long", 1, 1000), ("short", 15, 0)]
            )
        )
        self.taro(*words, INTERP, "--batch=16", "--threads=1", "--window=50", "--timeline=t.json")
        events = json.loads(self.text("t.json"))["traceEvents"]
        windows = {event["ts"] for event in events if event.get("name") == "kernel"}
        self.assertIn(len(windows), range(20, 40))


class Merging(MachineCase):
    def shard(self, name, shard, *words):
        self.taro(STORES, INTERP, "--lanes=2", f"--shard={shard}", f"--results={name}", *words)
        return name

    def test_what_is_refused(self):
        first = self.shard("a.json", "0/3")
        self.refused(["merge", first, first], "overlaps")
        self.refused(["merge", first, self.shard("b.json", "1/2")], "overlaps", "1/2")
        self.refused(["merge", first, self.shard("b.json", "1/3", "--seed=2")], "another run")
        self.taro(*self.listed({"name": "a", "program": [FINISH]}), INTERP, "--results=b.json")
        self.refused(["merge", first, "b.json"], "another design")
        self.refused(["merge", first, "tests.json"], "tests.json", "lanes")
        self.refused(["merge", first, "--coverage=c.dat"], "without --coverage")
        self.refused([STORES, "--shard=3/3"], "I/N")

    def test_missing_shards_are_named(self):
        parts = [self.shard(f"{shard}.json", f"{shard}/5") for shard in range(5)]
        self.assertFalse(self.report("merge", parts[0], parts[2], parts[3], status=2)["complete"])
        self.assertIn("missing: 1, 4", self.last.stderr)
        merged = self.report("merge", *parts)
        self.assertTrue(merged["complete"])
        self.assertEqual([lane["seed"] for lane in merged["lanes"]], [1, 2])


class Failures(MachineCase):
    def test_grouped_by_cause_and_replayed(self):
        program = [WAIT | 40, LINGER | 7, FATAL | 3, ERROR | 1, FINISH]
        words = [*self.listed({"name": "t", "seeds": 60, "program": program}), INTERP]
        report = self.report(*words, "--replay-cycles=10", "--wave-scope=clk", status=1)
        summary = self.last.stderr
        self.assertEqual(len(report["causes"]), 2)
        for cause, kind, replay in zip(
            report["causes"], ["%Error", "%Fatal"], commands(summary, "replay"), strict=True
        ):
            group = [lane for lane in report["lanes"] if kind in lane.get("message", "")]
            first = min(group, key=lambda lane: lane["cycles"])
            self.assertEqual((cause["count"], cause["seed"]), (len(group), first["seed"]))
            self.assertEqual(self.lanes(*replay, INTERP, status=1), [first])
            waves = self.text(f"taro-out/t-{first['seed']}.vcd")
            self.assertEqual(waves.count("$var"), 1)
            times = re.findall(r"^#(\d+)$", waves, re.M)
            ticks = [10 * (first["cycles"] - 10), 10 * first["cycles"] - 5]
            self.assertEqual([int(times[0]), int(times[-1])], ticks)
        self.refused([*words, "--wave-scope=nothing"], "no scope or signal matches")

    def test_a_rare_bug_among_100000_seeds(self):
        summary = self.taro(STORES, "--lanes=100000", status=1).stderr
        self.assertIn("99991 pass, 9 fail", summary)
        self.assertIn("FAIL seed 99183, after 22 cycles", summary)
        for backend in backends():
            done = self.taro(*commands(summary, "replay")[0], f"--backend={backend}", status=1)
            self.assertIn("FAIL seed 99183, after 22 cycles", done.stderr)
        verilator = self.taro(*commands(summary, "Verilator")[0]).stderr
        self.assertRegex(verilator, "22 cycles, 1 fail\nIDENTICAL")

    def test_verilator_follows_each_kind_of_test(self):
        words = [*self.mixed(6), INTERP, "--init=random"]
        for name in ["finish", "fatal", "limit", "flag", "text"]:
            self.assertIn("IDENTICAL", self.taro("compare", *words, f"--test={name}").stderr)
        failing = ["--test=finish", "--fail-text=hi", "--pass=machine.sum=1"]
        self.assertIn("6 fail", self.taro("compare", *words, *failing).stderr)
        self.refused(["compare", *words], "--test")

    def test_only_what_failed_is_rerun(self):
        words = [*self.mixed(20), INTERP, "--replays=0"]
        failed = [lane for lane in self.lanes(*words, status=1) if "message" in lane]
        (self.folder / "results.json").rename(self.folder / "first.json")
        self.assertEqual(self.lanes(*words, "--rerun-failed=first.json", status=1), failed)
        self.taro(*words, "--test=finish", "--results=good.json")
        self.assertEqual(self.lanes(*words, "--rerun-failed=good.json"), [])
        self.refused([STORES, "--rerun-failed=good.json", "--only=good.json"], "give one")

    def test_max_failures(self):
        words = self.listed({"name": "t", "seeds": 500, "program": [LINGER | 7, FATAL]})
        words += [INTERP, "--batch=4", "--window=2", "--threads=1", "--replays=0"]
        report = self.report(*words, "--max-failures=10", status=1)
        self.assertIn(len(report["lanes"]), range(10, 14))
        self.assertEqual((report["complete"], report["planned"]), (False, 500))
        self.assertEqual(len(self.lanes(*words, "--resume", status=1)), 500)


class Text(MachineCase):
    def test_junit_takes_any_bytes(self):
        junk = [bytes(range(start, start + 16)) for start in range(0, 256, 16)]
        junk += [b"]]>&amp;<a b=\"'", "\ufffe\uffff é€😀".encode(), b"\xed\xa0\x80\xf4\x90\xc0"]
        tests = [
            {"name": f'<{i}> & \x01"', "program": [*say(b"!" + text), FINISH], "fail_text": "!"}
            for i, text in enumerate(junk)
        ]
        words = [*self.listed(*tests, {"name": "ok", "program": [FINISH]}), INTERP, "--replays=0"]
        self.taro(*words, "--junit=whole.xml", status=1)
        for shard in range(2):
            self.taro(*words, f"--shard={shard}/2", f"--results={shard}.json", status=1)
        self.taro("merge", "0.json", "1.json", "--junit=merged.xml", status=1)
        for name in ["whole.xml", "merged.xml"]:
            (suite,) = junitparser.JUnitXml.fromfile(str(self.folder / name))
            cases = list(suite)
            self.assertEqual((suite.tests, suite.failures), (len(junk) + 1, len(junk)))
            self.assertEqual([bool(case.result) for case in cases], [True] * len(junk) + [False])
            self.assertEqual(cases[0].name, '<0> & \\x01" seed 1')
            self.assertIn("!\\x00\\x01", cases[0].system_out)
            self.assertIn(junk[16].decode(), cases[16].result[0].message)
            self.assertIn("é€😀", cases[17].system_out)

    def test_names_stay_names(self):
        names = [
            "../../up",
            "/abs",
            "..",
            "a b;touch hit",
            "$(touch hit)",
            "it's *",
            "-x",
            "é" * 300,
        ]
        names += ["é" * 301, "new\nline\x1b[2J"]
        tests = [
            {"name": name, "program": say(b"%c\n" % (ord("g") + i)), "fail_text": "."}
            for i, name in enumerate(names)
        ]
        words = self.listed(*tests)
        before = set(self.folder.rglob("*"))
        summary = self.taro(*words, INTERP, "--out=deep/out", status=1).stderr
        made = {path for path in set(self.folder.rglob("*")) - before if path.is_file()}
        self.assertEqual({path.parent for path in made}, {self.folder / "deep/out"})
        self.assertEqual(len(made), 2 * len(names))
        self.assertNotIn("\x1b", summary)
        lines = re.findall(r"^  replay +(.*)$", summary, re.M)
        for name, line in zip(names, lines, strict=True):
            line = f"{line} {INTERP} --results=r.json".encode("latin-1")
            subprocess.run([b"bash", b"-c", line], cwd=self.folder, capture_output=True)
            self.assertEqual(
                [lane["test"] for lane in json.loads(self.text("r.json"))["lanes"]], [name]
            )
        self.assertFalse((self.folder / "hit").exists())

    def test_progress(self):
        words = [SIM, STORES, INTERP, "--lanes=100000", "--threads=1", "--replays=0"]
        for (ours, theirs), shape in [
            (os.pipe(), rb"progress: \d+/100000 lanes, \d+ failed, \d+ s, [\d:]+ left\n"),
            (pty.openpty(), rb"\r\[[#-]{20}\] \d+/100000 lanes, \d+ failed, \d+ s, [\d:]+ left"),
        ]:
            with subprocess.Popen(words, cwd=self.folder, stderr=theirs) as child:
                os.close(theirs)
                seen = b""
                while not re.search(shape, seen) and (more := os.read(ours, 4096)):
                    seen += more
                child.kill()
            os.close(ours)
            self.assertRegex(seen, shape)
