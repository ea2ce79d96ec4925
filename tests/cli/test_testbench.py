"""--testbench: stimulus and checking in C."""

import json
import sys

import vcd
from support import BUILD, M32, ROOT, SIM, Case, backends, bench, design, signature

SPECK = ROOT / "netlists/speck/design.json"


def summer_lane(seed, limit):
    """What benches/summer.c makes of talker.sv: the lane, and its text."""
    cycles = min(7 * seed + 1, limit)
    status = "limit" if 7 * seed >= limit else "fail" if seed % 2 else "pass"
    sums = [0]
    for cycle in range(cycles):
        sums.append(sums[-1] + seed + cycle & M32)
    text = "".join(f"{total:08x}\n" for total in sums[:-1])
    lane = {"test": "default", "seed": seed, "status": status, "cycles": cycles}
    lane["outputs"] = {"sum": f"{sums[-1]:08x}"}
    lane["signature"] = signature(sums[1:], text, status, cycles)
    if status == "fail":
        lane["message"] = f"odd, with {sums[-1]}"
    if status == "limit":  # beside lanes that pass
        lane["message"] = "it reached its limit of cycles without passing"
    return lane, text


class Testbench(Case):
    def summer(self, *words):
        return [design("talker"), "--testbench", bench("summer"), *words]

    def test_lane_ends_at_its_cycle_in_any_window(self):
        expected = [summer_lane(seed, 400) for seed in range(3, 73)]
        shapes = ["", "--window=1", "--window=13 --ring=3 --batch=9 --threads=4", "--window=400"]
        for backend in backends():
            for shape in shapes:
                with self.subTest(backend=backend, shape=shape):
                    words = ["--seed=3", "--lanes=70", "--cycles=400", f"--backend={backend}"]
                    lanes = self.lanes(*self.summer(*words, *shape.split()), status=1)
                    self.assertEqual(lanes, [lane for lane, _ in expected])
                    self.assertEqual(self.last.stdout, expected[0][1])

    def test_window_that_pauses_for_records(self):
        lanes = self.lanes(*self.summer("--seed=2000", "--lanes=2", "--window=30000"), status=1)
        self.assertEqual(lanes, [summer_lane(seed, 10**6)[0] for seed in [2000, 2001]])
        self.assertEqual(self.last.stdout, summer_lane(2000, 10**6)[1])

    def test_waves_end_with_the_lane(self):
        self.taro(*self.summer("--lanes=9", "--vcd=w.vcd", "--wave-seeds=6"), status=1)
        _, signals, times = vcd.read((self.folder / "w.vcd").read_text())
        self.assertEqual(times[-1], 425)
        self.assertEqual([signals["talker.a"].at(10 * c) for c in range(43)], list(range(6, 49)))

    def test_reactive(self):
        words = [design("talker"), "--testbench", bench("doubler"), "--lanes=70", "--cycles=20"]
        for backend in backends():
            sums = [lane["outputs"]["sum"] for lane in self.lanes(*words, f"--backend={backend}")]
            self.assertEqual(sums, [f"{seed * (2**20 - 1):08x}" for seed in range(1, 71)])
        self.refused([*words, "--window=2"], "reactive")

    def test_golden_model_finds_the_planted_bug(self):
        words = [SPECK, "--testbench", bench("bench"), "--lanes=1024"]
        self.assertEqual({lane["status"] for lane in self.lanes(*words)}, {"limit"})
        failed = [lane for lane in self.lanes(*words, "--set=bug=1", status=1) if "message" in lane]
        self.assertTrue(0 < len(failed) < 20)
        self.assertIn("cipher is", failed[0]["message"])
        for backend in backends():
            replay = ["--set=bug=1", "--lanes=1", f"--seed={failed[0]['seed']}"]
            lanes = self.lanes(*words, *replay, f"--backend={backend}", status=1)
            self.assertEqual(lanes, failed[:1])

    def test_bad_libraries(self):
        self.refused([design("talker"), "--testbench=absent.so"], "absent.so", "No such file")
        self.refused([design("talker"), "--testbench", bench("future")], "version 2", "version 1")
        self.refused([SPECK, "--testbench", bench("summer")], "no input named 'a'", "plain")
        self.refused([design("chatty"), "--testbench", bench("summer")], "32 bits", "has 16")
        self.refused(self.summer("--testbench-arg=what"), "it takes no such argument")
        self.refused(self.summer("--set=a=1"), "the testbench drives a")

    def test_a_failure_outside_the_window_is_not_lost(self):
        words = [design("talker"), "--testbench", bench("stray"), "--cycles=20", "--window=5"]
        self.assertIn("outside its window", self.taro(*words, status=2).stderr)

    def test_slow_checker_bounds_the_run_and_not_its_memory(self):
        words = [design("adder"), "--set=rst=0", "--testbench", bench("summer"), "--lanes=1000"]
        words += ["--testbench-arg=slow", "--window=10", "--batch=500", "--backend=cpu"]
        report = self.report(*words, "--cycles=500", "--verbose")
        self.assertEqual(report["schedule"]["bound"], "checking")
        self.assertIn("bound by checking", self.last.stderr)
        short = self.peak_kibibytes(*words, "--cycles=500")
        # Peaks vary by 1 MiB between runs. The outputs of the further cycles come to 17 MiB.
        self.assertLess(self.peak_kibibytes(*words, "--cycles=5000"), short + 2048)

    def test_timeline(self):
        words = ["--lanes=64", "--batch=16", "--threads=2", "--window=20", "--timeline=t.json"]
        self.taro(*self.summer(*words), status=1)
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        process = {e["args"]["name"]: e["pid"] for e in events if e["name"] == "process_name"}
        spans = [e for e in events if e["ph"] == "X"]
        work = [e for e in spans if e["pid"] == process["workers"]]
        path = sorted((e["ts"], e["dur"]) for e in spans if e["pid"] == process["critical path"])
        self.assertLessEqual({"stimulus", "checking", "set-up"}, {e["name"] for e in work})
        self.assertEqual(sum(path[-1]), max(e["ts"] + e["dur"] for e in work))
        for before, after in zip(path, path[1:], strict=False):
            self.assertLessEqual(sum(before), after[0] + 0.01)

    def test_overlap_benchmark_runs(self):
        words = ["--sim", SIM, "--design", design("mixer"), "--backend=cpu", "--lanes=256"]
        words += ["--testbench", BUILD / "bench/overlap/overlap.so", "--batch=64", "--workers=1,2"]
        script = ROOT / "bench/overlap/run.py"
        self.assertIn("| heavy | 2 |", self.tool(sys.executable, script, *words))
