#!/usr/bin/env python3
"""Measures what each kind of call to the host costs, as whole processes and beside Verilator.

`prepare` imports the designs and builds Verilator's models. `measure` needs only their folder and
taro-sim, so it can run on another machine.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@dataclass(frozen=True)
class Case:
    core: str
    call: str  # its define in calls.sv, or HARNESS
    cycles: int
    has_code: bool = False
    least_of_plain: float = 0
    least_of_verilator: float = 0
    least_of_blocking: float | None = None
    lanes: int = 67_584
    program: str = ""  # that a harness loads
    seconds: float = 1  # of each run of Verilator

    def __str__(self) -> str:
        return f"{self.core}_{self.call}"


def harness(core: str, cycles: int, least: float, program: str = "socs/sort.hex") -> Case:
    return Case(
        core,
        "HARNESS",
        cycles,
        has_code=True,
        least_of_verilator=least,
        least_of_blocking=0,
        lanes=16_384,
        program=program,
        seconds=8,
    )


PLAIN = Case("ibex", "PLAIN", 400_000)
CASES = [
    PLAIN,
    Case("ibex", "LOAD", PLAIN.cycles, has_code=True, least_of_plain=0.95),
    Case("ibex", "LOAD_SEEDED", PLAIN.cycles, has_code=True, least_of_plain=0.95),
    Case("ibex", "FSCANF", PLAIN.cycles, least_of_plain=0.5),
    Case("ibex", "FGETS", PLAIN.cycles, least_of_plain=0.5),
    Case("ibex", "RETIRE", 200_000, has_code=True, least_of_verilator=20),
    Case("ibex", "RESULT", 50_000, has_code=True, least_of_verilator=5, least_of_blocking=1.5),
    Case("rocket", "RESULT", 25_000, has_code=True, least_of_verilator=40, least_of_blocking=1.5),
    harness("pico", 100_000, 1),
    harness("ibex", 100_000, 3),
    harness("rocket", 50_000, 20, "cores/mix.hex"),
]


def choose(names: list[str]) -> list[Case]:
    if unknown := set(names) - set(map(str, CASES)):
        sys.exit(f"no such case: {', '.join(sorted(unknown))}")
    return [case for case in CASES if not names or str(case) in names]


def bench_words(arguments: argparse.Namespace, case: Case) -> list[str]:
    stem = arguments.folder / str(case)
    code = [f"--host-code={stem}.so"] if case.has_code else []
    return [arguments.sim, "bench", f"{stem}.json", *code]


def harness_words(case: Case, cycles: int) -> list[str]:
    given = [ROOT / "bench" / case.program, "%s", cycles] if case.program else []
    return [f"--arg={word}" for word in given]


def write_vectors(folder: Path, lines: int) -> None:
    draw = random.Random(1).getrandbits
    text = "".join(f"{draw(32):08x} {draw(32):08x}\n" for _ in range(lines + 1))
    (folder / "vectors.txt").write_text(text)


def prepare(arguments: argparse.Namespace, scratch: Path) -> None:
    for case in choose(arguments.cases):
        stem = arguments.folder / str(case)
        design = f"{case.core}_pins" if case.program else case.core
        words = [ROOT / "bench/cores/prepare.sh", arguments.folder, design, "--"]
        if not case.program:
            words += [HERE / "calls.sv", *([HERE / "model.c"] if case.has_code else [])]
            words += ["--top=calls", f"-D{case.call}", f"-D{case.core.upper()}"]
        words += ["-o", f"{stem}.json"]
        subprocess.run(["env", f"TARO_SIM={arguments.sim}", *words], check=True)
        words = [*bench_words(arguments, case), f"--save-model={stem}.model"]
        subprocess.run(words, cwd=scratch, check=True)


def find_rates(
    arguments: argparse.Namespace, scratch: Path, case: Case, *more: str
) -> tuple[float, float]:
    """Gives those of taro-sim and of Verilator on all cores."""
    words = [*bench_words(arguments, case), "--whole", f"--lanes={arguments.lanes or case.lanes}"]
    cycles = case.cycles // arguments.shorter
    words += [f"--cycles={cycles + bool(case.program)}", f"--repeat={arguments.repeats}"]
    words += [f"--seconds={case.seconds / arguments.shorter}", *harness_words(case, cycles)]
    words += [f"--model={arguments.folder / str(case)}.model", "--results=bench.json"]
    done = subprocess.run(
        [*words, *arguments.options, *more], cwd=scratch, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{case} did not run:\n{done.stderr}")
    results = json.loads((scratch / "bench.json").read_text())
    row, verilator = results["rows"][-1], results["verilator"]
    if row["failed"] or not verilator["measured"]:
        sys.exit(f"{case}: {verilator.get('reason') or 'lanes have failed'}")
    return row["lane_cycles_per_second"], verilator["all_processes"]


def time_round_trip(arguments: argparse.Namespace, scratch: Path, case: Case) -> str:
    """Gives what a shorter run says of the host's time."""
    words = [word for word in bench_words(arguments, case) if word != "bench"]
    words += [f"--lanes={arguments.lanes or case.lanes}", "--verbose", *arguments.options]
    words += harness_words(case, case.cycles // arguments.shorter // 4)
    done = subprocess.run(words, cwd=scratch, capture_output=True, text=True)
    if not (found := re.search(r"\d+ ns of a host core for each", done.stderr)):
        sys.exit(f"{case} did not time its harness:\n{done.stderr}")
    return f"{found[0]} round trip"


def measure(arguments: argparse.Namespace, scratch: Path) -> None:
    cases = choose(arguments.cases)
    if any(case.least_of_plain for case in cases) and PLAIN not in cases:
        cases.insert(0, PLAIN)
    plain, misses = 0.0, 0
    for case in cases:
        rate, verilator = find_rates(arguments, scratch, case)
        plain = rate if case is PLAIN else plain
        ratios = []
        if case.least_of_plain:
            ratios.append(("plain", rate / plain, case.least_of_plain))
        if case.least_of_blocking is not None:
            blocking, again = find_rates(arguments, scratch, case, "--blocking")
            verilator = max(verilator, again)
            ratios.append(("--blocking", rate / blocking, case.least_of_blocking))
        ratios.insert(0, ("Verilator", rate / verilator, case.least_of_verilator))
        misses += sum(ratio < least for _, ratio, least in ratios)
        figures = [
            f"{ratio:6.2f}x {name}" + (f" (UNDER {least})" if ratio < least else "")
            for name, ratio, least in ratios
        ]
        if case.program:
            figures.append(time_round_trip(arguments, scratch, case))
        print(f"{case!s:17}{rate / 1e6:7.1f} M/s {', '.join(figures)}", flush=True)
    sys.exit(misses > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "measure"])
    parser.add_argument("folder", type=lambda name: Path(name).resolve(), help="of the designs")
    parser.add_argument("cases", nargs="*", help="such as ibex_RETIRE; all by default")
    parser.add_argument("--sim", default=str(ROOT / "build/taro-sim"))
    parser.add_argument("--lanes", type=int, help="by default, those of each case")
    parser.add_argument("--shorter", type=int, default=1, help="divides the cycles")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--option", dest="options", action="append", default=[])
    arguments = parser.parse_intermixed_args()
    arguments.sim = str(Path(shutil.which(arguments.sim) or arguments.sim).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        write_vectors(Path(scratch), PLAIN.cycles)
        (prepare if arguments.action == "prepare" else measure)(arguments, Path(scratch))


if __name__ == "__main__":
    main()
