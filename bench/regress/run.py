#!/usr/bin/env python3
"""Times a regression of unequal tests on pico_soc against one of equal tests, and with coverage.

Each time is that of the whole process, with its kernel already in the cache.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import write_programs


def regress(arguments: argparse.Namespace, programs: Path, design: Path, *more: str) -> float:
    results = programs.parent / "results.json"
    words = [arguments.sim, design, f"--programs=rom={programs}/*.bin", "--pass=out=1"]
    words += ["--fail=out=2", "--cycles=1000000", f"--backend={arguments.backend}"]
    words += [f"--results={results}", *more, *arguments.options]
    warm_up = ["--lanes=1", "--cycles=1", "--allow-limit"]
    subprocess.run([*words, *warm_up], check=True, capture_output=True)
    start = time.monotonic()
    done = subprocess.run([*words, f"--lanes={arguments.seeds}"], capture_output=True, text=True)
    seconds = time.monotonic() - start
    if done.returncode:
        sys.exit(done.stderr)
    report = json.loads(results.read_text())
    cycles = [lane["cycles"] for lane in report["lanes"] if lane["status"] == "pass"]
    print(
        f"{programs.name:8}{design.name:22}{seconds:7.2f} s (simulate"
        f" {report['seconds']['simulate']:.2f}, {report['lane_cycles_per_second'] / 1e6:,.0f} M/s);"
        f" {len(cycles):,} pass in {min(cycles):,} to {max(cycles):,} cycles,"
        f" mean {sum(cycles) // len(cycles):,}",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("design", type=Path, help="pico_soc.json")
    parser.add_argument("covered", type=Path, nargs="*", help="the same, imported with --cover")
    parser.add_argument("--sim", default="build/taro-sim")
    parser.add_argument("--backend", default="gpu")
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=500, help="of each program")
    parser.add_argument("--shortest", type=int, default=2000)
    parser.add_argument("--longest", type=int, default=200000)
    parser.add_argument("--option", dest="options", action="append", default=[])
    arguments = parser.parse_args()
    mean = (arguments.shortest + arguments.longest) // 2
    with tempfile.TemporaryDirectory() as scratch:
        equal, unequal = Path(scratch, "equal"), Path(scratch, "unequal")
        write_programs(equal, arguments.programs, mean, mean)
        write_programs(unequal, arguments.programs, arguments.shortest, arguments.longest)
        baseline = regress(arguments, equal, arguments.design)
        plain = regress(arguments, unequal, arguments.design)
        print(f"unequal lengths take {plain / baseline:.2f} times as long")
        for design in arguments.covered:
            covered = regress(arguments, unequal, design, f"--coverage={scratch}/coverage.dat")
            print(f"{design.name} keeps {plain / covered:.2f} of the speed")


if __name__ == "__main__":
    main()
