"""compare and bench, with the user's own harness."""

import json

from support import ROOT, Case

HARNESSES = ROOT / "tests/cli/harnesses"


def sources(name):
    return ["--cc", "--exe", HARNESSES / f"{name}.sv", HARNESSES / f"{name}.cpp", "--top", name]


class Harness(Case):
    rich = ("rich.json", "--host-code=rich.so")

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.taro("import", *sources("rich"), "-o", "rich.json")

    def differs(self, *words):
        return self.taro("compare", *self.rich, *words, status=1).stderr

    def test_all_that_a_harness_does_agrees(self):
        endings = ["exit", "fatal", "throw", "overflow", "endless", "spin"]
        modes = ["ports", "shake", "signals", "vcd", "fst", "finish", "words", "write"]
        tests = [{"name": mode, "args": [mode, "%s"], "seeds": 6} for mode in modes]
        tests += [{"name": how, "args": ["end", "%s", how], "seeds": 3} for how in endings]
        tests += [
            {"name": "text", "args": ["shake", "%s"], "pass_text": "count is now"},
            {"name": "update", "args": ["update", "tests.json"]},
            {"name": "failing", "args": ["shake", "%s"], "fail_text": "count is now"},
            {"name": "read", "args": ["read", "given"], "files": {"given": "tests.json"}},
        ]
        (self.folder / "tests.json").write_text(json.dumps({"format": 1, "tests": tests}))
        before = set(self.folder.iterdir())
        words = ["--tests=tests.json", "--cycles=500", "--time-limit=1"]
        report = self.assert_agrees(*self.rich, *words)
        self.assertRegex(report, r"compared 70 of 70 lanes.* 1 limit, 63 pass, 6 fail")
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_what_it_sees_between_evals(self):
        modes = ["memories", "exports", "together", "output", "final", "finish", "resets"]
        tests = [{"name": mode, "args": [mode]} for mode in modes]
        tests.append({"name": "early", "args": ["final"], "plusargs": ["+early"]})
        (self.folder / "corners.json").write_text(json.dumps({"format": 1, "tests": tests}))
        self.assertIn(
            "7 pass, 1 fail", self.assert_agrees(*sources("corners"), "--tests=corners.json")
        )

    def test_an_ending_of_ours_alone_is_a_difference(self):
        for how in "spin", "throw", "quit":
            report = self.differs("--time-limit=1", "--fail=count=0", "--", "ours", "3", how)
            self.assertIn("signal     verdict", report)

    def test_large_domains(self):
        report = self.assert_agrees(*sources("domains"), "--lanes=40", "--clock=clk", "--arg=%s")
        self.assertRegex(report, r"compared 40 of 40 lanes.* pass, \d+ fail")

    def test_delays(self):
        self.assertIn("each of 14 evals", self.assert_agrees(*sources("timed")))

    def test_a_port_that_differs_is_found_with_its_eval(self):
        report = self.differs("--lanes=5", "--sample=2", "--", "differ")
        self.assertIn("in 2 of 2 lanes", report)
        self.assertRegex(
            report, r"eval +5002\n +time +25000\n +signal +quad .an input.*\n +taro-sim +41'h0"
        )

    def test_an_exit_status_that_differs(self):
        report = self.differs("--", "status")
        self.assertRegex(report, r"taro-sim +exit status 4 .*\n +Verilator +exit status 3 ")

    def test_text_that_differs_unless_it_is_ignored(self):
        self.assertRegex(self.differs("--", "pid"), r'printed text\n +taro-sim +"process ')
        self.assert_agrees(*self.rich, "--ignore=^process [0-9]+$", "--", "pid")

    def test_what_cannot_be_compared_is_refused(self):
        for word, phrase in [
            ("--signals=all", "no --signals"),
            ("--init=random", "no --init"),
            ("--ignore=(", "expected a regular expression"),
        ]:
            self.assertIn(phrase, self.taro("compare", *self.rich, word, status=2).stderr)

    def test_bench_times_a_saved_model_to_its_end_or_its_limit(self):
        self.taro("bench", *self.rich, "--save-model=rich.model")
        words = ["--model=rich.model", "--lanes=8", "--repeat=1", "--seconds=0.05", "--cycles=300"]
        for mode, cycles in (["cover", "100"], 100), (["end", "3", "endless"], 300):
            more = ["--results=bench.json", "--", *mode]
            self.taro("bench", *self.rich, *words, *more, env=self.bare_machine())
            bench = self.read_json("bench.json")
            self.assertEqual((bench["whole"], bench["rows"][0]["lane_cycles"]), (True, 8 * cycles))
            theirs = bench["verilator"]
            self.assertEqual(theirs["lane_cycles"], theirs["lanes"] * cycles)
            self.assertGreater(theirs["all_processes"], 0)
