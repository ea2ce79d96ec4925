"""Both SoCs of bench/socs agree with Verilator in every cycle."""

import sys
import unittest

from support import ROOT, SKIPPED, TARO_SIM, Case

sys.path.append(str(ROOT / "tests/gpu"))
from presence import gpu_tests_are_skipped

# `out` after 20,000 cycles for seeds 1 to 4, from Verilator under a harness of its own.
EXPECTED = {
    "pico_soc.json": ["1d27c2eb", "42c1f4c0", "c8d0e321", "73515f7a"],
    "vex_soc.json": ["43ccad6b", "ef1108f8", "3b17e559", "44c6a7d8"],
}


class Socs(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.command(ROOT / "bench" / "socs" / "prepare.sh", cls.folder, TARO_SIM)

    def agree(self, *options):
        for soc in EXPECTED:
            for lanes in (1, 33):
                with self.subTest(soc=soc, lanes=lanes):
                    self.assert_agrees(soc, "--lanes", lanes, *options)

    def test_known_outputs(self):
        for soc, expected in EXPECTED.items():
            lanes = self.report(soc, "--lanes", 4, "--backend", "cpu")["lanes"]
            self.assertEqual([lane["outputs"]["out"] for lane in lanes], expected)

    def agree_in_sliced_form(self, backend):
        """On more lanes than a tile holds. The other tests compare the word form with Verilator."""
        for soc in EXPECTED:
            words = [soc, "--lanes", 530, "--backend", backend, "--form"]
            word, sliced = self.report(*words, "word"), self.report(*words, "sliced")
            self.assertEqual((word["form"], sliced["form"]), ("word", "sliced"))
            self.assertEqual(sliced["lanes"], word["lanes"])

    def test_cpu_in_sliced_form(self):
        self.agree_in_sliced_form("cpu")

    def test_cpu(self):
        self.agree("--backend", "cpu")

    def test_every_signal(self):
        report = self.assert_agrees("pico_soc.json", "--signals", "all", "--lanes", 2)
        self.assertNotIn("not compared", report)

    def test_cpu_in_tiny_partitions(self):
        self.agree("--backend", "cpu", "--partition-size", 64)

    def test_regression_benchmark(self):
        words = [ROOT / "bench/regress/run.py", "pico_soc.json", "pico_lines.json"]
        words += [f"--sim={TARO_SIM}", "--backend=interp", "--programs=2", "--seeds=2"]
        report = self.command(sys.executable, *words, "--shortest=2000", "--longest=3000").stdout
        self.assertEqual(report.count("; 4 pass in "), 3)

    @unittest.skipIf(gpu_tests_are_skipped(), "this machine has no GPU")
    def test_gpu(self):
        self.agree("--backend", "gpu")
        self.agree_in_sliced_form("gpu")
        self.agree("--backend", "gpu", "--partition-size", 64)
        for soc in EXPECTED:
            self.assert_agrees(soc, "--backend", "gpu", "--lanes", 70001, "--sample", 100)

    def test_interp(self):
        for soc in EXPECTED:
            self.assert_agrees(soc, "--backend", "interp", "--lanes", 1)
            self.assert_agrees(soc, "--backend", "interp", "--lanes", 33, "--cycles", 5000)


if __name__ == "__main__":
    if not all((ROOT / ".deps" / core).exists() for core in ("picorv32", "vexriscv")):
        print("skipped: run bench/socs/prepare.sh --fetch, as scripts/test.sh does")
        sys.exit(SKIPPED)
    unittest.main()
