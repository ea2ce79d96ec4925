"""The designs in harnesses/, each imported once."""

import functools
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, SIM

HARNESSES = ROOT / "tests/cli/harnesses"
_built = tempfile.TemporaryDirectory()


@functools.cache
def harness(name, *options):
    """The words that run NAME.sv under NAME.cpp."""
    path = Path(tempfile.mkdtemp(dir=_built.name), "design.json")
    words = [SIM, "import", "--cc", "--exe", f"{name}.sv", f"{name}.cpp", "--top-module", name]
    done = subprocess.run(
        [*words, "-o", path, *options], cwd=HARNESSES, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return path, "--host-code", path.with_suffix(".so")


def rich(forks=False):
    return harness("rich", "--coverage-user", *(["-CFLAGS", "-DFORKS"] if forks else []))
