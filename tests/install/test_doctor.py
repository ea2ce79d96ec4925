"""taro-sim doctor, on a machine from which one thing after another is taken."""

import os

from node import NVRTC_12, findings, needs_12, node
from presence import gpu_tests_are_skipped
from support import Case


class Doctor(Case):
    def doctor(self, *words, status=0, **variables):
        env = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        return findings(self.taro("doctor", *words, status=status, env=env).stdout)

    def lacks(self, found, name, *phrases):
        self.assertEqual(found[name][0], "MISSING")
        for phrase in "to mend: ", *phrases:
            self.assertIn(phrase, found[name][1])

    def test_it_agrees_with_what_runs(self):
        found = self.doctor("--need", "import,cpu,compare")
        self.assertEqual({found[name][0] for name in ("cache", "Verilator", "cc", "g++")}, {"ok"})
        self.assertEqual(found["gpu"][0], "no" if gpu_tests_are_skipped() else "yes")

    def test_no_gpu(self):
        self.lacks(self.doctor("--need=gpu", status=3, CUDA_VISIBLE_DEVICES=""), "GPU")

    def test_no_compilers(self):
        found = self.doctor(status=3, PATH=self.folder, CUDA_VISIBLE_DEVICES="")
        self.lacks(found, "cc", "apt-get install gcc")
        self.lacks(found, "g++", "--save-model")
        self.assertEqual([found["cpu"][0], found["compare"][0]], ["no", "no"])

    def test_a_compiler_that_only_tells_its_version(self):
        (self.folder / "cc").write_text('#!/bin/sh\necho no crti.o\n[ "$1" = --version ]\n')
        (self.folder / "cc").chmod(0o755)
        found = self.doctor("--need=cpu", status=3, PATH=f"{self.folder}:{os.environ['PATH']}")
        self.lacks(found, "cc", "no crti.o", "libc6-dev")

    def test_another_verilator(self):
        (self.folder / "old").write_text("#!/bin/sh\necho Verilator 5.006\n")
        (self.folder / "old").chmod(0o755)
        found = self.doctor("--need=import", status=3, TARO_VERILATOR=self.folder / "old")
        self.lacks(found, "Verilator", "5.006", "verilator=5.052")

    def test_no_cache(self):
        self.lacks(self.doctor(status=3, TARO_CACHE="/dev/null/cache"), "cache", "TARO_CACHE")

    def test_no_nvrtc(self):
        found = self.doctor(TARO_NVRTC=self.folder / "gone.so")
        self.lacks(found, "NVRTC", "gone.so", "nvidia-cuda-nvrtc-cu12")
        self.assertEqual(found["gpu"][0], "no")

    @needs_12
    def test_nvrtc_alone(self):
        found = self.doctor(
            TARO_NVRTC=NVRTC_12, TARO_NVJITLINK=self.folder / "gone.so", CUDA_VISIBLE_DEVICES=""
        )
        self.assertEqual(found["NVRTC"], ("ok", f"12.0, {NVRTC_12}"))
        self.lacks(found, "nvJitLink", "optional")

    def test_a_gpu_that_is_not_there(self):
        self.lacks(self.doctor("--device=1", **node()), "GPU", "this machine has 1")

    def test_bad_usage(self):
        self.refused(["doctor", "--need", "cpu,fpga"], '"fpga"')
        self.refused(["doctor", "--device", "-1"], "--device")
        self.refused(["doctor", "design.json"], "design.json")
