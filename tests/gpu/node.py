"""Runs taro-sim on mock_node.c, with a real NVRTC."""

import os
import re
import unittest
from pathlib import Path

from support import BUILD, ROOT, Case

NVRTC_12 = ROOT / ".deps/nvrtc-12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
NVRTC_13 = Path("/usr/local/cuda/lib64/libnvrtc.so.13")
needs_12 = unittest.skipUnless(NVRTC_12.exists(), "no NVRTC of CUDA 12 in .deps")
needs_13 = unittest.skipUnless(NVRTC_13.exists(), "no NVRTC of CUDA 13 in /usr/local/cuda")


def machine(**variables):
    """The environment, without what the user has set for the real GPU."""
    ours = "TARO_NVRTC", "TARO_NVJITLINK", "TARO_LAUNCH_MS", "TARO_REQUIRE_GPU"
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    return inherited | {name: str(value) for name, value in variables.items()}


def node(architecture=90, cuda=13000, **variables):
    """The environment of a mock GPU, with CUDA 12's NVRTC beside the machine's own."""
    path = f"{BUILD}/tests/gpu:{NVRTC_12.parent}"
    return machine(
        LD_LIBRARY_PATH=path, MOCK_ARCHITECTURE=architecture, MOCK_CUDA=cuda, **variables
    )


def findings(printed):
    """From what doctor prints, each tool's or ability's state, and its text with the remedy."""
    rows = re.findall(r"^(ok|MISSING|yes|no) +(\S+) +(.*(?:\n +.*)*)", printed, re.M)
    return {name: (state, text) for state, name, text in rows}


class NodeCase(Case):
    def doctor(self, env, status=0):
        return findings(self.taro("doctor", "--need=gpu", env=env, status=status).stdout)

    def on_gpu(self, env, *words, status=0):
        """What the run and the mock print on standard error."""
        return self.taro(*words, "--backend=gpu", env=env, status=status).stderr

    def chain(self, length):
        """A design whose cycle takes some times that many operations."""
        links = (f"  wire [31:0] v{i + 1} = (v{i} + a) ^ (v{i} >> 3);\n" for i in range(length))
        (self.folder / "chain.sv").write_text(
            "module chain (input clk, input [31:0] a, output reg [31:0] q);\n"
            "  wire [31:0] v0 = q;\n"
            + "".join(links)
            + f"  always @(posedge clk) q <= v{length};\nendmodule\n"
        )
        return "chain.sv", "--top=chain", "--cycles=1000"
