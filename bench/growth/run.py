#!/usr/bin/env python3
"""Measures how the CPU time of an import, a compile and a run grows with a design's size."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from shapes import SHAPES

ROOT = Path(__file__).resolve().parents[2]
PHASES = ("import", "compile", "simulate")
SHORTEST = 0.05  # seconds; a shorter time is mostly the start of the process


def cpu_seconds(words: list[str | Path], folder: str, patience: float) -> float:
    """With the process's children, such as Verilator and the compiler."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = {**os.environ, "TARO_CACHE": f"{folder}/cache"}
    subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, check=True, timeout=patience
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(arguments: argparse.Namespace, source: str) -> dict[str, float]:
    """The compile is what the first of two equal runs takes longer."""
    is_script = "$finish" in source
    run = [arguments.sim, "d.json", "--backend=cpu", "--threads=1", f"--lanes={arguments.lanes}"]
    run += [] if is_script else [f"--cycles={arguments.cycles}", "--reset=rst=1:2"]
    store = [arguments.sim, "import", "tb.sv", "--top=tb", "-Wno-lint", "-o", "d.json"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tb.sv").write_text(source)
        stored, cold, warm = (cpu_seconds(w, folder, arguments.patience) for w in (store, run, run))
    return dict(zip(PHASES, (stored, max(cold - warm, 0), warm), strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; all by default")
    parser.add_argument("--sim", default=str(ROOT / "build/taro-sim"))
    parser.add_argument("--size", type=int, default=300, help="and ten times that")
    parser.add_argument("--lanes", type=int, default=64)
    parser.add_argument("--cycles", type=int, default=1000, help="of a design with no script")
    parser.add_argument("--limit", type=float, default=15, help="on the times as long, in all")
    parser.add_argument("--patience", type=float, default=120, help="seconds for one command")
    arguments = parser.parse_args()
    arguments.sim = Path(shutil.which(arguments.sim) or arguments.sim).resolve()
    misses = 0
    for name in arguments.shapes or SHAPES:
        try:
            small, large = (measure(arguments, SHAPES[name](arguments.size * k)) for k in (1, 10))
        except subprocess.SubprocessError as error:
            print(f"{name:14} {error}", flush=True)
            misses += 1
            continue
        ratio = sum(large.values()) / max(sum(small.values()), SHORTEST)
        misses += ratio > arguments.limit
        figures = "   ".join(f"{p} {small[p]:6.2f} {large[p]:6.2f} s" for p in PHASES)
        verdict = "  OVER THE LIMIT" if ratio > arguments.limit else ""
        print(f"{name:14} {figures} {ratio:6.1f}x{verdict}", flush=True)
    return misses > 0


if __name__ == "__main__":
    sys.exit(main())
