"""Each NVRTC with GPUs that are older and newer than it, and wherever it is installed."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from node import NVRTC_12, NVRTC_13, NodeCase, findings, machine, needs_12, needs_13, node
from support import SIM, design

LINKER_13 = NVRTC_13.with_name("libnvJitLink.so.13")


def adder():
    return design("adder"), "--cycles=1"


class Architectures(NodeCase):
    def works(self, env, code):
        found = self.doctor(env)
        for form in "word", "sliced":
            self.assertIn(f"mock: {code}\n", self.on_gpu(env, *adder(), f"--form={form}"))
        return found

    def both_refuse(self, env, *phrases):
        state, text = self.doctor(env, status=3)["NVRTC"]
        self.assertEqual(state, "MISSING")
        message = self.on_gpu(env, *adder(), status=3)
        for phrase in phrases:
            self.assertIn(phrase, text)
            self.assertIn(phrase, message)

    @needs_12
    def test_volta_is_the_oldest_for_cuda_12(self):
        found = self.works(node(70), "cubin")
        self.assertRegex(found["NVRTC"][1], r"^12\.")
        self.assertIn("the oldest GPU that works is sm_70", found["kernels"][1])
        for architecture in 35, 52, 61:
            env = node(architecture, 12090, TARO_NVRTC=NVRTC_12)
            self.both_refuse(env, f"too old: it is sm_{architecture}", "sm_70 and later")

    @needs_13
    def test_turing_is_the_oldest_for_cuda_13(self):
        found = self.works(node(75, TARO_NVRTC=NVRTC_13), "cubin")
        self.assertIn("the oldest GPU that works is sm_75", found["kernels"][1])
        self.both_refuse(node(70, TARO_NVRTC=NVRTC_13), "sm_75 and later", "NVRTC of CUDA 12")
        self.both_refuse(node(61, TARO_NVRTC=NVRTC_13), "sm_75 and later", "they need Volta")

    @needs_12
    def test_nvrtc_suits_the_driver(self):
        found = self.doctor(node(90, 12040))
        self.assertEqual(found["GPU"], ("ok", "Mock 0, sm_90, with a driver for CUDA 12.4"))
        self.assertRegex(found["NVRTC"][1], r"^12\.")
        if NVRTC_13.exists():
            self.assertRegex(self.doctor(node(90, 13000))["NVRTC"][1], r"^13\.")

    @needs_12
    def test_a_gpu_that_nvrtc_does_not_know_gets_ptx(self):
        found = self.works(node(120, TARO_NVRTC=NVRTC_12), "PTX .target sm_90")
        self.assertIn("does not know sm_120", found["kernels"][1])
        between = self.on_gpu(node(88, TARO_NVRTC=NVRTC_12), *adder())
        self.assertIn("mock: PTX .target sm_87\n", between)

    @needs_13
    def test_a_kernel_in_pieces_gets_ptx_too(self):
        words = *self.chain(1200), "--form=word", "--partition-size=200"
        self.taro("info", *words, "--emit=.")
        self.assertIn("LINKED void", (self.folder / "kernel.cu").read_text())
        for architecture, code in (90, "mock: cubin\n"), (990, "mock: PTX .target sm_1"):
            self.assertIn(code, self.on_gpu(node(architecture, TARO_NVRTC=NVRTC_13), *words))

    @needs_12
    def test_refused_ptx_names_the_release(self):
        env = node(120, 12080, TARO_NVRTC=NVRTC_12, MOCK_FAILS="cuModuleLoadData")
        self.both_refuse(env, "does not know sm_120", "NVRTC of CUDA 12.8")

    @needs_13
    def test_an_old_driver_names_the_release(self):
        for cuda, phrase in (12040, "NVRTC of CUDA 12 "), (11080, "CUDA 12 or later"):
            env = node(90, cuda, TARO_NVRTC=NVRTC_13, MOCK_FAILS="cuModuleLoadData")
            self.both_refuse(env, phrase)

    def test_barriers_are_unaligned(self):
        """Warps reach them from different instructions, which PTX forbids of `bar`."""
        self.taro("info", design("adder"), "--form=sliced", "--emit=.")
        assembly = "".join(re.findall(r'"(.*?)"', (self.folder / "kernel.cu").read_text()))
        self.assertIn("barrier.sync", assembly)
        self.assertNotRegex(assembly, r"\bbar\.(sync|red|arrive)|\.aligned")
        self.assertNotIn("__syncthreads", (self.folder / "kernel.cu").read_text())


@needs_13
class Places(NodeCase):
    """CUDA 13.0's NVRTC has no RUNPATH to find its builtins by."""

    def doctor_without_loader_cache(self, **variables):
        """As on a machine whose ld.so.conf does not name CUDA's folder."""
        loader = re.search(r"/\S*/ld-linux\S*", Path("/proc/self/maps").read_text())[0]
        words = [loader, "--inhibit-cache", SIM, "doctor"]
        env = machine(LD_LIBRARY_PATH="", **variables)
        done = subprocess.run(words, cwd=self.folder, env=env, capture_output=True, text=True)
        found = findings(done.stdout)
        self.assertEqual(found["NVRTC"][0], "ok", done.stdout)
        return found

    def test_in_the_toolkit(self):
        found = self.doctor_without_loader_cache()
        self.assertIn("/usr/local/cuda/lib64/", found["NVRTC"][1])

    def test_behind_a_symbolic_link(self):
        (self.folder / "compiler.so").symlink_to(NVRTC_13)
        self.doctor_without_loader_cache(TARO_NVRTC="./compiler.so")

    @unittest.skipUnless(LINKER_13.exists(), "no nvJitLink of CUDA 13")
    def test_in_wheels(self):
        for compiler, linker in ("cu13", "cu13"), ("cuda_nvrtc", "nvjitlink"):
            folders = [self.folder / "nvidia" / name / "lib" for name in (compiler, linker)]
            for folder in folders:
                folder.mkdir(parents=True, exist_ok=True)
            for file in NVRTC_13, *NVRTC_13.parent.glob("libnvrtc-builtins.so.13.*"):
                shutil.copy(file, folders[0])
            (folders[1] / LINKER_13.name).symlink_to(LINKER_13)
            found = self.doctor_without_loader_cache(TARO_NVRTC=folders[0] / NVRTC_13.name)
            self.assertEqual(found["nvJitLink"][0], "ok")
            self.assertIn(f"/{linker}/lib/{LINKER_13.name}", found["nvJitLink"][1])
