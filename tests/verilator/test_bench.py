"""taro-sim bench: what it reports, never how fast anything is."""

import json
from pathlib import Path

from support import ROOT, Case

LFSR = ROOT / "netlists" / "lfsr" / "design.json"
QUICK = ["--backend", "cpu", "--cycles", 500, "--repeat", 1, "--seconds", 0.05]


class Bench(Case):
    def bench(self, *words, **options):
        done = self.taro("bench", LFSR, *QUICK, "--results", "bench.json", *words, **options)
        return done.stdout, self.read_json("bench.json")

    def test_the_ratios_are_of_the_largest_count(self):
        table, report = self.bench("--lanes", "3,50,200", "--threads", 2)
        self.assertEqual([row["lane_cycles"] for row in report["rows"]], [1500, 25000, 100000])
        last, verilator = report["rows"][-1], report["verilator"]
        rate = last["lane_cycles_per_second"]
        self.assertAlmostEqual(rate * last["seconds"], 100000, delta=0.01)
        self.assertAlmostEqual(report["ratio_per_core"], rate / 2 / verilator["one_process"])
        self.assertAlmostEqual(report["ratio_all_cores"], rate / verilator["all_processes"])
        self.assertIn("-O3 --x-assign 0 --x-initial 0 --no-assert; g++ -O3", verilator["flags"])
        for figure in (last["peak_bytes"], verilator["peak_bytes"], verilator["compile_seconds"]):
            self.assertGreater(figure, 0)
        self.assertIn(f"At 200 lanes: {report['ratio_per_core']:.2f} times Verilator", table)

    def test_skipped_cycles_are_not_counted(self):
        words = ["--lanes", "64,65", "--cycles", 1_000_000, "--skip", 1000, "--repeat", 3]
        table, report = self.bench(*words)
        self.assertEqual([row["lane_cycles"] for row in report["rows"]], [63936000, 64935000])
        self.assertEqual(report["skip"], 1000)
        self.assertGreater(report["rows"][0]["skipped_seconds"], 0)
        self.assertGreater(report["verilator"]["one_process"], 0)
        self.assertIn("less the first 1000", table)

    def test_a_skip_must_leave_cycles(self):
        done = self.taro("bench", LFSR, *QUICK, "--skip=500", status=2)
        self.assertIn("leaves none", done.stderr)
        (self.folder / "brief.sv").write_text(
            "module brief(input clk); always @(posedge clk) $finish; endmodule"
        )
        words = ["bench", "brief.sv", "--top", "brief", *QUICK, "--skip=5"]
        self.assertIn("every lane has ended", self.taro(*words, status=2).stderr)

    def test_a_saved_model_needs_no_verilator(self):
        self.taro("bench", LFSR, "--save-model", "lfsr.model")
        _, report = self.bench("--lanes", 64, "--model", "lfsr.model", env=self.bare_machine())
        self.assertEqual([row["lanes"] for row in report["rows"]], [4, 16, 64])
        self.assertEqual(report["verilator"]["model"], "saved")
        self.assertGreater(report["ratio_per_core"], 0)

    def test_without_verilator_it_says_so(self):
        table, report = self.bench("--lanes", 8, env=self.bare_machine())
        self.assertIn("Verilator  was not measured", table)
        self.assertEqual([row["lanes"] for row in report["rows"]], [2, 8])
        self.assertFalse(report["verilator"]["measured"])
        self.assertIsNone(report["ratio_per_core"])
        self.assertIsNone(report["ratio_all_cores"])

    def test_tuning_is_remembered_for_that_many_lanes(self):
        machine = self.bare_machine()
        table, report = self.bench("--lanes", "16,1024", "--tune", env=machine)
        self.assertEqual([trial["form"] for trial in report["trials"]], ["word", "sliced"])
        self.assertIn("sliced in tiles of", table)
        for i, row in enumerate(report["rows"]):
            best = max(report["trials"], key=lambda trial, i=i: trial["rates"][i])
            self.assertEqual(row["form"], best["form"])
            self.assertEqual(row["lane_cycles_per_second"], best["rates"][i])

        def run(*words):
            words = [LFSR, "--backend", "cpu", "--results", "results.json", *words]
            tuned = "bench --tune" in self.taro(*words, env=machine).stderr
            return tuned, self.read_json("results.json")["form"]

        self.assertEqual(run("--lanes", 1000), (True, report["rows"][1]["form"]))
        entries = list(Path(machine["TARO_CACHE"]).glob("tuned/*/*"))
        self.assertEqual(len(entries), 2)
        for text, expected in (("sliced\n", (True, "sliced")), ("slic", (False, "word"))):
            for entry in entries:
                entry.write_text(text)
            self.assertEqual(run("--lanes", 1000), expected)
            self.assertEqual(run("--lanes", 1000, "--form", "word"), (False, "word"))
            self.assertEqual(run("--lanes", 200), (False, "word"))

    def test_tuning_needs_forms_to_choose_from(self):
        for words in (["--form", "word"], ["--tile-lanes", 64], ["--backend", "interp"]):
            self.assertIn("--tune", self.taro("bench", LFSR, "--tune", *words, status=2).stderr)

    def test_whole_runs_have_the_same_lanes_on_both_sides(self):
        """Verilator's lanes run 40 cycles only with the plusarg, input and file of their test."""
        files = {
            "farmed.sv": """module farmed(input clk, input [7:0] held);
              logic [7:0] data[0:31]; int n = 0, more = 0, f;
              initial begin
                $readmemh("d.hex", data); void'($value$plusargs("more=%d", more));
                f = $fopen("own.log", "w");
              end
              always @(posedge clk) begin
                n <= n + 1; $fdisplay(f, n); $display("at %0d", n);
                if (n + 1 == data[0] + more + held) $finish;
              end
            endmodule""",
            "d.hex": "1",
            "twenty.hex": "14",
            "ten/d.hex": "a",
        }
        tests = [
            {
                "name": "a",
                "plusargs": ["+more=19"],
                "set": {"held": "1"},
                "files": {"d.hex": "twenty.hex"},
            },
            {"name": "b", "set": {"held": "30"}, "dir": "ten"},
            {"name": "c", "set": {"held": "200"}, "pass_text": "at 39"},
        ]
        files["tests.json"] = json.dumps({"format": 1, "tests": tests})
        (self.folder / "ten").mkdir()
        for name, text in files.items():
            (self.folder / name).write_text(text)
        self.taro("import", "farmed.sv", "--top=farmed", "-Wno-lint", "-o", "farmed.json")
        words = ["bench", "farmed.json", "--tests=tests.json"]
        self.assertIn("only with --whole", self.taro(*words, status=2).stderr)
        self.taro(*words, "--whole", "--save-model=farmed.model")
        words += ["--whole", *QUICK, "--model=farmed.model", "--results=bench.json"]
        for keep in "all", "failed":
            table = self.taro(
                *words, "--lanes=2,20", f"--keep={keep}", env=self.bare_machine()
            ).stdout
            report = self.read_json("bench.json")
            self.assertEqual([report[key] for key in ("whole", "keep", "stagger")], [True, keep, 1])
            rows = [(row["lanes"], row["lane_cycles"], row["failed"]) for row in report["rows"]]
            self.assertEqual(rows, [(6, 240, 0), (60, 2400, 0)])
            last, verilator = report["rows"][-1], report["verilator"]
            self.assertGreater(last["seconds"], last["simulate_seconds"])
            self.assertEqual(verilator["lane_cycles"], 40 * verilator["lanes"])
            ratio = 2400 / last["seconds"] / verilator["all_processes"]
            self.assertAlmostEqual(report["ratio_all_cores"], ratio)
            self.assertIn("of whole processes", table)
        self.assertEqual(
            [path.name for path in self.folder.iterdir() if path.name.startswith("scratch")], []
        )
        self.assertIn("no --skip", self.taro(*words, "--skip=3", status=2).stderr)

    def test_bad_options(self):
        for option, values in (
            ("--lanes", ["0", "8,4", "4,", "x"]),
            ("--repeat", ["0"]),
            ("--skip", ["-1", "x"]),
            ("--seconds", ["0", "-1", "nan", "1s"]),
        ):
            for value in values:
                self.assertIn(option, self.taro("bench", LFSR, option, value, status=2).stderr)
