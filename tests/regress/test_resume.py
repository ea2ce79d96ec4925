"""A run that is cut off, or whose disk is full, loses nothing."""

import json
import os
import resource
import signal
import subprocess
import time

import junitparser
from machine import FINISH, MachineCase, binary
from support import SIM

REPORTS = ["--results=r.json", "--junit=j.xml", "--coverage=c.dat", "--cover-set=s.json"]


class Resume(MachineCase):
    def setUp(self):
        super().setUp()
        self.words = [*self.mixed(150), "--backend=interp", "--threads=1", "--replays=0", *REPORTS]
        self.journal = self.folder / "r.json.journal"

    def outcome(self):
        lanes = json.loads(self.text("r.json"))["lanes"]
        cases = self.text("j.xml").split("\n", 3)[3]
        return lanes, cases, self.text("c.dat"), self.text("s.json")

    def cut(self, number, gate, *words):
        """Sends the signal once more verdicts are recorded. The log `gate` is a pipe until then, so
        that the run cannot end first."""
        size = self.journal.stat().st_size if self.journal.exists() else 1000
        gate = self.folder / "parts" / gate
        gate.parent.mkdir(exist_ok=True)
        os.mkfifo(gate)
        command = [SIM, *self.words, "--out=parts", "--batch=8", *words]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}

        def heed():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        with subprocess.Popen(command, cwd=self.folder, preexec_fn=heed, **quiet) as child:
            while not self.journal.exists() or self.journal.stat().st_size <= size:
                self.assertIsNone(child.poll())
                time.sleep(0.005)
            child.send_signal(number)
            with open(os.open(gate, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
                summary = child.communicate()[1]
                gate.unlink()
                gate.write_bytes(pipe.read())
        self.assertEqual(child.returncode, -number, summary)
        return summary

    def test_after_each_signal(self):
        self.taro(*self.words, "--out=whole", status=1)
        whole = self.outcome()
        self.assertFalse(self.journal.exists())
        ended = 0
        for number, gate in [(signal.SIGINT, "finish-90.log"), (signal.SIGTERM, "fatal-90.log")]:
            self.assertIn("CUT", self.cut(number, gate, *["--resume"] * bool(ended)))
            report = json.loads(self.text("r.json"))
            self.assertFalse(report["complete"])
            self.assertTrue(ended < len(report["lanes"]) < report["planned"])
            self.assertTrue(all(lane in whole[0] for lane in report["lanes"]))
            (suite,) = junitparser.JUnitXml.fromfile(str(self.folder / "j.xml"))
            self.assertIn("the run was cut", list(suite)[-1].result[0].message)
            ended = len(report["lanes"])
        self.cut(signal.SIGKILL, "flag-90.log", "--resume")
        with self.journal.open("ab") as journal:
            journal.write(self.journal.read_bytes()[:40])  # as if it had died while it wrote
        self.refused([*self.words, "--resume", "--seed=2"], "another run")

        first = self.folder / "parts/finish-1.log"
        first.write_bytes(b"not run again")
        self.assertIn(
            "resumed: ", self.taro(*self.words, "--out=parts", "--resume", status=1).stderr
        )
        self.assertEqual(self.outcome(), whole)
        self.assertEqual(self.logs("parts"), self.logs("whole") | {first.name: b"not run again"})
        again = self.taro(*self.words, "--resume", status=1).stderr
        self.assertIn(f"resumed: {len(whole[0])} of {len(whole[0])}", again)
        self.assertEqual(self.outcome(), whole)

    def test_a_changed_program_is_another_run(self):
        self.cut(signal.SIGKILL, "fatal-1.log")
        self.write("programs/0.bin", binary([FINISH]))
        self.refused([*self.words, "--resume"], "another run")

    def test_a_full_disk(self):
        self.words += ["--test=f*"]
        self.taro(*self.words, status=1)
        whole, names = self.outcome(), set(self.folder.iterdir())
        for limit, victim in [(2000, "r.json.journal"), (45000, "")]:

            def fill(limit=limit):
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            done = self.taro(*self.words, status=3, preexec_fn=fill)
            self.assertIn(f"{victim}: File too large", done.stderr)
            self.assertEqual(self.outcome(), whole)
            self.assertEqual(set(self.folder.iterdir()) - {self.journal}, names)
        self.taro(*self.words, "--resume", status=1)
        self.assertEqual(self.outcome(), whole)
        self.refused([*self.words, "--junit=/dev/full"], "No space left", status=3)
