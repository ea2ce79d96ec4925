"""Runs the commands of the README and the tutorials, and checks what they say is printed."""

import json
import os
import re
import subprocess
import sys
import unittest
from xml.etree import ElementTree

from support import BUILD, ROOT, Case

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Pages(Case):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}

    def shell(self, script, folder=None):
        return subprocess.run(
            ["bash", "-ec", script],
            cwd=folder or self.folder,
            env=self.env,
            text=True,
            timeout=500,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def script(self, text):
        """It runs in the checkout, and its PATH lasts. scripts/test.sh is what runs this test."""
        lines = [line for line in text.splitlines() if not line.startswith("scripts/test.sh")]
        done = self.shell("\n".join([*lines, 'printf "\\n%s" "$PATH"']), ROOT)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.env["PATH"] = done.stdout.splitlines()[-1]

    def session(self, text):
        """Each line shown is printed, in order; … is any text. A failed lane means status 1."""
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            if assigned := re.fullmatch(r'(\w+)="(.*)"', command):
                self.env[assigned[1]] = assigned[2]
            done = self.shell(command)
            self.assertEqual(done.returncode, bool(re.search(r" [1-9]\d* fail,", step)), done)
            printed = iter(done.stdout.splitlines())
            for line in shown:
                pattern = ".*".join(map(re.escape, line.split("…")))
                found = any(re.fullmatch(pattern, each.rstrip()) for each in printed)
                self.assertTrue(found, f"{command}\ndid not print\n{line}\nbut\n{done.stdout}")

    def excerpt(self, text):
        examples = "".join(path.read_text() for path in ROOT.glob("netlists/*/*.sv"))
        self.assertIn(" ".join(text.split()), " ".join(examples.split()))

    def follow(self, page):
        """A block of SystemVerilog is saved under the name that was last mentioned."""
        text = page.read_text()
        for block in BLOCK.finditer(text):
            kind, body = block.groups()
            if kind == "systemverilog":
                name = re.findall(r"`(\w+\.sv)`", text[: block.start()])[-1]
                (self.folder / name).write_text(body)
            else:
                {"sh": self.script, "console": self.session, "verilog": self.excerpt}[kind](body)

    @unittest.skipUnless(BUILD == ROOT / "build", "the scripts know only build/")
    def test_the_readme(self):
        (self.folder / "netlists").symlink_to(ROOT / "netlists")
        self.env["HOME"] = str(self.folder)
        self.follow(ROOT / "README.md")
        self.assertEqual(
            self.shell("which taro-sim").stdout, f"{self.folder}/.local/bin/taro-sim\n"
        )
        self.assertIn("$scope module dut", (self.folder / "fifo.vcd").read_text())

    def test_moving_a_verilator_regression(self):
        (self.folder / "netlists").symlink_to(ROOT / "netlists")
        text = (ROOT / "docs/harness.md").read_text().replace("\n   ", "\n")
        sessions = [body for kind, body in BLOCK.findall(text) if kind == "console"]
        self.assertEqual(len(sessions), 4)
        for body in sessions:
            self.session(body)

    def test_the_campaigns(self):
        (self.folder / "netlists").symlink_to(ROOT / "netlists")
        for page in "faults", "mutants":
            self.session(BLOCK.search((ROOT / f"docs/{page}.md").read_text())[2])

    def test_the_tutorial(self):
        (self.folder / "netlists").symlink_to(ROOT / "netlists")
        self.follow(ROOT / "docs/tutorial.md")
        for waves in "taro-out/default-1902.vcd", "1902.vcd":
            self.assertRegex((self.folder / waves).read_text(), r"\$var \w+ 2 \S+ last ")
        self.assertEqual(
            len(ElementTree.parse(self.folder / "junit.xml").findall(".//testcase")), 20000
        )
        self.assertIn("arbiter.sv", (self.folder / "coverage.dat").read_text())


class Chart(Case):
    def draw(self, *files):
        words = [sys.executable, ROOT / "bench/chart.py", *files, "-o", "chart.svg"]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True)

    def test_the_readmes_is_that_of_the_results(self):
        self.assertEqual(self.draw(*ROOT.glob("bench/results/*.json")).stderr, "")
        drawn, kept = self.folder / "chart.svg", ROOT / "docs/throughput.svg"
        self.assertTrue(drawn.read_text() == kept.read_text(), "draw it again: docs/bench.md")

    def test_points_lie_at_their_rates(self):
        rows = [{"lanes": 4**i, "lane_cycles_per_second": 10 ** (3 + i)} for i in range(3)]
        verilator = {"measured": True, "processes": 1, "one_process": 1e4}
        bench = {"backend": "gpu", "description": "<a & b>", "rows": rows, "verilator": verilator}
        (self.folder / "d.json").write_text(json.dumps(bench))
        self.assertEqual(self.draw("d.json").stderr, "")
        svg = ElementTree.parse(self.folder / "chart.svg")
        low, middle, high = (float(dot.get("cy")) for dot in svg.findall(".//{*}circle"))
        self.assertGreater(low, middle)
        self.assertAlmostEqual(low - middle, middle - high, delta=0.2)
        dashed = svg.find(".//{*}polyline[@stroke-dasharray]")
        self.assertEqual(float(dashed.get("points").split(",")[-1]), middle)
        self.assertIn("taro-sim on <a & b>", svg.getroot().itertext())

    def test_another_file_is_refused(self):
        done = self.draw(ROOT / "netlists/lfsr/design.json")
        self.assertEqual(done.returncode, 2)
        self.assertIn("design.json as the results of taro-sim bench", done.stderr)
