"""Tests that write a small testbench of their own, and run it on the interpreter."""

import json

import junitparser
from machine import MachineCase


class SourceCase(MachineCase):
    def source(self, body, *, ports="", others=""):
        """The words that run a module `tb` with this body."""
        self.write("tb.sv", f"module tb{ports};\n{body}\nendmodule\n{others}")
        return ["tb.sv", "--top=tb", "--backend=interp", "--replays=0"]

    def with_tests(self, *tests):
        return "--tests=" + self.write("tests.json", json.dumps({"format": 1, "tests": tests}))

    def messages(self, *words, status=1):
        """Of each lane; None if it does not count as failed."""
        return [lane.get("message") for lane in self.lanes(*words, status=status)]

    def cases(self, name):
        (suite,) = junitparser.JUnitXml.fromfile(str(self.folder / name))
        self.assertEqual(suite.failures + suite.errors, sum(bool(case.result) for case in suite))
        return list(suite)

    def edit_json(self, name, change):
        document = json.loads(self.text(name))
        change(document)
        self.write(name, json.dumps(document))
