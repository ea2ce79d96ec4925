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


def check_all(folder, names, complaint):
    """`complaint` says what is wrong with a source, or gives None. Returns the exit status."""
    sources = [Path(folder, f"{name}.sv") for name in names] or sorted(Path(folder).glob("*.sv"))
    failures = [f"FAIL {s.name}: {why}" for s in sources if (why := complaint(s)) is not None]
    print(*failures, f"{len(sources) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 0 if sources and not failures else 1


def main(sim, folder, backend, *rest):
    if backend == "gpu" and gpu_tests_are_skipped():
        print("skipped: this machine has no GPU")
        return SKIPPED
    options = [word for word in rest if word.startswith("--")]

    def complaint(source):
        words = [Path(sim).resolve(), source.name, "--top", "tb", "--backend", backend, *options]
        done = subprocess.run(words, cwd=source.parent, capture_output=True, timeout=120)
        if done.returncode != 0 or done.stdout != source.with_suffix(".expected").read_bytes():
            return "it prints:\n" + (done.stdout + done.stderr).decode(errors="replace")

    return check_all(folder, [word for word in rest if word not in options], complaint)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
