"""Simulates each FOLDER/NAME.sv, and compares what it prints with NAME.expected.

Usage: run_cases.py TARO_SIM FOLDER BACKEND [--OPTION=VALUE...] [NAME...]

The top module is `tb`. check_expected.py checks the expected texts themselves. The status is 77 if
BACKEND is gpu and there is none.
"""

import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "gpu"))
from presence import gpu_tests_are_skipped

SKIPPED = 77


def simulate(sim, source, backend, options):
    words = [sim, source.name, "--top", "tb", "--backend", backend, *options]
    return subprocess.run(words, cwd=source.parent, capture_output=True, timeout=120)


def main():
    sim, folder, backend, *rest = sys.argv[1:]
    if backend == "gpu" and gpu_tests_are_skipped():
        print("skipped: this machine has no GPU")
        return SKIPPED
    options = [word for word in rest if word.startswith("--")]
    names = [word for word in rest if word not in options]
    sources = [Path(folder, f"{name}.sv") for name in names] or sorted(Path(folder).glob("*.sv"))
    failures = 0
    for source in sources:
        done = simulate(Path(sim).resolve(), source, backend, options)
        message = done.stderr.decode(errors="replace")
        if done.returncode != 0 or done.stdout != source.with_suffix(".expected").read_bytes():
            failures += 1
            print(f"FAIL {source.name}\n{done.stdout.decode(errors='replace')}{message}")
    print(f"{len(sources) - failures} passed, {failures} failed")
    return 0 if sources and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
