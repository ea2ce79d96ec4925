"""Compares random designs with Verilator, many in each build, and names those that differ."""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from designs import Design, pack
from timed import TimedDesign

RUN = "--top top --clock clk:10 --clock clk2:14:1 --reset rst=1:2 --cycles 40 --lanes 6".split()
UNBUILT = "Verilator internal fault|Internal Error|could not build Verilator's model"


def source(arguments, seeds):
    return pack([(TimedDesign if arguments.timed else Design)(seed) for seed in seeds])


def compare(arguments, seeds):
    """None if all agree. Otherwise the report, and the seed that it blames, if any."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "top.sv").write_text(source(arguments, seeds))
        engine = ["--backend", arguments.backend, "--form", arguments.form]
        command = [arguments.program, "compare", "top.sv", *RUN, *engine]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode == 0 and "IDENTICAL" in done.stderr:
        return None
    report = f"status {done.returncode}\n{done.stderr[:300]}\n{done.stderr[300:][-1200:]}"
    if signal := re.search(r"signal +out(\d+)", done.stderr):
        return report, int(signal[1])
    return report, seeds[0] if len(seeds) == 1 else None


def failures(arguments, seeds):
    """Yields the seed and the report of each design that does not agree."""
    while seeds and (failure := compare(arguments, seeds)):
        report, seed = failure
        if seed is None:
            yield from failures(arguments, seeds[: len(seeds) // 2])
            seeds = seeds[len(seeds) // 2 :]
        else:
            yield seed, report
            seeds = [other for other in seeds if other != seed]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve(), help="taro-sim")
    parser.add_argument("--seed", type=int, default=1, help="of the first design")
    parser.add_argument("--count", type=int, default=40, help="of designs")
    parser.add_argument("--pack", type=int, default=40, help="designs in one build")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--form", default="auto", help="sliced compiles much sooner than word")
    parser.add_argument("--timed", action="store_true", help="add processes that wait")
    parser.add_argument("--print", action="store_true", help="only print the designs")
    arguments = parser.parse_args()
    seeds = list(range(arguments.seed, arguments.seed + arguments.count))
    if arguments.print:
        print(source(arguments, seeds))
        return 0
    failed, unbuilt = [], []
    # Verilator recurses without end on a few designs, and would take all memory for its stack.
    resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 64 << 20))
    for start in range(0, len(seeds), arguments.pack):
        for seed, report in failures(arguments, seeds[start : start + arguments.pack]):
            print(f"design {seed}: {report}", flush=True)
            (unbuilt if re.search(UNBUILT, report) else failed).append(seed)
    agreed = len(seeds) - len(failed) - len(unbuilt)
    print(f"designs {seeds[0]} to {seeds[-1]}: {agreed} agree; these differ: {failed}")
    if unbuilt:
        print(f"Verilator itself fails on {unbuilt}")
    return 1 if failed or not agreed else 0


if __name__ == "__main__":
    sys.exit(main())
