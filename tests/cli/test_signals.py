"""A signal outside a run leaves no temporary folder and no process behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

from support import SIM, VERILATOR, Case


def is_running(pid):
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class Signals(Case):
    def wait_until(self, holds):
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def check(self, how, *words, **environment):
        """The program `stuck` has a child, which notes its id and sleeps."""
        noted = self.folder / "pid"
        noted.unlink(missing_ok=True)
        script = f"""#!/bin/sh
            [ "$1" = --version ] && exec "{VERILATOR}" --version
            sleep 100 & echo $! > "{noted}.new"; mv "{noted}.new" "{noted}"; wait"""
        for name in ["bin/stuck", "bin/c++"]:
            (self.folder / self.write(name, script)).chmod(0o755)
        (self.folder / "tmp").mkdir(exist_ok=True)
        places = {"TMPDIR": self.folder / "tmp", "TARO_CACHE": self.folder / "cache"}
        with subprocess.Popen(
            [SIM, *words],
            cwd=self.folder,
            env={**os.environ, **places, **environment},
            preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
        ) as child:
            self.wait_until(noted.exists)
            self.assertTrue(list(self.folder.rglob("scratch-*")))
            child.send_signal(how)
        self.assertEqual(child.returncode, -how)
        self.assertEqual(list(self.folder.rglob("scratch-*")), [])
        self.wait_until(lambda: not is_running(int(noted.read_text())))

    def test_while_verilator_runs(self):
        self.write("tb.sv", "module tb; endmodule")
        for how in [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]:
            self.check(how, "import", "tb.sv", TARO_VERILATOR=self.folder / "bin/stuck")

    def test_while_c_code_is_compiled(self):
        self.write("tb.sv", 'module tb; import "DPI-C" function void f(); initial f(); endmodule')
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        self.check(signal.SIGTERM, "tb.sv", self.write("f.cpp", ""), PATH=path)
