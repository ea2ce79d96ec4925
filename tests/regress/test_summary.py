"""What a run and a merge print."""

import re

from sources import SourceCase

BENCH = """initial begin
  for (int i = 1; i <= 9; i++) #1 $display("line %0d", i);
  if ($test$plusargs("random")) $display("%0d", $urandom);
  if ($test$plusargs("fail")) $fatal(1, "wrong");
  $finish;
end"""
TABLE = """3 tests: 2 ok, 1 failed
  FAILED  broken  0 pass, 1 fail, 0 limit
  ok      varied  4 pass, 0 fail, 0 limit
  ok      fixed   3 pass, 0 fail, 0 limit
8 lanes: 7 pass, 1 fail, 0 limit
"""
LAST_LINES = "\n  last lines | line 5\n" + "".join(f"{'':13}| line {i}\n" for i in range(6, 10))


class Summary(SourceCase):
    def three_tests(self):
        tests = self.with_tests(
            {"name": "varied", "seeds": 4, "plusargs": ["+random"]},
            {"name": "broken", "plusargs": ["+fail"]},
            {"name": "fixed", "seeds": 3},
        )
        return [*self.source(BENCH), tests]

    def test_of_a_run_and_of_its_shards(self):
        words = self.three_tests()
        for shard in range(2):
            self.taro(*words, f"--shard={shard}/2", f"--results={shard}.json", status=1 - shard)
        for command in [words, ["merge", "0.json", "1.json"]]:
            summary = self.taro(*command, "--junit=j.xml", status=1).stderr
            self.assertIn(TABLE, summary)
            self.assertIn(LAST_LINES, summary)
            self.assertEqual(
                re.findall(r"all \d+ seeds.* gave", summary), ["all 3 seeds of test fixed gave"]
            )
            classes = [case.classname for case in self.cases("j.xml")]
            self.assertEqual(classes, ["tb.varied"] * 4 + ["tb.broken"] + ["tb.fixed"] * 3)

    def test_without_a_list_or_a_report(self):
        words = [*self.source(BENCH), "--lanes=50", "--batch=7"]
        self.assertIn("warning: all 50 seeds gave one signature", self.taro(*words).stderr)
        self.assertNotIn("signature", self.taro(*words, "+random").stderr)
        self.assertIn(LAST_LINES, self.taro(*words, "+fail", status=1).stderr)

    def test_of_many_tests(self):
        tests = [{"name": f"t{i}", "plusargs": ["+fail"] * (i == 49)} for i in range(50)]
        words = [*self.source(BENCH), self.with_tests(*tests)]
        summary = self.taro(*words, status=1).stderr
        self.assertIn("49 ok, 1 failed\n  FAILED  t49 ", summary)
        self.assertIn("and 10 more without a failure", summary)
        self.assertEqual(self.taro(*words, "--verbose", status=1).stderr.count("\n  ok  "), 49)

    def test_quiet(self):
        words = [*self.source(BENCH), "--quiet"]
        done = self.taro(*words, "--results=r.json")
        self.assertEqual((done.stdout.count("line"), done.stderr), (9, ""))
        self.assertEqual(self.taro("merge", "r.json", "--quiet").stderr, "")
        summary = self.taro(*words, "+fail", status=1).stderr
        self.assertRegex(summary, "^1 lane: 0 pass, 1 fail, 0 limit\nFAIL seed 1")

    def test_verbose(self):
        words = [*self.source(BENCH), "--backend=cpu"]
        for more, expected in [([], []), (["--verbose"], ["form", "schedule"])]:
            summary = self.taro(*words, *more).stderr
            self.assertEqual(re.findall("^(form|schedule): ", summary, re.M), expected)
