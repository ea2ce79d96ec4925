"""The shared library as its users meet it: the two examples, and the names that it exports."""

import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from support import BUILD, ROOT, Case

LIBRARY = BUILD / "libtaro.so"
DESIGN = ROOT / "netlists/riscv/design.json"


class Library(Case):
    def output(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_c_example(self):
        text = self.output(BUILD / "examples/library/faults", DESIGN, "cpu")
        self.assertIn(text, (ROOT / "docs/library.md").read_text())
        alone = self.taro(DESIGN)
        self.assertIn("CRC 0x" + re.search(r"result is (\w+)", text)[1], alone.stdout)

    def test_python_example(self):
        text = self.output(
            sys.executable, ROOT / "examples/library/tables.py", LIBRARY, DESIGN, "cpu"
        )
        self.assertEqual(re.findall(r"(\d+) of 1000 lanes agree", text), ["1000", "1000"])

    def test_a_decimal_comma_is_refused(self):
        rules = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
        script = "import locale, sys, tables; locale.setlocale(locale.LC_NUMERIC, 'comma'); "
        made = self.folder / "comma"
        subprocess.run(["localedef", "-c", made], input=rules.encode(), capture_output=True)
        if not (made / "LC_NUMERIC").exists():
            self.skipTest("localedef has no character maps")
        done = subprocess.run(
            [sys.executable, "-B", "-c", script + "tables.main(*sys.argv[1:])", LIBRARY, DESIGN],
            cwd=ROOT / "examples/library",
            env=os.environ | {"LOCPATH": str(self.folder)},
            capture_output=True,
            text=True,
            timeout=200,
        )
        self.assertIn("RuntimeError: the locale's decimal point", done.stderr)

    def test_it_exports_what_the_headers_declare(self):
        text = "".join(path.read_text() for path in (ROOT / "include/taro").glob("*.h"))
        declared = set(
            re.findall(r"^(?!typedef|static)\w[^(\n]*\b(taro_\w+)\(", text, re.MULTILINE)
        )
        listed = self.output("nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY)
        self.assertEqual(set(listed.split()), declared)

    def test_only_a_failed_allocation_prints(self):
        listed = self.output("nm", "-A", "--undefined-only", *BUILD.glob("[sw]*/**/libtaro_*.a"))
        calls = "exit|_exit|stdout|stderr|perror|printf|puts|putchar"
        found = re.findall(rf"([^:]+):\s+U ({calls})$", listed, re.MULTILINE)
        self.assertEqual(found, [("arena.c.o", "stderr")])

    def test_the_command_line_includes_only_public_headers(self):
        for path in (ROOT / "sim/cli").glob("*.[ch]"):
            for header in re.findall(r'#include "(.*)"', path.read_text()):
                self.assertRegex(header, r"^(taro|sim/cli)/", path)
