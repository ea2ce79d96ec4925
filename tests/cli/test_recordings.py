"""--stimulus drives the inputs as a recording has them."""

import gzip
import json
import resource

import vcd
from support import Case, backends, design

PORTS = """$var wire 1 ! clk $end
$var wire 1 " rst_n $end
$var wire 8 # d [7:0] $end
$var wire 4 $ up [0:3] $end
$var wire 8 % rose [7:0] $end
"""
START = """#0
$dumpvars 0! 1" b1 # b0 $ b0 % $end
"""
# d changes with the second rise, and rose follows each.
BODY = """#5 1! b1 %
#10 0! b10 #
#15 1! b100 # b11 %
#20 0!
#25 1! b111 %
#27
"""


def header(ports=PORTS, timescale="$timescale 1 ns $end"):
    return f"{timescale}\n$scope module tb $end\n{ports}$upscope $end\n$enddefinitions $end\n"


class Recordings(Case):
    def write(self, text, name="r.vcd"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return [design("sampler"), "--backend=interp", f"--stimulus={name}"]

    def replay(self, text, *words, name="r.vcd", status=0):
        lane = self.lanes(*self.write(text, name), *words, status=status)[0]
        return {**lane, **{port: int(value, 16) for port, value in lane["outputs"].items()}}

    def test_own_waves_replay_alike_everywhere(self):
        words = [design("names"), "--lanes=33"]
        first = self.lanes(*words, "--cycles=300", "--vcd=first.vcd.gz")[0]
        engines = [[f"--backend={backend}"] for backend in backends()]
        for engine in [*engines, ["--form=sliced", "--window=7", "--batch=20"]]:
            options = ["--stimulus=first.vcd.gz", "--stimulus-check", "--vcd=again.vcd.gz"]
            last = self.lanes(*words, *options, *engine)[-1]
            self.assertEqual({**last, "seed": 1}, first)
            files = [(self.folder / f"{name}.vcd.gz").read_bytes() for name in ["first", "again"]]
            self.assertEqual(*files)

    def test_an_edited_recording_is_not_resumed(self):
        words = ["--results=r.json", "--resume"]
        self.taro(*self.write(header() + START + BODY), *words)
        self.assertIn("resumed: ", self.taro(*self.write(header() + START + BODY), *words).stderr)
        self.assertNotIn(
            "resumed: ", self.taro(*self.write(header() + START + BODY + "#900\n"), *words).stderr
        )

    def test_data_with_the_edge(self):
        lane = self.replay(header() + START + BODY, "--stimulus-check")
        self.assertEqual((lane["status"], lane["cycles"]), ("limit", 3))
        self.assertEqual((lane["rose"], lane["fell"]), (1 + 2 + 4, 4))
        self.assertEqual(self.replay(header() + START + BODY, "--cycles=2")["fell"], 1)
        lane = self.replay(header() + START + BODY, "--stimulus-data=before", "--cycles=2")
        self.assertEqual((lane["rose"], lane["fell"]), (1 + 4, 2))

    def test_waves_show_one_value_at_a_time(self):
        self.replay(header() + START + BODY, "--vcd=w.vcd")
        _, signals, times = vcd.read((self.folder / "w.vcd").read_text())
        self.assertEqual(signals["sampler.d"].changes, [(0, 1), (10000, 2), (15000, 4)])
        self.assertEqual(times[-1], 27000)

    def test_reset_between_edges_and_a_clock_that_starts_high(self):
        lane = self.replay(header() + '#0 1! 1" b1 # b0 $\n#2 0"\n#3 1"\n#5 0!\n#9 1!\n')
        self.assertEqual((lane["cycles"], lane["rose"], lane["stamp"]), (1, 0x5B, 9))

    def test_timescales(self):
        scales = {"100ns": 2500, "\n 10\n us\n": 250000, "100 ps": 3, "1fs": 0, "2.0 ns": 50}
        for scale, stamp in scales.items():
            lane = self.replay(header(timescale=f"$timescale {scale} $end") + START + BODY)
            self.assertEqual((lane["stamp"], lane["rose"]), (stamp, 7), scale)
        self.assertEqual(self.replay(header(timescale="") + START + BODY)["stamp"], 25)

    def test_forms_of_text(self):
        text = header() + START + "$comment #3 0! $end\n" + BODY.replace("#20", "#15\n#20.0")
        expected = self.replay(text)
        self.assertEqual(expected["rose"], 7)
        for other in [text.replace("\n", "\r\n"), "\ufeff" + text, text.replace(" ", "\t \n")]:
            self.assertEqual(self.replay(other), expected)
        self.assertEqual(self.replay(gzip.compress(text.encode()), name="r.vcd.gz"), expected)
        padded = text.replace("$comment", "$comment " + "x" * 100000)
        self.assertEqual(self.replay(padded), expected)

    def test_unknown_bits_and_short_vectors(self):
        values = {"b1x1z": 0b1010, "bz1": 1, "bHLU1": 0b1001, "b1": 1, "bX": 0, "B10": 2}
        for digits, expected in values.items():
            self.assertEqual(self.replay(f"{header()}{START}#1 {digits} $\n")["echo"], expected)
        self.replay(f"{header()}{START}#1 bx $\n")
        self.assertIn("r.vcd:12: x and z, as in up here, drive 0", self.last.stderr)

    def test_buses_in_pieces(self):
        pieces = {
            "$var wire 1 a up [0] $end $var wire 1 b up[1] $end": "1a 1b",
            "$var wire 1 a \\up[0] $end $var wire 1 b up(1) $end": "1a 1b",
            "$var wire 2 a up[0:1] $end": "b11 a",
        }
        for declared, values in pieces.items():
            ports = PORTS.replace("4 $ up [0:3]", "2 $ up [2:3]") + declared + "\n"
            self.assertEqual(self.replay(f"{header(ports)}{START}#1 {values} b1 $\n")["echo"], 13)

    def test_name_that_differs_only_in_case(self):
        ports = "$var parameter 32 a D $end\n" + PORTS
        self.assertEqual(self.replay(header(ports) + START + BODY)["rose"], 7)
        self.assertEqual(self.replay(header(PORTS.replace(" d ", " D ")) + START + BODY)["rose"], 7)

    def test_delays_arrays_and_reals_without_a_clock(self):
        (self.folder / "slow.sv").write_text(
            "`timescale 1ns / 1ns\n"
            "module slow(input [3:0] pair[2], input real gain, output logic [7:0] late = 0);\n"
            "  always @(pair[0], pair[1]) late <= #3 8'($rtoi(gain * (pair[1] - pair[0])));\n"
            "endmodule\n"
        )
        ports = "$var wire 4 a pair[0] [3:0] $end $var wire 4 b pair[1][3:0] $end\n"
        ports += "$var real 1 c gain $end $var wire 8 d late $end\n"
        body = (
            "#0 b0 a b0 b r2.5 c b0 d\n#10 b1 a b101 b\n#13 b1010 d\n#20 b11 a\n#23 b101 d\n#30\n"
        )
        for backend in backends():
            words = ["slow.sv", "--top=slow", "--stimulus=r.vcd", "--stimulus-check"]
            self.write(header(ports) + body)
            self.assertEqual(self.lanes(*words, "--backend", backend)[0]["outputs"], {"late": "05"})
            self.write(header(ports) + body.replace("#13 b1010", "#13 b1011"))
            lane = self.lanes(*words, "--backend", backend, status=1)[0]
            self.assertIn("just before 20ns, late is 8'h0a", lane["message"])

    def test_waves_never_overwrite_it(self):
        words = self.write(header() + START + BODY)
        self.refused([*words, "--vcd=./r.vcd"], "--vcd ./r.vcd would write over the recording")
        self.assertEqual((self.folder / "r.vcd").read_text(), header() + START + BODY)

    def test_dumpoff_holds_the_inputs(self):
        gap = '#7 $dumpoff x! x" bx # bx $ bx % $end\n#90 $dumpon 0! 1" b1000 # b0 $ b1 % $end\n'
        lane = self.replay(f"{header()}{START}#5 1! b1 %\n{gap}#95 1!\n", "--stimulus-check")
        self.assertEqual((lane["cycles"], lane["rose"], lane["stamp"]), (2, 9, 95))
        self.assertIn("r.vcd:13: from $dumpoff to $dumpon", self.last.stderr)

    def test_held_inputs_and_clocks_of_our_own(self):
        text = header() + START + BODY
        self.assertEqual(self.replay(text, "--set=d=16")["rose"], 48)
        self.assertEqual(self.replay(text, "--reset=rst_n=0:2")["rose"], 0x5A + 4)
        lane = self.replay(text.replace(" clk ", " other "), "--clock=clk:10ns")
        self.assertEqual((lane["cycles"], lane["rose"]), (3, 7))

    def test_two_clocks(self):
        self.taro(
            design("clocks"), "--clock=fast:4", "--clock=slow:14", "--cycles=50", "--vcd=c.vcd"
        )
        for main, cycles in [("fast", 50), ("slow", 14)]:
            words = ["--stimulus=c.vcd", "--stimulus-check", f"--clock={main}"]
            lane = self.lanes(design("clocks"), *words)[0]
            self.assertEqual(lane["cycles"], cycles)
            self.assertEqual(lane["outputs"], {"fasts": "32", "slows": "0e"})

    def test_mismatch(self):
        text = header() + START + BODY.replace("b11 %", "b1x1 %")
        for backend in backends():
            lane = self.replay(text, "--stimulus-check", f"--backend={backend}", status=1)
            message = "just before 20ns, rose is 8'h03, but the recording has 8'h07"
            self.assertEqual((lane["message"], lane["cycles"]), (message, 2))
            self.assertIn("r.vcd:15: seed 1 differs here", self.last.stderr)
            self.assertRegex(self.last.stderr, r"rose +01 +\|03\n +recorded +01 +\|07\n +\^\n")
            self.assertIn("not checked: fell, echo, stamp", self.last.stderr)
        self.replay(text)
        self.replay(text.replace("b1x1 %", "bx1 %"), "--stimulus-check")

    def test_one_for_each_test(self):
        """There are more of them than files may be open."""
        tests = [{"name": f"t{i}", "stimulus": f"{i}.vcd", "seeds": 1 + i % 2} for i in range(80)]
        for i in range(80):
            edges = "".join(f"#{10 * k + 5} 1!\n#{10 * k + 10} 0!\n" for k in range(i))
            self.write(header() + START + edges, f"{i}.vcd")
        self.write(json.dumps({"format": 1, "tests": tests}), "tests.json")
        for backend in backends():
            words = [design("sampler"), "--tests=tests.json", f"--backend={backend}"]
            self.taro(
                *words,
                "--results=r.json",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (72, 72)),
            )
            for lane in json.loads((self.folder / "r.json").read_text())["lanes"]:
                self.assertEqual(int(lane["outputs"]["rose"], 16), int(lane["test"][1:]))
        self.write(json.dumps({"format": 1, "tests": [*tests, {"name": "bare"}]}), "tests.json")
        self.refused(words, "test 'bare' has none")

    def test_scopes(self):
        def scope(name, codes):
            ports = PORTS.replace(" # ", f" {codes} ")
            return f"$scope module {name} $end\n{ports}$upscope $end\n"

        body = START + "b101 a b110 b\n#5 1!\n"
        inner = header(PORTS + scope("one", "a") + "$var wire 8 b other $end\n") + body
        self.assertEqual(self.replay(inner)["rose"], 5)
        self.assertIn("scope tb.one", self.last.stderr)
        self.assertEqual(self.replay(inner, "--stimulus-scope=tb")["rose"], 1)
        twins = header(scope("one", "a") + scope("two", "b") + "$var wire 8 # other $end\n") + body
        self.refused(self.write(twins), "r.vcd:10:", "ambiguous", "tb.two and tb.one (line 3)")
        self.assertEqual(self.replay(twins, "--stimulus-scope=two")["rose"], 6)
        self.refused([*self.write(twins), "--stimulus-scope=three"], "no scope is named three")

    def test_what_other_tools_leave_out(self):
        whole = header() + START + BODY
        want = self.replay(whole)
        for text in [
            whole.replace("b0 % $end", "b0 %"),
            whole.replace("#0\n$dumpvars", "$dumpvars\n#0").replace("b0 % $end", "b0 %"),
            whole.replace("#10", "#10 $dumpall"),
            whole.replace("#20 0!", "#16 $dumpoff x! #18 $dumpon 1! #20 0!"),
            whole.replace("$enddefinitions $end", "$enddefinitions"),
            whole.replace("$upscope $end", "$upscope"),
            whole.replace("$upscope $end", "$upscope $end $upscope $end"),
            whole.replace("$scope module tb $end", "$upscope $end $scope module tb"),
            "VCD info: $dumpfile opened\n#1 of 2\n" + whole,
            whole.replace(" $end", "$end").replace("%$end", "% $end"),
            whole.replace("#10", "$comment no $var here$end #10"),
            whole.replace("#10", "#5.25").replace("#20", "#20.0"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.replay(text), want)
        slow = whole.replace("1 ns", "1 us")
        for opening in "$date today\n", "$comment one$end\n":
            self.replay(opening + slow, "--vcd=again.vcd")
            self.assertRegex((self.folder / "again.vcd").read_text(), r"\n#25000+\n")

    def test_faults_name_their_line(self):
        whole = header() + START + BODY
        faults = [
            (whole[: whole.index("rst_n")], 4, "cut short"),
            (whole[: whole.index("$enddef")], 8, "before $enddefinitions"),
            (header(), 9, "before any value"),
            (whole[: whole.index("b0 %")], 11, "no $end"),
            (whole[: whole.index("# b11")], 14, "cut short in a value"),
            (whole[:-2], 17, "cut short"),
            (whole.replace("rst_n", "reset"), 2, "lacks the input rst_n"),
            (whole.replace("8 # d [7:0]", "9 # d [8:0]"), 5, "d has 9 bits"),
            (whole.replace("8 # d [7:0]", "4 # d [3:0]"), 5, "d has 4 bits"),
            (whole.replace("wire 8 # d [7:0]", "real 64 # d"), 5, "d is a real"),
            (header(PORTS + "$var wire 8 & d $end\n") + START, 8, "d is ambiguous: line 5"),
            (whole.replace("#20", "#2"), 15, "time goes back"),
            (whole.replace("#15", "#15.5").replace("#20", "#15.25"), 15, "time goes back"),
            (whole + "$dumpoff x!\n", 18, "no $end"),
            (whole.replace("#20", "#2e1"), 15, "expected a time below"),
            (whole.replace("#27", f"#{2**63}"), 17, "beyond 2^64"),
            (whole.replace("#20 0!", "#20 0?"), 15, "no $var has the code '?'"),
            (whole.replace("b100 #", "b102 #"), 14, "binary digits"),
            (whole.replace("b100 #", "b100000000 #"), 14, "has 9 bits"),
            (whole.replace("1 ns", "1 parsec"), 1, "timescale"),
            (whole + whole, 20, "second header"),
            ("module m;\n", 1, "expected a declaration"),
            (bytes(400), 1, "fst2vcd"),
        ]
        for text, line, phrase in faults:
            with self.subTest(phrase):
                self.refused(self.write(text), f"r.vcd:{line}: ", phrase)
        self.refused(self.write(gzip.compress(whole.encode())[:-12]), "r.vcd:", "cut short")
        self.assertEqual(self.replay(whole[:-2], "--cycles=2")["rose"], 3)
        self.refused([design("sampler"), "--cycles=1", "--stimulus-check"], "needs --stimulus")
        self.refused([design("sampler"), "--stimulus=."], "not a plain file")

    def test_memory_does_not_grow(self):
        peaks = []
        for cycles in [5000, 5000, 150000]:
            edges = "".join(f"#{10 * k + 5} 1!\n#{10 * k + 10} 0!\n" for k in range(cycles))
            words = [*self.write(header() + START + edges), "--backend=cpu", "--batch=1000"]
            peaks.append(self.peak_kibibytes(*words, "--lanes=1000", "--set=d=1", "--set=up=0"))
        self.assertLess(peaks[2], peaks[1] + 2048)
