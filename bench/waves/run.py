#!/usr/bin/env python3
"""What tracing one lane adds to a run, beside the time that Verilator takes to trace it alone.

    run.py prepare DESIGN.json...    builds DESIGN.vcd-model and DESIGN.fst-model; needs Verilator
                                     and the lz4 library, with its headers
    run.py measure DESIGN.json...    needs only those, and the files that the design reads

A design has the inputs clk, rst and seed, the output out, and a --reset for rst among its
defaults.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
FORMATS = ("vcd", "fst")
FASTEST = "-O3 -march=x86-64-v3"
# Verilator's makefile names the tools of whoever packaged it.
MAKE = ["CXX=c++", "LINK=c++", "AR=ar", "PYTHON3=python3", "CFG_CXXFLAGS_COROUTINES=-std=gnu++20"]


def prepare(path: Path, form: str) -> None:
    design = json.loads(path.read_text())
    half_period = 5 * 10 ** (design["time_unit"] - design["time_precision"])
    words = [os.environ.get("TARO_VERILATOR", "verilator"), *design["verilator_arguments"]]
    words += f"--cc --exe --trace-{form} --trace-underscore --trace-max-array 64 -O3".split()
    words += ["--x-assign", "0", "--x-initial", "0", "--no-assert", "--no-timing", "--quiet"]
    words += ["-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-TIMESCALEMOD"]
    words += ["--prefix", "Vmodel"]
    words += ["-CFLAGS", f"-DHALF_PERIOD={half_period}", "-LDFLAGS", "-static"]
    with tempfile.TemporaryDirectory() as scratch:
        words += [HERE / "traced.cpp", "--Mdir", scratch]
        subprocess.run(words, cwd=path.parent / design["folder"], check=True)
        speed = [f"OPT_FAST={FASTEST}", f"OPT_GLOBAL={FASTEST}", "OPT_SLOW=-O1"]
        make = ["make", "-s", "-C", scratch, "-f", "Vmodel.mk", *MAKE, *speed]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["strip", "Vmodel"], cwd=scratch, check=True)
        shutil.copy(Path(scratch, "Vmodel"), path.with_suffix(f".{form}-model"))


def run(words: Sequence[object], folder: Path) -> str:
    done = subprocess.run([str(word) for word in words], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout + done.stderr


def cost(words: Sequence[object], folder: Path) -> tuple[float, float]:
    """Seconds by the clock, and of CPU. Each run writes a new file."""
    for stale in folder.glob("trace.*"):
        stale.unlink()
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    run(words, folder)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(path: Path, options: argparse.Namespace, folder: Path) -> None:
    design = json.loads(path.read_text())
    for file in design["files"]:
        copy = (folder / file["name"]).resolve()
        if copy.is_relative_to(folder.parent):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(file["text"])
    reset = re.findall(r"--reset=rst=1:(\d+)", " ".join(design["defaults"]))[0]
    plain = [options.sim, path, "--lanes", options.lanes, "--cycles", options.cycles]
    plain += ["--backend", options.backend]
    runs = {"plain": plain}
    for form in FORMATS:
        model = path.with_suffix(f".{form}-model")
        runs[form] = [*plain, f"--{form}", f"trace.{form}"]
        runs[f"Verilator {form}"] = [model, f"trace.{form}", options.cycles, reset, 1]
    if run(runs["Verilator vcd"], folder).strip() not in run(runs["vcd"], folder):
        raise SystemExit(f"{path.stem}: Verilator's `out` is not ours")
    rounds = [{name: cost(runs[name], folder) for name in runs} for _ in range(options.repeats)]
    wall, cpu = (
        {name: 1000 * statistics.median(costs[name][i] for costs in rounds) for name in runs}
        for i in range(2)
    )
    for form in FORMATS:
        added, theirs = wall[form] - wall["plain"], f"Verilator {form}"
        print(
            f"{'PASS' if added <= wall[theirs] else 'FAIL'} {path.stem} {form}: "
            f"{wall['plain']:.0f} ms untraced, {added:+.0f} ms traced "
            f"({cpu[form] - cpu['plain']:+.0f} of CPU); "
            f"Verilator {wall[theirs]:.0f} ms ({cpu[theirs]:.0f} of CPU)",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["prepare", "measure"])
    parser.add_argument("designs", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument(
        "--sim", default=HERE.parent.parent / "build/taro-sim", type=os.path.abspath
    )
    parser.add_argument("--backend", default="gpu")
    parser.add_argument("--lanes", default=65536, type=int)
    parser.add_argument("--cycles", default=20000, type=int)
    parser.add_argument("--repeats", default=5, type=int)
    options = parser.parse_args()
    for path in options.designs:
        if options.action == "prepare":
            for form in FORMATS:
                prepare(path, form)
        else:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, "run").resolve()  # a design may read ../FILE
                folder.mkdir()
                measure(path, options, folder)


if __name__ == "__main__":
    main()
