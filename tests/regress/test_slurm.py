"""scripts/slurm.sh, on a Slurm of one node that this test starts.

That Slurm has no authentication, so it lives in namespaces of its own: its network has nothing but
a loopback interface, and all of its processes end with the test.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import time
import unittest
from pathlib import Path

import junitparser
from machine import MachineCase
from support import ROOT, SIM

SKIPPED = 77
UNSHARE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
MailProg=/bin/true
PluginDir={plugins}
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
"""


def find_slurm():
    """The prefix under which Debian's packages lie."""
    prefixes = [ROOT / ".deps/debian/usr", Path("/usr")]
    return next((usr for usr in prefixes if (usr / "sbin/slurmctld-wlm").exists()), None)


def raise_loopback():
    """Slurm resolves no address unless the machine has one besides 127.0.0.1."""
    set_flags, set_address, up = 0x8914, 0x8916, 1
    second = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))
        fcntl.ioctl(any_socket, set_address, second)


class Slurm(MachineCase):
    def start_slurm(self):
        self.assertEqual(os.getpid(), 1)
        raise_loopback()
        socket.sethostname("localhost")
        usr, state = find_slurm(), self.folder / "slurm"
        (plugins,) = usr.glob("lib/*/slurm-wlm")
        self.write("slurm/slurm.conf", CONFIGURATION.format(plugins=plugins, folder=state))
        os.environ["SLURM_CONF"] = str(state / "slurm.conf")
        os.environ["PATH"] = f"{usr}/bin:{os.environ['PATH']}"
        os.environ["LD_LIBRARY_PATH"] = f"{plugins}:{plugins.parent}"
        for words in [["slurmctld-wlm"], ["slurmd-wlm", "-d", usr / "sbin/slurmstepd-wlm"]]:
            with (state / "log").open("a") as log:
                daemon = subprocess.Popen([usr / "sbin" / words[0], *words[1:], "-D"], stderr=log)
            self.addCleanup(daemon.wait)
            self.addCleanup(daemon.kill)
        self.wait_for(["sinfo", "--noheader", "--format=%t"], "idle\n")

    def wait_for(self, words, output):
        deadline = time.monotonic() + 60
        while (seen := subprocess.run(words, capture_output=True, text=True).stdout) != output:
            self.assertLess(time.monotonic(), deadline, seen + self.text("slurm/log"))
            time.sleep(0.2)

    def test_an_array_and_its_merge(self):
        self.start_slurm()
        odd = "night 100%a $(touch hit)"
        words = [*self.mixed(10), "--backend=interp", f"+note={odd}"]
        command = [ROOT / "scripts/slurm.sh", "--coverage", "--time=5", "3", odd, SIM, *words]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        self.wait_for(["squeue", "--noheader"], "")

        lanes = self.lanes(*words, "--coverage=whole.dat", status=1)
        self.assertIn(f"{len(lanes)} lanes", self.text(f"{odd}/merge.log"))
        merged = json.loads(self.text(f"{odd}/results.json"))
        self.assertEqual((merged["complete"], merged["lanes"]), (True, lanes))
        self.assertEqual(self.text(f"{odd}/coverage.dat"), self.text("whole.dat"))
        (suite,) = junitparser.JUnitXml.fromfile(str(self.folder / odd / "junit.xml"))
        self.assertEqual(suite.tests, len(lanes))
        self.assertIn("<!doctype html>", self.text(f"{odd}/report.html"))
        self.assertFalse((self.folder / "hit").exists())


if __name__ == "__main__":
    if os.getpid() == 1 and sys.argv[1:] == ["inside"]:
        unittest.main(argv=sys.argv[:1])
    if not find_slurm() or subprocess.run([*UNSHARE, "true"]).returncode:
        print("skipped: this needs Slurm's packages, and the right to make namespaces")
        sys.exit(SKIPPED)
    os.execvp("unshare", [*UNSHARE, sys.executable, "-B", __file__, "inside"])
