"""Has Verilator run faults, each as a `force` or a write, and classifies them by the manual."""

import itertools
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import VERILATOR

HERE = Path(__file__).resolve().parent
WRAPPER = """
module oracle (input logic clk, inject, sample, input int choice, cycle);
%s
endmodule
"""


class Model:
    def __init__(self, folder, body, words):
        """`body` sees the wrapper's inputs, and prints `@@OUTPUTS ALARMS` at `sample`."""
        self.folder = Path(folder)
        (self.folder / "oracle.sv").write_text(WRAPPER % body)
        words = [VERILATOR, "--cc", "--exe", "--build", "-j", "2", "--top", "oracle", *words]
        words += ["-MAKEFLAGS", "CXX=c++ LINK=c++ AR=ar RANLIB=ranlib PYTHON3=python3"]
        words += [
            "-Wno-fatal",
            "-Wno-BLKANDNBLK",
            "-Wno-ASSIGNIN",
            "oracle.sv",
            HERE / "oracle.cpp",
        ]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]

    def run(self, choice, cycle, limit):
        """How it ended, and for each cycle the text, the outputs and the alarms."""
        words = [self.folder / "obj_dir/Voracle", str(choice), str(cycle), str(limit)]
        printed = subprocess.run(words, cwd=self.folder, capture_output=True, check=True).stdout
        printed = re.sub(rb"(?m)^(- .*: Verilog \$finish|(\[\d+\] )?%Error).*\n", b"", printed)
        cycles = re.findall(rb"(?s)(.*?)@@(\w+) (\w+)\n", printed[: printed.rindex(b"@@")])
        return printed[printed.rindex(b"@@") + 2 :].decode(), cycles


def first(truths):
    return next((i for i, truth in enumerate(truths) if truth), None)


def first_wrong_text(cycles, reference):
    expected, size = b"".join(text for text, _, _ in reference), 0
    for cycle, (text, _, _) in enumerate(cycles):
        if not expected.startswith(text, size):
            return cycle, True
        size += len(text)
    return None, size != len(expected)


def classify(run, reference):
    """The status, observed_at and detected_at."""
    (ending, cycles), (plain_ending, plain) = run, reference
    is_hung = ending == "limit" and plain_ending == "pass"
    wrong_text, text_differs = first_wrong_text(cycles, plain)
    observed = [wrong_text, first(a[1] != b[1] for a, b in zip(cycles, plain, strict=False))]
    if ending != "fail" and not is_hung:
        observed += [min(len(cycles), len(plain))] * (len(cycles) != len(plain))
        observed += [len(cycles) - 1] * text_differs
    detected = [first(int(alarms, 16) for _, _, alarms in cycles)]
    detected += [len(cycles) - 1] * (ending == "fail")
    observed_at, detected_at = (
        min((cycle for cycle in found if cycle is not None), default=None)
        for found in (observed, detected)
    )
    status = "hung" if is_hung else "masked" if observed_at is None else "silent"
    return status if detected_at is None else "detected", observed_at, detected_at


def judge_faults(folder, instance, sample, words, results):
    """Verilator's findings for the faults of a results file, and the file's own.

    `instance` has the name of the top module, and `sample` is the outputs and the alarms.
    """
    faults, limit = results["faults"], results["references"][0]["limit"]
    keys = dict(zip(dict.fromkeys((f["site"], f["kind"]) for f in faults), itertools.count(1)))
    flips = [f"{i}: {s} <= !{s};" for (s, kind), i in keys.items() if kind == "flip"]
    stuck = [f"{i}: force {s} = 1'b{k[-1]};" for (s, k), i in keys.items() if k != "flip"]
    body = "\n".join(
        [instance, f'always @(posedge sample) $display("@@%h %h", {sample});']
        + ["always @(posedge inject) case (choice)", *flips, "default:; endcase"]
        + ["initial case (choice)", *stuck, "default:; endcase"]
    )
    model = Model(folder, body, words)
    reference = model.run(0, -1, limit)

    def judge(fault):
        cycle = fault["cycle"] if fault["kind"] == "flip" else -1
        return classify(model.run(keys[fault["site"], fault["kind"]], cycle, limit), reference)

    names = [f"{f['site']}:{f['kind']}@{f['cycle']}" for f in faults]
    own = [(f["status"], f["observed_at"], f["detected_at"]) for f in faults]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip(names, pool.map(judge, faults), strict=True)), dict(
            zip(names, own, strict=True)
        )
