"""Lanes that outgrow their pools of pages. The interpreter, which has no pools, is the model."""

import json
import shutil

from support import DESIGNS, Case, backends, bench, design

HUNGRY = [DESIGNS / "hungry.sv", "--top=hungry", "--cover=line", "--clock=clk"]
SEEDED = [*HUNGRY, "--set=seed=seed", "--replays=0"]
SMALL = "--page-pool=8"
# Room for one hungry lane at a time, so that the others have to run again.
CROWDED = "--page-limit=256"


def engines():
    return [
        [f"--backend={backend}", f"--form={form}"]
        for backend in backends()[1:]
        for form in ("word", "sliced")
    ]


class PageGrowth(Case):
    def everything(self, *words, status=1):
        """All that a run prints and writes."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        lanes = self.lanes(*words, "--out=out", "--coverage=out/c.dat", status=status)
        files = {p: p.read_bytes() for p in (self.folder / "out").rglob("*") if p.is_file()}
        return lanes, self.last.stdout, files

    def assert_same(self, found, want):
        self.assertEqual(found[0], want[0])
        self.assertTrue(found[1] == want[1], "the printed text differs")
        self.assertEqual(found[2].keys(), want[2].keys())
        self.assertEqual([path for path in want[2] if found[2][path] != want[2][path]], [])

    def test_a_few_hungry_lanes_among_many(self):
        for engine in engines():
            with self.subTest(engine):
                lanes = self.lanes(design("bursts"), "--lanes=1000", *engine)
                self.assertEqual([lane["status"] for lane in lanes], ["pass"] * 1000)
                self.assertGreater(sum(lane["cycles"] >= 24000 for lane in lanes), 5)

    def test_nothing_is_lost_or_repeated(self):
        words = [*SEEDED, "--lanes=70"]
        want = self.everything(*words, "--backend=interp")
        self.assertEqual(len(want[1].splitlines()), 201)
        for engine in engines():
            for more in [], ["--batch=32", "--window=7"], ["--partition-size=50"], [CROWDED]:
                with self.subTest([*engine, *more]):
                    self.assert_same(self.everything(*words, *engine, SMALL, *more), want)

    def test_the_first_lane_prints_once_though_it_runs_again(self):
        """Four lanes ask for room together, and the first is among those that are crowded out."""
        tests = [{"name": "a", "seeds": [1]}, {"name": "b", "seeds": [5, 13, 17]}]
        (self.folder / "t.json").write_text(json.dumps({"format": 1, "tests": tests}))
        words = [*SEEDED, "--tests=t.json", "--wave-seeds=1", "--vcd=out/w.vcd"]
        want = self.everything(*words, "--backend=interp", status=0)
        for engine in engines():
            with self.subTest(engine):
                found = self.everything(*words, *engine, SMALL, CROWDED, "--threads=1", status=0)
                self.assert_same(found, want)

    def test_one_lane_alone_and_the_waves_of_its_failure(self):
        words = [*HUNGRY, "--set=seed=9", "+pages=20000", "--replays=1", SMALL, "--backend=cpu"]
        (lane,) = self.lanes(*words, "--out=out", status=1)
        self.assertEqual((lane["cycles"], lane["message"][-12:]), (20001, "seed 9 fails"))
        self.assertNotIn("not written", self.last.stderr)
        self.assertIn("$enddefinitions", (self.folder / "out/default-1.vcd").read_text())

    def test_shards_and_a_summary_alone(self):
        words = [*SEEDED, "--lanes=40", SMALL, CROWDED]
        want = self.lanes(*words, "--backend=interp", status=1)
        for engine in engines():
            with self.subTest(engine):
                self.assertIn("39 pass, 1 fail", self.taro(*words, *engine, status=1).stderr)
                for i in 0, 1:
                    shard = [f"--shard={i}/2", f"--results={i}.json"]
                    self.taro(*words, *engine, *shard, status=1 - i)
                self.assertEqual(self.lanes("merge", "0.json", "1.json", status=1), want)

    def test_recordings(self):
        self.taro(*SEEDED, "--backend=interp", "--vcd=r.vcd")
        words = [*HUNGRY, "--stimulus=r.vcd", "--stimulus-check", "--lanes=6"]
        want = self.everything(*words, "--backend=interp", status=0)
        for engine in engines():
            for more in [], [CROWDED]:
                with self.subTest([*engine, *more]):
                    found = self.everything(*words, *engine, SMALL, *more, status=0)
                    self.assert_same(found, want)

    def test_a_testbench_sees_each_cycle_once(self):
        words = [*HUNGRY, f"--testbench={bench('seeder')}", "--lanes=8", "--cycles=1000"]
        want = self.everything(*words, "--backend=interp", status=0)
        self.assertEqual([lane["cycles"] for lane in want[0]], [201, 7, 7, 7] * 2)
        for engine in engines():
            with self.subTest(engine):
                self.assert_same(self.everything(*words, *engine, SMALL, status=0), want)
                report = self.report(*words, *engine, SMALL, CROWDED, "--batch=8", status=3)
                self.assertRegex(self.last.stderr, "seed [15] outgrew .* run fewer lanes at once")
                self.assertEqual(len(report["lanes"]), 7)
                self.assertEqual([lane for lane in report["lanes"] if lane not in want[0]], [])

    def test_the_limit_costs_no_other_verdict_and_the_run_resumes(self):
        words = [*SEEDED, "--lanes=20", "--cycles=1000", "+greedy=6"]
        want = self.everything(*words, "--backend=interp")
        for engine in engines():
            with self.subTest(engine):
                lanes, _, _ = self.everything(*words, *engine, SMALL, CROWDED, status=3)
                self.assertEqual(lanes, [lane for lane in want[0] if lane["seed"] != 6])
                said = "hungry.sv:8: seed 6 outgrew 256 KiB of pages in a write to hungry.space"
                self.assertIn(said, self.last.stderr)
                self.assertIn("18 pass, 1 fail", self.last.stderr)
                outputs = ["--out=out", "--coverage=out/c.dat"]
                lanes = self.lanes(*words, *engine, SMALL, *outputs, "--resume", status=1)
                self.assertIn("resumed: 19 of 20", self.last.stderr)
                files = {path: path.read_bytes() for path in want[2]}
                self.assert_same((lanes, want[1], files), want)

    def test_compare(self):
        words = ["compare", design("sparse"), "--set=seed=seed", "--lanes=3", SMALL]
        for engine in engines():
            with self.subTest(engine):
                self.assertIn("IDENTICAL", self.taro(*words, *engine, "--page-limit=128").stderr)
                self.refused([*words, *engine, "--page-limit=64"], "seed 1 outgrew", status=3)
