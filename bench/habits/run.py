#!/usr/bin/env python3
"""Measures what each everyday habit of a testbench costs, beside the same testbench without it.

`prepare` imports the designs, and needs Verilator. `measure` needs only their folder and taro-sim,
so it can run on another machine.
"""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SOCS = ROOT / "bench/socs"
CORES = {
    "pico_soc": "picorv32/pythondata_cpu_picorv32/verilog/picorv32.v",
    "vex_soc": "vexriscv/pythondata_cpu_vexriscv/verilog/VexRiscv.v",
}
LANES = {"cpu": 1024, "gpu": 65536}
DELAYED_CORE = "EVERY_FLOP_DELAY"


@dataclass(frozen=True)
class Habit:
    design: str  # its define in habits.v, and the name of its import
    options: tuple[str, ...] = ()
    is_limited: bool = True  # text that the user keeps has a cost of its own

    def __str__(self) -> str:
        return " ".join([self.design, *self.options])


PLAIN = Habit("NONE")
HABITS = [
    Habit("CLOCK_IN_SCRIPT"),
    Habit("CLOCK_BY_NBA"),
    Habit("SECOND_CLOCK"),
    Habit("FLOP_DELAY"),
    Habit(DELAYED_CORE),
    Habit("SAMPLE_AFTER_EDGE"),
    Habit("SEED_AT_TIME_ZERO"),
    Habit("FINAL_BLOCK"),
    Habit("TRACE_FILE", ("--keep=failed",)),
    Habit("TRACE_FILE", is_limited=False),
    Habit("TRACE_DISPLAY", is_limited=False),
]


@dataclass(frozen=True)
class Timing:
    seconds: dict[str, float]
    last_output: str


def delay_flops(source: str) -> str:
    """Puts `#1` after each `<=` that is the first assignment of a statement, outside brackets."""
    depth, has_assigned = 0, False

    def edit(token: re.Match[str]) -> str:
        nonlocal depth, has_assigned
        text = token[0]
        depth += (text in "([{") - (text in ")]}")
        if depth or text not in (";", "=", "<="):
            return text
        is_flop = text == "<=" and not has_assigned
        has_assigned = text != ";"
        return "<= #1" if is_flop else text

    return re.sub(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"])*"|[=!<>]=+|[][(){};=]', edit, source)


def choose(names: list[str]) -> list[Habit]:
    if unknown := set(names) - {habit.design for habit in HABITS}:
        sys.exit(f"no such habit: {', '.join(sorted(unknown))}")
    return [habit for habit in HABITS if not names or habit.design in names]


def prepare(arguments: argparse.Namespace) -> None:
    subprocess.run([SOCS / "prepare.sh", "--fetch"], check=True)
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    core = ROOT / ".deps" / CORES[arguments.soc]
    delayed = folder / f"delayed_{core.name}"
    delayed.write_text(delay_flops(core.read_text()))
    for design in dict.fromkeys(habit.design for habit in [PLAIN, *choose(arguments.habits)]):
        sources = [HERE / "habits.v", Path(f"{arguments.soc}.v")]
        sources.append(delayed if design == DELAYED_CORE else core)
        words = [arguments.sim, "import", *sources, "--top=habits", "-Wno-lint", f"-D{design}"]
        words += [f"-D{arguments.soc.upper()}", "--set=seed=seed", "-o", folder / f"{design}.json"]
        subprocess.run(words, cwd=SOCS, check=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(arguments: argparse.Namespace, habit: Habit, *more: str) -> Timing:
    on_cpu = arguments.backend == "cpu"
    words = [arguments.sim, arguments.folder.resolve() / f"{habit.design}.json", *habit.options]
    words += [f"--backend={arguments.backend}", *(["--threads=1"] if on_cpu else [])]
    words += [f"--lanes={arguments.lanes or LANES[arguments.backend]}", *arguments.options, *more]
    with tempfile.TemporaryDirectory() as scratch:
        start, cpu_start = time.monotonic(), cpu_seconds()
        done = subprocess.run(words, cwd=scratch, capture_output=True, text=True)
        elapsed, cpu = time.monotonic() - start, cpu_seconds() - cpu_start
    simulated = re.search(r"simulate ([\d.]+) s", done.stderr)
    if done.returncode or not simulated:
        sys.exit(f"{habit} did not run:\n{done.stderr}")
    seconds = {"CPU": cpu} if on_cpu else {"process": elapsed, "simulate": float(simulated[1])}
    return Timing(seconds, "".join(re.findall(r"^out .*", done.stdout, re.MULTILINE)[-1:]))


def time_habit(arguments: argparse.Namespace, habit: Habit) -> Timing:
    """A short first run fills the cache. The fastest of the others counts."""
    run_once(arguments, habit, "--cycles=1", "--allow-limit")
    runs = [run_once(arguments, habit) for _ in range(arguments.repeats)]
    return min(runs, key=lambda run: sum(run.seconds.values()))


def measure(arguments: argparse.Namespace) -> None:
    plain = time_habit(arguments, PLAIN)
    misses = 0
    for habit in [PLAIN, *choose(arguments.habits)]:
        timing = plain if habit is PLAIN else time_habit(arguments, habit)
        ratios = {name: seconds / plain.seconds[name] for name, seconds in timing.seconds.items()}
        is_wrong = not timing.last_output or timing.last_output != plain.last_output
        is_over = habit.is_limited and max(ratios.values()) > arguments.limit
        misses += is_wrong or is_over
        figures = [f"{name} {timing.seconds[name]:7.3f} s {ratios[name]:6.2f}x" for name in ratios]
        verdict = "  WRONG OUTPUT" if is_wrong else "  OVER THE LIMIT" if is_over else ""
        print(f"{habit!s:26}{'   '.join(figures)}{verdict}", flush=True)
    sys.exit(misses > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "measure"])
    parser.add_argument("folder", type=Path, help="of the imported designs")
    parser.add_argument("habits", nargs="*", help="their defines; all by default")
    parser.add_argument("--sim", default=str(ROOT / "build/taro-sim"))
    parser.add_argument("--soc", choices=CORES, default="pico_soc", help="to prepare")
    parser.add_argument("--backend", choices=LANES, default="cpu")
    parser.add_argument("--lanes", type=int, help="1,024 on the CPU and 65,536 on the GPU")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=2, help="on the times as long")
    parser.add_argument("--option", dest="options", action="append", default=[])
    arguments = parser.parse_intermixed_args()
    arguments.sim = Path(shutil.which(arguments.sim) or arguments.sim).resolve()
    (prepare if arguments.action == "prepare" else measure)(arguments)


if __name__ == "__main__":
    main()
