"""Clocks, resets, held inputs, defaults from import, set-up, and lists of tests."""

import json
import shutil

from support import DESIGNS, Case, backends, design, draw


class Clocks(Case):
    def test_two_clocks_must_be_named(self):
        self.refused([design("clocks"), "--cycles=1"], "fast, slow", "--clock")

    def test_periods_and_phases(self):
        # The twentieth rise of `fast` is at 48.75 ns.
        for slow, count in [("slow", 5), ("slow:7", 7), ("slow:7000ps:4ns", 6), ("slow:1us", 0)]:
            lanes = self.lanes(
                design("clocks"), "--clock=fast:2.5ns", f"--clock={slow}", "--cycles=20"
            )
            self.assertEqual(lanes[0]["outputs"], {"fasts": "14", "slows": f"{count:02x}"})

    def test_internal_clock_is_counted(self):
        for backend in backends():
            words = ["--clock=half", "--clock=fast", "--set=slow=0", f"--backend={backend}"]
            lane = self.lanes(design("clocks"), *words, "--cycles=5")[0]
            self.assertEqual((lane["cycles"], lane["outputs"]["fasts"]), (5, "09"))
        self.refused([design("clocks"), "--clock=fast", "--clock=clocks.half"], "only counted")

    def test_clock_is_found_by_its_use(self):
        done = self.taro(design("gated"), "--cycles=3")
        self.assertIn("clock found: tick", done.stderr)
        self.assertIn("random inputs: clear, open", done.stderr)
        self.assertIn("warning: clear looks like a reset", done.stderr)
        lane = self.lanes(design("gated"), "--cycles=9", "--reset=clear=1:2", "--set=open=1")[0]
        self.assertEqual(lane["outputs"], {"all": "07", "some": "09"})
        self.assertNotIn("warning", self.last.stderr)

    def test_design_without_a_clock_runs_out(self):
        for backend in backends():
            lane = self.lanes(design("timed"), f"--backend={backend}")[0]
            self.assertEqual((self.last.stdout, lane["status"]), ("3\n7\n", "limit"))


class Import(Case):
    def test_defaults_and_overrides(self):
        shutil.copy(DESIGNS / "adder.sv", self.folder)
        defaults = ["--reset", "rst=1:2", "--set=a=5", "--cycles=1_0", "--lanes=2"]
        self.taro("import", "adder.sv", "--top", "adder", *defaults, "-o", "d.json.gz")

        def sums(*words):
            return [int(lane["outputs"]["sum"], 16) for lane in self.lanes("d.json.gz", *words)]

        self.assertEqual(sums(), [40, 40])
        self.assertEqual(sums("--set=a=seed", "--lanes=3"), [8, 16, 24])
        self.assertEqual(sums("--set=rst=0", "--set=a=-1", "--cycles=3"), [2**32 - 3] * 2)
        self.assertEqual(self.lanes("adder.sv", "--top=adder", *defaults), self.lanes("d.json.gz"))

    def test_bad_default_writes_nothing(self):
        self.refused(["import", design("adder"), "--set=b=1", "-o", "d.json"], "'b'")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_info(self):
        done = self.taro("info", design("adder"), "--schedule", "--dot=g.dot", "--emit=out")
        self.assertIn("input: wide[70], random", done.stdout)
        self.assertIn("digraph", (self.folder / "g.dot").read_text())
        self.assertIn("__global__", (self.folder / "out/kernel.cu").read_text())
        self.assertIn("taro_evaluate", (self.folder / "out/kernel.c").read_text())


class Setup(Case):
    def test_each_lane_has_its_own(self):
        for backend in backends():
            words = ["--set=mode=seed", "--lanes=600", "+n=%s0", f"--backend={backend}"]
            lanes = self.lanes(design("setup"), *words, status=1)
            self.assertEqual(self.last.stdout, "mode 1 n 10\n")
            for lane in lanes:
                mode = lane["seed"] % 256
                ending = {2: ("pass", 0, "11"), 3: ("fail", 0, "11")}.get(mode, ("pass", 3, "44"))
                self.assertEqual((lane["status"], lane["cycles"], lane["outputs"]["word"]), ending)
                self.assertEqual(int(lane["outputs"]["n"], 16), 10 * lane["seed"])

    def test_shared_one_agrees(self):
        own = self.lanes(design("setup"), "--set=mode=seed", "--lanes=3", status=1)
        for mode in [1, 2, 3]:
            lanes = self.lanes(design("setup"), f"--set=mode={mode}", "--lanes=3", status=mode // 3)
            self.assertEqual({lane["signature"] for lane in lanes}, {own[mode - 1]["signature"]})

    def test_data_file_is_named(self):
        words = [design("setup"), "--set=mode=0"]
        self.assertIn("setup.hex: read from the copy in the design", self.taro(*words).stderr)
        (self.folder / "setup.hex").write_text("1 2 3 a5")
        self.assertEqual(self.lanes(*words)[0]["outputs"]["word"], "a5")
        self.assertIn("setup.hex: read from the working directory", self.last.stderr)

    def test_files_that_the_design_writes(self):
        def written(seed):
            return "".join(f"{draw(seed, 'a', 0, cycle) & 255}\n" for cycle in range(2000))

        self.taro(design("writer"), "--cycles=2000", "--vcd=w.vcd")
        self.assertEqual((self.folder / "data.txt").read_text(), written(1))
        self.taro(design("writer"), "--cycles=2000", "--lanes=3")
        self.assertEqual((self.folder / "taro-out/default-3/data.txt").read_text(), written(3))


class Tests(Case):
    def listed(self, *tests):
        self.write("list/one.hex", "0 0 0 a1")
        self.write("list/other/setup.hex", "0 0 0 b2")
        (self.folder / "list/t.json").write_text(json.dumps({"format": 1, "tests": tests}))
        return [design("setup"), "--set=mode=0", "--tests=list/t.json"]

    def test_each_has_its_files_and_arguments(self):
        words = self.listed(
            {"name": "file", "seeds": 2, "files": {"setup.hex": "one.hex"}},
            {"name": "../dir", "seeds": [9, 4], "dir": "other", "plusargs": ["+n=%s"]},
            {"name": "short", "cycles": 1, "allow_limit": True},
        )
        expected = [("file", 5, "a1", 3), ("file", 6, "a1", 3), ("../dir", 9, "b2", 9)]
        expected += [("../dir", 4, "b2", 4), ("short", 5, "22", 3)]
        for backend in backends():
            lanes = self.lanes(*words, "--seed=5", "+n=3", "--out=logs", f"--backend={backend}")
            got = [
                (lane["test"], lane["seed"], lane["outputs"]["word"], int(lane["outputs"]["n"], 16))
                for lane in lanes
            ]
            self.assertEqual(got, expected)
        self.assertEqual((self.folder / "logs/%2E.%2Fdir-9.log").read_text(), "mode 0 n 9\n")
        self.assertEqual(self.lanes(*words, "--test=*dir"), lanes[2:4])

    def test_limit_is_a_failure(self):
        words = self.listed({"name": "short", "cycles": 1})
        self.assertIn("FAIL test short", self.taro(*words, status=1).stderr)
        self.taro(*words, "--allow-limit")

    def test_bad_lists(self):
        self.refused(self.listed({"name": "a", "seedz": 1}), "test 'a'", "seedz")
        self.refused(self.listed({"name": "a"}, {"name": "a"}), "two tests are named 'a'")
        self.refused(self.listed({"name": "a", "files": {"x": "no.hex"}}), "test 'a'", "no.hex")
        self.refused(self.listed({"name": "a", "seeds": 0}), "test 'a'", "seeds")
        self.refused([*self.listed({"name": "a"}), "--test=b"], "no test matches")
