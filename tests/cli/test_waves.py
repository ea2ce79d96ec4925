"""--vcd shows what the lane did."""

import gzip
import os
import subprocess
import unittest

import vcd
from support import DESIGNS, M32, Case, backends, design, draw


class Waves(Case):
    def read(self, name):
        return vcd.read((self.folder / name).read_text())

    def test_chosen_seeds(self):
        words = ["--set=rst=0", "--lanes=100", "--cycles=50", "--wave-seeds=77,3"]
        self.taro(design("adder"), *words, "--vcd=%t-%s.vcd")
        for seed in [77, 3]:
            _, signals, times = self.read(f"default-{seed}.vcd")
            self.assertEqual(times, list(range(0, 500, 5)))
            total = 0
            for cycle in range(50):
                a = draw(seed, "a", 0, cycle)
                self.assertEqual(signals["adder.a"].at(10 * cycle), a)
                self.assertEqual(signals["adder.sum"].at(10 * cycle + 4), total)
                total = total + a & M32
                self.assertEqual(signals["adder.sum"].at(10 * cycle + 5), total)
            self.assertEqual(signals["adder.echo"].code, signals["adder.wide"].code)

    def test_same_bytes_everywhere(self):
        words = [design("nested"), "--lanes=3"]
        self.taro(*words, "--vcd=w.vcd.gz", "--window=3")
        for backend in backends():
            self.taro(*words, "--vcd=w.vcd", f"--backend={backend}")
            unpacked = gzip.decompress((self.folder / "w.vcd.gz").read_bytes())
            self.assertEqual((self.folder / "w.vcd").read_bytes(), unpacked)

    def test_cycles_and_scopes(self):
        self.taro(design("nested"), "--vcd=all.vcd")
        _, whole, _ = self.read("all.vcd")
        words = ["--wave-from=3", "--wave-to=5", "--wave-scope=part[1].inner", "--wave-scope=*.to*"]
        self.taro(design("nested"), "--vcd=part.vcd", *words)
        _, signals, times = self.read("part.vcd")
        self.assertEqual(times, list(range(30000, 60000, 5000)))
        inside = {name for name in whole if name.startswith("nested.part[1].inner.")}
        self.assertEqual(set(signals), inside | {"nested.total"})
        for name, signal in signals.items():
            self.assertEqual([signal.at(t) for t in times], [whole[name].at(t) for t in times])

    def test_bad_choices(self):
        words = [design("nested"), "--lanes=3", "--vcd=w.vcd"]
        self.refused([*words, "--wave-seeds=4"], "no lane has the seed 4")
        self.refused([*words, "--wave-seeds=1,2"], "%s")
        self.refused([*words, "--wave-scope=nothing"], "no scope or signal matches")
        self.refused([*words, "--wave-from=3", "--wave-to=2"], "after")

    @unittest.skipUnless(os.environ.get("TARO_VERILATOR"), "TARO_VERILATOR is not set")
    def test_against_verilator(self):
        build = [os.environ["TARO_VERILATOR"], "--binary", "--trace", "-DTRACE", "-Wno-fatal"]
        # Verilator's makefile names the tools of whoever packaged it.
        flags = "CXX=c++ LINK=c++ AR=ar PYTHON3=python3 CFG_CXXFLAGS_COROUTINES=-std=gnu++20"
        flags += " OPT_FAST=-O0 OPT_GLOBAL=-O0"
        for words in [[*build, "-MAKEFLAGS", flags, DESIGNS / "nested.sv"], ["obj_dir/Vnested"]]:
            done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.taro(design("nested"), "--vcd=w.vcd")
        timescale, signals, times = self.read("w.vcd")
        their_timescale, theirs, their_times = self.read("reference.vcd")
        theirs = {name[name.index("nested") :]: signal for name, signal in theirs.items()}
        self.assertEqual((timescale, times), (their_timescale, their_times))
        self.assertEqual(set(signals), set(theirs))
        for name, signal in signals.items():
            other = theirs[name]
            self.assertEqual((signal.width, signal.range), (other.width, other.range), name)
            self.assertEqual([signal.at(t) for t in times], [other.at(t) for t in times], name)


if __name__ == "__main__":
    unittest.main()
