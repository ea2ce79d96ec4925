"""Tests that need a GPU are skipped only where there is none, in C and in Python alike."""

import subprocess
import sys
import unittest

from node import machine, node
from support import BUILD, ROOT, SIM

FAILED, SKIPPED = "failed", "skipped"
CASES = ROOT / "tests/cases"
TESTS = [
    [sys.executable, "-B", CASES / "run_cases.py", SIM, CASES / "clocked", "gpu", "loops"],
    [BUILD / "tests/backends/test_backends_netlists", "gpu"],
]


class Skipping(unittest.TestCase):
    def all_end(self, outcome, env):
        for words in TESTS:
            done = subprocess.run(
                words, env=env | {"TARO_TEST_COUNT": "1"}, capture_output=True, text=True
            )
            self.assertGreater(done.returncode, 0, done.stdout + done.stderr)
            self.assertEqual(SKIPPED if done.returncode == 77 else FAILED, outcome, words)

    def test_no_gpu(self):
        self.all_end(SKIPPED, machine(CUDA_VISIBLE_DEVICES=""))
        self.all_end(SKIPPED, machine(CUDA_VISIBLE_DEVICES="", TARO_REQUIRE_GPU=0))
        for error in 34, 100:
            self.all_end(SKIPPED, node(MOCK_FAILS="cuInit", MOCK_ERROR=error))

    def test_no_gpu_where_one_is_required(self):
        self.all_end(FAILED, machine(CUDA_VISIBLE_DEVICES="", TARO_REQUIRE_GPU=1))

    def test_a_gpu_that_fails(self):
        calls = "cuInit", "cuDevicePrimaryCtxRetain", "cuModuleLoadData", "cuLaunchKernel"
        for call in calls:
            with self.subTest(call=call):
                self.all_end(FAILED, node(MOCK_FAILS=call))

    def test_a_gpu_that_nothing_compiles_for(self):
        self.all_end(FAILED, node(TARO_NVRTC="/dev/null"))
        self.all_end(FAILED, node(61))
