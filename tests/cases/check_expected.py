"""Checks each FOLDER/NAME.expected against what another simulator prints for NAME.sv.

Usage: check_expected.py FOLDER verilator|icarus [NAME...]

A case that deliberately differs says so in a comment, in one of two ways:

    // Lines 3, 7-9 differ in Verilator: it takes signed keys as unsigned.
    // This does not run in Icarus: it has no concurrent assertions.

All other lines of the text must agree. Verilator's release is fixed, so it must really differ
where a case says so; a later Icarus may do better.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from run_cases import SKIPPED, check_all

HERE = Path(__file__).resolve().parent
VERILATOR = os.environ.get("TARO_VERILATOR", HERE.parents[1] / ".deps/verilator/bin/verilator")


def run(*words, cwd=None):
    done = subprocess.run(words, cwd=cwd, capture_output=True, timeout=300, check=True)
    return done.stdout.decode("latin-1")


def icarus(scratch):
    def simulate(source):
        run("iverilog", "-g2012", "-s", "tb", "-o", scratch / "tb", source.name, cwd=source.parent)
        text = run("vvp", "-n", scratch / "tb", cwd=source.parent)
        text = re.sub(r"(?m)^.*: \$finish called at .*\n", "", text)
        return re.sub(r"\b[01x]+\b", lambda bits: bits[0].replace("x", "0"), text)  # two states

    return simulate


def verilator(scratch):
    """Its runtime and headers are compiled once, since they take longer than any case."""
    include = Path(run(VERILATOR, "--getenv", "VERILATOR_ROOT").strip(), "include")
    cxx = "g++ -std=c++20 -w -pthread -DVL_USER_FINISH -DVL_TIME_CONTEXT".split()
    cxx += [f"-I{include}", f"-I{include}/vltstd"]
    run(*cxx, "-x", "c++-header", include / "verilated_timing.h", "-o", scratch / "shared.h.gch")
    runtime = scratch / "runtime.o"
    parts = [f"-includeverilated{part}.cpp" for part in ("", "_timing", "_threads", "_probdist")]
    run(*cxx, *parts, "-xc++", "-c", os.devnull, "-o", runtime)

    def simulate(source):
        model = scratch / source.stem
        flags = "--cc --timing --assert --x-assign 0 --x-initial 0 -Wno-fatal --top tb".split()
        run(VERILATOR, *flags, "--Mdir", model, source.name, cwd=source.parent)
        files = [scratch / "shared.h", *model.glob("*.cpp")]
        words = [f"-include{file}" for file in files] + [
            HERE / "harness.cpp",
            scratch / "runtime.o",
        ]
        run(*cxx, f"-I{model}", *words, "-o", model / "tb")
        return run(model / "tb", cwd=source.parent)

    return simulate


def differing_lines(expected, printed):
    """Their numbers in the expected text. A surplus line counts against the one after it."""
    lines = expected.split("\n"), printed.split("\n")
    changes = difflib.SequenceMatcher(None, *lines, autojunk=False).get_opcodes()
    spans = [(start, end) for kind, start, end, _, _ in changes if kind != "equal"]
    return {line + 1 for start, end in spans for line in range(start, max(end, start + 1))}


def complaint(source, tool, simulate):
    """Why the case is not as it says, or None."""
    pattern = rf"(?i)// (this does not run|lines? ([\d, -]+) differs?) in {tool}: \S"
    note = re.search(pattern, source.read_text())
    cannot_run, is_pinned = note and not note[2], tool == "verilator"
    try:
        printed = simulate(source)
    except subprocess.CalledProcessError as error:
        return None if cannot_run else (error.stdout + error.stderr).decode("latin-1")[-600:]
    if cannot_run:
        return "it does run" if is_pinned else None
    spans = re.findall(r"(\d+)-?(\d*)", note[2] if note else "")
    excused = {line for first, last in spans for line in range(int(first), int(last or first) + 1)}
    differing = differing_lines(source.with_suffix(".expected").read_text("latin-1"), printed)
    if differing == excused or (differing < excused and not is_pinned):
        return None
    return f"lines {sorted(differing)} differ; it prints:\n{printed}"


def main(folder, tool, *names):
    if tool == "icarus" and not shutil.which("iverilog"):
        print("skipped: Icarus Verilog is not installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        simulate = {"verilator": verilator, "icarus": icarus}[tool](Path(scratch))
        return check_all(folder, names, lambda source: complaint(source, tool, simulate))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
