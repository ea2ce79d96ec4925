"""Other tools read our waves, and we replay theirs. Each test is skipped without its tool."""

import importlib.util
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

import vcd
from support import DESIGNS, Case, design, draw

SOURCES = [DESIGNS / name for name in ["names.sv", "sampler.sv", "recorder.sv"]]
VERILATOR = os.environ.get("TARO_VERILATOR")


def run(folder, *words):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def histories(signals):
    """The last value at each time, where it changes. Every firing of an event counts."""
    found = {}
    for name, wave in signals.items():
        kept = found[name] = []
        for time, value in dict(wave.changes).items():
            if wave.kind == "real" and value is not None:
                value = float(f"{value:.16g}")
            if wave.kind == "event" and value != 1:
                continue
            if wave.kind == "event" or not kept or kept[-1][1] != value:
                kept.append((time, value))
    return found


def read_with_wellen(path):
    import pywellen

    waves = pywellen.Waveform(str(path))
    found = {}
    for variable in waves.all_vars():
        known = [(t, None if isinstance(v, str) or v != v else v) for t, v in variable.signal]
        kind = "real" if variable.is_real else "wire"
        found[variable.full_name.replace(".[", "[")] = vcd.Signal(kind, 0, "", "", known)
    return found


class Readers(Case):
    def cases(self):
        """The files of each run, and what its VCD holds."""
        (self.folder / "dumper.sv").write_text(
            (DESIGNS / "dumper.sv").read_text().replace('"dumped.vcd"', '"w.fst"')
        )
        self.taro(design("dumper"), "+all")
        self.taro("dumper.sv", "--top=dumper", "+all")
        (self.folder / "dumped.vcd").rename(self.folder / "w.vcd")
        yield vcd.read((self.folder / "w.vcd").read_text())
        for words in [
            [design("names"), "--cycles=100"],
            [design("names"), "--cycles=100", "--wave-from=50", "--wave-scope=part*"],
            [design("names"), "--cycles=2", "--wave-from=50"],
            [design("adder"), "--set=rst=0", "--cycles=70000"],  # several blocks of FST
        ]:
            self.taro(*words, "--vcd=w.vcd", "--fst=w.fst")
            yield vcd.read((self.folder / "w.vcd").read_text())

    @unittest.skipUnless(shutil.which("fst2vcd"), "GTKWave is not installed")
    def test_gtkwave(self):
        for timescale, signals, times in self.cases():
            run(self.folder, "vcd2fst", "w.vcd", "converted.fst")
            for name in ["w.fst", "converted.fst"]:
                scale, theirs, their_times = vcd.read(run(self.folder, "fst2vcd", name))
                self.assertEqual((scale, their_times[-1]), (timescale, times[-1]))
                self.assertEqual(histories(theirs), histories(signals))
                for path, wave in signals.items():
                    self.assertEqual(
                        (theirs[path].width, theirs[path].range), (wave.width, wave.range)
                    )

    @unittest.skipUnless(importlib.util.find_spec("pywellen"), "pywellen is not installed")
    def test_wellen(self):
        for _, signals, _ in self.cases():
            lasting = {name: wave for name, wave in signals.items() if wave.kind != "event"}
            for bit in range(2):  # it joins an array of bits into a vector
                lasting.pop(f"names.bits[{bit}]", None)
            for name in ["w.vcd", "w.fst"]:
                theirs = histories(read_with_wellen(self.folder / name))
                self.assertEqual({path: theirs.get(path) for path in lasting}, histories(lasting))

    @unittest.skipUnless(shutil.which("fst2vcd"), "GTKWave is not installed")
    def test_interrupted_fst(self):
        words = [design("adder"), "--set=rst=0", "--cycles=1e15", "--wave-scope=a"]
        path = self.interrupt(signal.SIGTERM, *words, "--fst", "w.fst")
        text = run(self.folder, "fst2vcd", path)
        time, value, _ = text[text.rindex("#", 0, text.rindex("b")) + 1 :].split()[:3]
        self.assertEqual(int(value[1:], 2), draw(1, "a", 0, int(time) // 10))


class Recorders(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.verilated = Path(scratch.name)
        if not VERILATOR:
            return
        # Verilator's makefile names the tools of whoever packaged it.
        flags = "CXX=c++ LINK=c++ AR=ar PYTHON3=python3 CFG_CXXFLAGS_COROUTINES=-std=gnu++20"
        build = [VERILATOR, "--binary", "--trace-vcd", "--trace-structs", "--trace-underscore"]
        build += ["-Wno-fatal", "-MAKEFLAGS", f"{flags} OPT_FAST=-O0 OPT_GLOBAL=-O0"]
        run(cls.verilated, *build, "--top-module", "recorder", *SOURCES)
        cls.printed = run(cls.verilated, "obj_dir/Vrecorder")

    def replay(self, path, printed):
        lane = self.lanes(design("sampler"), f"--stimulus={path}", "--stimulus-check")[0]
        self.assertIn("recorder.dut", self.last.stderr)
        self.assertIn(" ".join(lane["outputs"].values()), printed)
        return lane

    @unittest.skipUnless(VERILATOR, "TARO_VERILATOR is not set")
    def test_verilator(self):
        self.replay(self.verilated / "recorded.vcd", self.printed)

    @unittest.skipUnless(VERILATOR and shutil.which("iverilog"), "Icarus is not installed")
    def test_icarus_and_verilator_agree(self):
        run(self.folder, "iverilog", "-g2012", "-o", "tb", *SOURCES[1:])
        icarus = self.replay("recorded.vcd", run(self.folder, "vvp", "tb"))
        self.assertEqual(icarus, self.replay(self.verilated / "recorded.vcd", self.printed))

    @unittest.skipUnless(shutil.which("ghdl"), "GHDL is not installed")
    def test_ghdl(self):
        run(
            self.folder,
            "ghdl",
            "-c",
            "--std=08",
            DESIGNS / "recorder.vhd",
            "-r",
            "tb",
            "--vcd=g.vcd",
        )
        lane = self.lanes(design("sampler"), "--stimulus=g.vcd")[0]
        self.assertEqual(lane["cycles"], 10)
        self.assertEqual((lane["outputs"]["rose"], lane["outputs"]["echo"]), ("86", "9"))

    @unittest.skipUnless(VERILATOR, "TARO_VERILATOR is not set")
    def test_names_and_values_are_verilators(self):
        self.taro(*SOURCES, "--top=recorder", "-Wno-lint")
        timescale, ours, _ = vcd.read((self.folder / "recorded.vcd").read_text())
        scale, theirs, _ = vcd.read((self.verilated / "recorded.vcd").read_text())
        self.assertEqual(timescale, scale)
        theirs = {name.removeprefix("TOP."): wave for name, wave in theirs.items()}
        whole = "packet packed_pair queue[0] queue[1] pair either either.halves FIRST".split()
        self.assertEqual(set(ours) - set(theirs), {f"recorder.every.{name}" for name in whole})
        shared = {name: theirs[name] for name in ours if name in theirs}
        for name, values in histories(shared).items():
            wave, other = ours[name], theirs[name]
            self.assertEqual((wave.width, wave.range), (other.width, other.range), name)
            self.assertEqual(histories({name: wave})[name], values, name)
