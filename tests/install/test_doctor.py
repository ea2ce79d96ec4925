"""taro-sim doctor, on a machine from which one thing after another is taken."""

import os
import re
import unittest

from support import BUILD, ROOT, Case, has_gpu

OLD_NVRTC = ROOT / ".deps/nvrtc-12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"


class Doctor(Case):
    def doctor(self, *words, status=0, **variables):
        """Each tool's or ability's state, and its text with the remedy."""
        env = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        printed = self.taro("doctor", *words, status=status, env=env).stdout
        rows = re.findall(r"^(ok|MISSING|yes|no) +(\S+) +(.*(?:\n +.*)*)", printed, re.M)
        return {name: (state, text) for state, name, text in rows}

    def lacks(self, found, name, *phrases):
        self.assertEqual(found[name][0], "MISSING")
        for phrase in "to mend: ", *phrases:
            self.assertIn(phrase, found[name][1])

    def test_it_agrees_with_what_runs(self):
        found = self.doctor("--need", "import,cpu,compare")
        self.assertEqual({found[name][0] for name in ("cache", "Verilator", "cc", "g++")}, {"ok"})
        self.assertEqual(found["gpu"][0], "yes" if has_gpu() else "no")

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

    @unittest.skipUnless(OLD_NVRTC.exists(), "no NVRTC of CUDA 12")
    def test_nvrtc_alone(self):
        found = self.doctor(
            TARO_NVRTC=OLD_NVRTC, TARO_NVJITLINK=self.folder / "gone.so", CUDA_VISIBLE_DEVICES=""
        )
        self.assertEqual(found["NVRTC"], ("ok", f"12.0, {OLD_NVRTC}"))
        self.lacks(found, "nvJitLink", "optional")

    def on_node(self, cuda, architecture, *words, **options):
        """With a mock of that driver and GPU, and CUDA 12's NVRTC beside the machine's own."""
        options["LD_LIBRARY_PATH"] = f"{BUILD}/tests/install:{OLD_NVRTC.parent}"
        return self.doctor(*words, MOCK_CUDA=cuda, MOCK_ARCHITECTURE=architecture, **options)

    @unittest.skipUnless(OLD_NVRTC.exists(), "no NVRTC of CUDA 12")
    def test_nvrtc_suits_the_driver_and_the_gpu(self):
        found = self.on_node(12040, 90, "--need=gpu")
        self.assertEqual(found["GPU"], ("ok", "Mock 0, sm_90, with a driver for CUDA 12.4"))
        self.assertRegex(found["NVRTC"][1], r"^12\.")
        self.assertRegex(self.on_node(13000, 70, "--need=gpu")["NVRTC"][1], r"^12\.")
        if self.doctor()["NVRTC"][1].startswith("13."):
            self.assertRegex(self.on_node(13000, 90, "--need=gpu")["NVRTC"][1], r"^13\.")

    @unittest.skipUnless(OLD_NVRTC.exists(), "no NVRTC of CUDA 12")
    def test_a_gpu_that_nvrtc_does_not_know(self):
        found = self.on_node(13000, 120, "--need=gpu", status=3, TARO_NVRTC=OLD_NVRTC)
        self.lacks(found, "NVRTC", "12.0", "gpu-architecture")

    def test_a_gpu_that_is_not_there(self):
        self.lacks(self.on_node(13000, 90, "--device=1"), "GPU", "this machine has 1")

    def test_bad_usage(self):
        self.refused(["doctor", "--need", "cpu,fpga"], '"fpga"')
        self.refused(["doctor", "--device", "-1"], "--device")
        self.refused(["doctor", "design.json"], "design.json")


if __name__ == "__main__":
    unittest.main()
