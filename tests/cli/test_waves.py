"""--vcd, --fst, --show and the design's $dump tasks show what the lane did."""

import gzip
import os
import signal

import vcd
from support import M32, Case, backends, design, draw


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
        self.taro(*words, "--vcd=w.vcd.gz", "--fst=first.fst", "--window=3")
        for engine in [*(f"--backend={backend}" for backend in backends()), "--form=sliced"]:
            self.taro(*words, "--vcd=w.vcd", "--fst=w.fst", engine)
            first = (self.folder / "first.fst").read_bytes()
            self.assertEqual((self.folder / "w.fst").read_bytes(), first)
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
        for name, part in signals.items():
            self.assertEqual([part.at(t) for t in times], [whole[name].at(t) for t in times])

    def test_bad_choices(self):
        words = [design("nested"), "--lanes=3", "--vcd=w.vcd"]
        self.refused([*words, "--wave-seeds=4"], "no lane has the seed 4")
        self.refused([*words, "--wave-seeds=1,2"], "%s")
        self.refused([*words, "--wave-scope=nothing"], "no scope or signal matches")
        self.refused([*words, "--wave-from=3", "--wave-to=2"], "after")

    def test_idle_or_clashing_options(self):
        self.refused([design("nested"), "--wave-to=4"], "--wave-to needs --vcd")
        self.refused([design("nested"), "--vcd=w", "--fst=w"], "--vcd w and --fst w are the same")
        self.refused([design("nested"), "--show=nothing"], "no scope or signal matches")

    def test_range_past_the_end(self):
        self.assertIn(
            "are empty", self.taro(design("nested"), "--vcd=w.vcd", "--wave-from=99").stderr
        )

    def test_lane_that_ends_a_cut_run(self):
        (self.folder / "late.sv").write_text(
            "module late(input clk); int n = 0;\n"
            "  always @(posedge clk) if (n++ == 99999) $stop;\nendmodule\n"
        )
        self.taro("late.sv", "--top=late", "--max-failures=1", "--vcd=w.vcd", status=1)
        self.assertIn("#999995\n", (self.folder / "w.vcd").read_text()[-100:])

    def test_full_disk(self):
        """The run would never end by itself."""
        words = [design("adder"), "--set=rst=0", "--cycles=1e15"]
        for option in ["--vcd", "--fst"]:
            self.refused([*words, option, "/dev/full"], "/dev/full", "No space", status=3)
            short = [*words, "--cycles=2", option, "/dev/full"]
            self.refused(short, "/dev/full", "No space", status=3)

    def test_names(self):
        self.taro(design("names"), "--cycles=20", "--vcd=w.vcd")
        _, signals, times = self.read("w.vcd")
        ranges = {"rising": "[0:7]", "negative": "[3:-2]", "single": "[5:5]", "bits[1]": ""}
        ranges |= {"odd.name[3]": "[7:0]", "a+b": "[7:0]", "grid[1][3]": "[7:0]"}
        ranges |= {"queue[1].byte_.high": "[3:0]", "loose.flags[0]": "[2:0]", "swapped": "[1:0]"}
        for name, expected in ranges.items():
            self.assertEqual(signals[f"names.{name}"].range, expected, name)
        self.assertNotIn("names.big[0]", signals)
        constants = {"kinds.DEPTH": 3, "names.TABLE[1]": 9, "names.part[0].inner.GAIN": 1.5}
        for name, expected in constants.items():
            self.assertEqual(signals[name].changes, [(0, expected)], name)
        self.assertEqual(signals["names.level"].at(1500), 0.25 * 1.5**2)
        for tick in times:
            pair = signals["names.pair"].at(tick)
            self.assertEqual(signals["names.pair[1].phase"].at(tick), pair >> 19 & 3)
        fired = [500 + 1000 * cycle for cycle in range(20) if draw(1, "a", 0, cycle) & 1]
        self.assertEqual(signals["names.tick"].changes, [(tick, 1) for tick in fired])

    def test_show(self):
        words = [design("nested"), "--show=total", "--show=clk", "--wave-from=2", "--wave-to=5"]
        view = (
            "seed 1:\n  cycle  2   3   4   5\n  clk   ----------------\n  total  15 |1c |23 |2a\n"
        )
        self.assertIn(view, self.taro(*words).stderr)
        last = self.taro(design("adder"), "--cycles=100", "--reset=rst=1:90", "--show=rst").stderr
        self.assertRegex(last, r"cycle  84 .* 99\n  rst   -{24}\\_{39}\n")

    def test_memory_does_not_grow(self):
        words = [design("adder"), "--set=rst=0", "--lanes=1000", "--backend=cpu", "--threads=2"]
        for option in ["--vcd=w.vcd.gz", "--fst=w.fst"]:
            short = self.peak_kibibytes(*words, option, "--cycles=1e5")
            long = self.peak_kibibytes(*words, option, "--cycles=1e6")
            # The peak of FST varies by 3 MiB between runs. As VCD, the waves are 160 MiB.
            self.assertLess(long, short + 6 * 1024)

    def test_interrupted_waves_are_whole(self):
        for name, unpack in [("w.vcd", bytes), ("w.vcd.gz", gzip.decompress)]:
            words = [design("adder"), "--set=rst=0", "--cycles=1e15", "--vcd", name]
            text = unpack(self.interrupt(signal.SIGINT, *words).read_bytes()).decode()
            last = text[text.rindex("#", 0, text.rindex("#")) :]
            _, signals, times = vcd.read(text[: text.index("#5")] + last)
            self.assertEqual(signals["adder.a"].at(times[-1]), draw(1, "a", 0, times[-1] // 10))


class DumpTasks(Case):
    def dump(self, *words, name="dumped.vcd"):
        self.last = self.taro(design("dumper"), *words)
        return vcd.read((self.folder / name).read_text())

    def test_off_and_on(self):
        _, signals, times = self.dump("+all")
        expected = [(10, 1), (15, 2), (22, None), (52, 5), (55, 6), (57, 6), (65, 7)]
        self.assertEqual(signals["dumper.count"].changes, expected)
        self.assertEqual(times[-1], 70)
        self.assertIn("are in dumped.vcd", self.last.stderr)

    def test_levels_and_scopes(self):
        inner = {"dumper.outer.inner.value", "dumper.outer.inner.twice"}
        top = {f"dumper.{name}" for name in ["clk", "count", "wide", "middle", "half"]}
        self.assertEqual(set(self.dump("+top")[1]), top)
        self.assertEqual(set(self.dump("+named")[1]), inner | {"dumper.clk"})
        self.assertEqual(set(self.dump("+all", "--wave-scope=outer.inner")[1]), inner)

    def test_only_when_it_is_asked_for(self):
        for words in [[], ["+all", "--no-dump"], ["+all", "--vcd=/dev/null"]]:
            self.taro(design("dumper"), *words)
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_chosen_lanes_and_every_back_end(self):
        alone = self.dump("+all")
        for backend in backends():
            words = ["+all", "--lanes=40", "--wave-seeds=7", f"--backend={backend}"]
            self.assertEqual(self.dump(*words, name="taro-out/default-7/dumped.vcd"), alone)
            self.assertEqual(os.listdir(self.folder / "taro-out"), ["default-7"])

    def test_design_without_signals(self):
        source = "module bare; initial begin $dumpvars; #5 $finish; end endmodule"
        (self.folder / "bare.sv").write_text(source)
        self.taro("bare.sv")
        _, signals, times = vcd.read((self.folder / "dump.vcd").read_text())
        self.assertEqual((signals, times), ({}, [0, 5]))

    def test_limit(self):
        self.assertEqual(self.dump("+all", "+limit")[1]["dumper.count"].changes, [(10, None)])
