"""The man page and the completion, which are both made from --help."""

import re
import shutil
import subprocess
import unittest

from support import BUILD, ROOT, SIM, Case

COMMANDS = ["import", "compare", "bench", "info", "merge", "doctor"]
COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
compopt() { echo "<$2>"; }
_taro_sim "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


class Help(Case):
    def complete(self, *words):
        """What bash is offered for the last word, with <how> it is to complete file names."""
        script = ROOT / "packaging/completion.bash"
        words = ["bash", "-c", COMPLETE, "bash", script, SIM, *words]
        return subprocess.check_output(words, cwd=self.folder, text=True).split()

    def options(self, *command):
        return re.findall(r"^  (?:-., )?(--\S+)", self.taro(*command, "--help").stdout, re.M)

    @unittest.skipUnless(shutil.which("groff"), "no groff")
    def test_the_man_page_has_every_command_and_option(self):
        words = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "packaging/taro-sim.1"]
        done = subprocess.run(words, capture_output=True, text=True)
        self.assertEqual(done.stderr, "")
        entries = re.findall(r"^ {7}(?:-., )?(--\S+)", done.stdout, re.M)
        for command in COMMANDS:
            self.assertIn(f"taro-sim {command} ", done.stdout)
            self.assertLessEqual(set(self.options(command)), set(entries))
        self.assertLessEqual(set(self.options()), set(entries))

    def test_commands_and_files_come_first(self):
        (self.folder / "core.sv").touch()
        self.assertEqual(self.complete("co"), ["<filenames>", "core.sv", "compare"])

    def test_each_command_has_its_own_options(self):
        self.assertEqual(self.complete("d.json", "--la"), ["--lanes", "--language"])
        self.assertEqual(self.complete("t.sv", "--x-initial", "f"), ["fast"])
        self.assertEqual(self.complete("merge", "--la"), [])
        self.assertEqual(self.complete("compare", "d.json", "--pert"), ["--perturb"])
        self.assertEqual(self.complete("d.json", "--pert"), [])
        self.assertEqual(self.complete("import", "--outp"), ["--output"])

    def test_values_suit_the_option(self):
        self.assertEqual(self.complete("--backend", ""), ["auto", "gpu", "cpu", "interp"])
        self.assertEqual(self.complete("d.json", "--form", "=", "s"), ["sliced"])
        self.assertEqual(self.complete("d.json", "--init", "="), ["zero", "ones", "random"])
        self.assertEqual(self.complete("d.json", "--lanes", ""), [])
        self.assertEqual(self.complete("d.json", "--out", ""), ["<dirnames>"])
        for words in ["d.json", "--vcd"], ["import", "-o"], ["d.json", "--resume"], ["info"]:
            self.assertEqual(self.complete(*words, ""), ["<default>"])
