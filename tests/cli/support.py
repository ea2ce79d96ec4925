"""Runs taro-sim in a scratch folder, and models its documented algorithms."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).resolve().parents[1] / "gpu"))
from presence import gpu_tests_are_skipped

ROOT = Path(__file__).resolve().parents[2]
VERILATOR = os.environ.get("TARO_VERILATOR", str(ROOT / ".deps/verilator/bin/verilator"))
BUILD = Path(os.environ.get("TARO_BUILD", ROOT / "build"))
SIM = BUILD / "taro-sim"
DESIGNS = ROOT / "tests/cli/designs"
_imports = tempfile.TemporaryDirectory()


@functools.cache
def design(name, *options, folder=DESIGNS):
    """The design.json of NAME.sv."""
    path = Path(tempfile.mkdtemp(dir=_imports.name), f"{name}.json")
    words = [SIM, "import", f"{name}.sv", "--top", name, "-o", path, *options]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return path


def bench(name):
    return BUILD / f"tests/cli/{name}.so"


def backends():
    return ["interp", "cpu"] + ([] if gpu_tests_are_skipped() else ["gpu"])


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def text(self, name):
        return (self.folder / name).read_text()

    def tool(self, *words, **options):
        """Another program, which must succeed. Gives its standard output."""
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout[-2000:] + done.stderr)
        return done.stdout

    def taro(self, *words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        options.setdefault("encoding", "latin-1")
        done = subprocess.run([SIM, *map(str, words)], cwd=self.folder, timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, *words, status=0):
        self.last = self.taro(*words, "--results=results.json", status=status)
        return json.loads((self.folder / "results.json").read_bytes())

    def lanes(self, *words, status=0):
        return self.report(*words, status=status)["lanes"]

    def refused(self, words, *phrases, status=2, **options):
        """One message on standard error that holds each phrase, and nothing else."""
        done = self.taro(*words, status=status, **options)
        lines = [
            line
            for line in done.stderr.splitlines()
            if not line.startswith(("warning:", "progress:"))
        ]
        self.assertEqual(len(lines), 1, done.stderr)
        self.assertTrue(lines[0].startswith("taro-sim: "), done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, lines[0])

    def interrupt(self, how, *words):
        """Sends the signal once the file that the last word names has grown, and gives its path."""
        path, deadline = self.folder / words[-1], time.monotonic() + 100
        with subprocess.Popen([SIM, *words], cwd=self.folder, stderr=subprocess.DEVNULL) as child:
            while time.monotonic() < deadline and not (path.exists() and path.stat().st_size > 1e5):
                time.sleep(0.002)
            child.send_signal(how)
        return path

    def peak_kibibytes(self, *words, status=0):
        """From /proc, since what wait4 reports starts at this process's own peak."""
        child = subprocess.Popen(
            [SIM, *map(str, words), "--results=/dev/stderr"],
            cwd=self.folder,
            env={**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        with child:
            child.stderr.read(1)  # with 1,000 lanes, the rest of the report fills the pipe
            text = Path(f"/proc/{child.pid}/status").read_text()
            child.stderr.read()
        self.assertEqual(child.returncode, status)
        fields = dict(line.split(":", 1) for line in text.splitlines())
        return int(fields.get("VmHWM", fields["VmRSS"]).split()[0])


M32, M64 = 2**32 - 1, 2**64 - 1


def mix(x):
    x &= M32
    x = (x ^ x >> 16) * 0x7FEB352D & M32
    x = (x ^ x >> 15) * 0x846CA68B & M32
    return x ^ x >> 16


def draw(seed, name, limb, cycle):
    site = limb
    for byte in name.encode():
        site = mix(site + 0x9E3779B9) ^ byte
    site = mix(site)
    first = mix(seed + 0x9E3779B9)
    second = mix(first ^ seed >> 32)
    return mix(mix(cycle * 0x9E3779B9 + (first ^ site)) + second + site + (cycle >> 32))


def signature(limbs, text, verdict, cycles):
    a = b = 0
    for limb in limbs:
        a = (a ^ limb) * 0x7FEB352D + 0x9E3779B9 & M32
        a ^= a >> 15
        b = b * 0x846CA68B + a & M32
    text_hash = 0xCBF29CE484222325
    for byte in text.encode():
        text_hash = (text_hash ^ byte) * 0x100000001B3 & M64
    x = 0
    for word in (b << 32 | a, text_hash, ["limit", "pass", "fail"].index(verdict), cycles):
        x = (x ^ word) + 0x9E3779B97F4A7C15 & M64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & M64
        x = (x ^ x >> 27) * 0x94D049BB133111EB & M64
        x ^= x >> 31
    return f"{x:016x}"


class OwnCacheCase(Case):
    def setUp(self):
        """What earlier runs have needed is forgotten, so that each test starts small."""
        super().setUp()
        cache = mock.patch.dict(os.environ, TARO_CACHE=str(self.folder / "cache"))
        cache.start()
        self.addCleanup(cache.stop)
