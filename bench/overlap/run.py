#!/usr/bin/env python3
"""Measures how well a CPU testbench overlaps the GPU, beside a scheduler whose workers wait.

Run it in the folder that pack.sh makes. Other options go to taro-sim.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LOADS = {"light": 0.0, "balanced": 1.0, "heavy": 3.0}  # a batch's CPU time over its kernel's


@dataclass
class Measure:
    seconds: float
    host: float  # seconds in the testbench, over all workers
    kernel: float
    shape: str
    mebibytes: float
    digest: str


@dataclass
class Runner:
    command: list[str]
    lanes: int

    def run(self, work: object, workers: int, *options: str, lanes: int = 0) -> Measure:
        with tempfile.TemporaryDirectory() as scratch:
            results, log = Path(scratch, "results.json"), Path(scratch, "log")
            words = [f"--testbench-arg={work}", f"--threads={workers}", f"--results={results}"]
            with log.open("w") as stream:
                child = subprocess.Popen(
                    [*self.command, *words, f"--lanes={lanes or self.lanes}", *options],
                    stderr=stream,
                )
                _, status, usage = os.wait4(child.pid, 0)
                child.returncode = status
            if status != 0:
                sys.exit(log.read_text())
            head, _, tail = results.read_text().partition('"lanes":')
        report = json.loads(head + '"lanes": []}')
        plan = report["schedule"]
        return Measure(
            seconds=report["seconds"]["simulate"],
            host=plan["seconds"]["stimulus"] + plan["seconds"]["checking"],
            kernel=plan["seconds"]["kernel"],
            shape=f"{plan['batches']}x{plan['batch']}, {plan['window']}, {plan['ring']}: "
            + plan["bound"],
            mebibytes=usage.ru_maxrss / 1024,
            digest=hashlib.sha256(tail.encode()).hexdigest(),
        )


def calibrate(runner: Runner, batch: int) -> dict[str, int]:
    """The rounds of decoding that give each load, from one batch on its own. Light is the least."""
    probe = 200
    plain = runner.run(1, 1, f"--batch={batch}", lanes=batch)
    busy = runner.run(probe, 1, f"--batch={batch}", lanes=batch)
    per_round = max(busy.host - plain.host, busy.host / 2) / probe
    print(f"one batch: kernel {busy.kernel * 1e3:.1f} ms, CPU {plain.host * 1e3:.1f} ms", end="")
    print(f" and {per_round * 1e3:.2f} ms a round")
    return {
        name: 1 + max(0, round((ratio * busy.kernel - plain.host) / per_round)) if ratio else 0
        for name, ratio in LOADS.items()
    }


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--sim", default=HERE / "taro-sim")
    parser.add_argument("--design", default=HERE / "design.json")
    parser.add_argument("--testbench", default=HERE / "overlap.so")
    parser.add_argument("--backend", default="gpu")
    parser.add_argument("--lanes", type=int, default=32768)
    parser.add_argument("--batch", type=int, default=1024)
    parser.add_argument("--cycles", default="6000")
    parser.add_argument("--workers", default="1,2,4,8")
    parser.add_argument("--blocking-workers", default="1,2,4,8", help="where the baseline runs")
    parser.add_argument("--loads", default=",".join(LOADS))
    return parser.parse_known_args()


def main() -> None:
    args, extra = parse_arguments()
    command = [str(args.sim), str(args.design), f"--testbench={args.testbench}", *extra]
    runner = Runner([*command, f"--backend={args.backend}", f"--cycles={args.cycles}"], args.lanes)
    batch = f"--batch={args.batch}"
    rounds = calibrate(runner, args.batch)
    alone = runner.run("idle", 8, batch)
    print(f"GPU alone: {alone.seconds:.3f} s ({alone.shape})\n")
    print("| load | workers | seconds | ideal | over | blocking | gain | MiB | blocking MiB |")
    print("| --- " * 9 + "|", flush=True)
    for load in args.loads.split(","):
        first = None
        for workers in args.workers.split(","):
            ours = runner.run(rounds[load], workers, batch)
            first = first or ours
            ideal = max(ours.host / int(workers), alone.seconds)
            row = f"| {load} | {workers} | {ours.seconds:.3f} | {ideal:.3f} "
            row += f"| {ours.seconds / ideal - 1:.0%} "
            other = ours
            if workers in args.blocking_workers.split(","):
                other = runner.run(rounds[load], workers, batch, "--blocking")
                row += f"| {other.seconds:.3f} | {other.seconds / ours.seconds:.2f} "
                row += f"| {ours.mebibytes:.0f} | {other.mebibytes:.0f} |"
            else:
                row += f"| | | {ours.mebibytes:.0f} | |"
            row += f" {rounds[load]} rounds, CPU {ours.host:.3f} s, kernels {ours.kernel:.3f} s"
            print(f"{row}; {ours.shape}", flush=True)
            if {ours.digest, other.digest} != {first.digest}:
                sys.exit("the results differ")


if __name__ == "__main__":
    main()
