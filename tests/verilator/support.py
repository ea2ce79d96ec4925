"""Running the program, for the tests of compare and bench."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARO_SIM = str(Path(os.environ.get("TARO_BUILD", ROOT / "build"), "taro-sim"))
SKIPPED = 77


class Case(unittest.TestCase):
    """Each class has a scratch folder, in which its commands run."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="taro test ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def command(cls, *words, status=0, env=None):
        done = subprocess.run(
            [str(word) for word in words],
            cwd=cls.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != status:
            raise AssertionError(
                f"{words} ended with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
            )
        return done

    @classmethod
    def taro(cls, *words, **options):
        return cls.command(TARO_SIM, *words, **options)

    def bare_machine(self):
        """The environment of a machine with no Verilator and an empty cache."""
        return {
            "TARO_VERILATOR": str(self.folder / "no-verilator"),
            "TARO_CACHE": tempfile.mkdtemp(dir=self.folder),
        }

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())

    def report(self, *words):
        self.taro(*words, "--results", "results.json")
        return self.read_json("results.json")

    def assert_agrees(self, *words, **options):
        report = self.taro("compare", *words, **options).stderr
        self.assertIn("IDENTICAL", report)
        return report
