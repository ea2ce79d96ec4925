"""Whose plusarg is read, long ones, Verilator's own, and conditions on long lines."""

from sources import SourceCase

SHOW = 'int n; initial begin void\'($value$plusargs("n=%d", n)); $display("%0d", n); $finish; end'
UNSET = 'logic [31:0] q; initial begin #1 $display("%h", q); $finish; end'


class Plusargs(SourceCase):
    def test_a_tests_then_the_runs_then_the_imports(self):
        self.source(SHOW)
        self.taro("import", "tb.sv", "--top=tb", "--backend=interp", "+n=3", "-o", "d.json")
        self.assertEqual(self.taro("d.json").stdout, "3\n")
        self.assertEqual(self.taro("d.json", "+n=9", "+n=8").stdout, "9\n")
        test = self.with_tests({"name": "t", "plusargs": ["+n=5"]})
        self.assertEqual(self.taro("d.json", "+n=9", test).stdout, "5\n")
        self.taro("import", "d.json", "+n=4", "-o", "again.json")
        self.assertEqual(self.taro("again.json").stdout, "4\n")

    def test_a_string_is_whole(self):
        words = self.source(
            'string s; reg [15:0] r; initial begin void\'($value$plusargs("s=%s", s));'
            ' void\'($value$plusargs("r=%s", r)); $display("%0d %s", s.len(), r); $finish; end'
        )
        self.assertEqual(self.taro(*words, "+s=" + "a" * 256, "+r=abc").stdout, "256 bc\n")
        self.assertEqual(self.taro(*words, "+s=" + "a" * 257, "+r=abc").stdout, "257 bc\n")

    def test_a_file_name_is_never_cut(self):
        words = self.source(
            'reg [39:0] f; reg [7:0] m[0:63]; initial begin void\'($value$plusargs("f=%s", f));'
            " $readmemh(f, m); $display(m[0]); $finish; end"
        )
        self.write("a.hex", "1")
        self.write("p/a.hex", "2")
        self.taro(*words, "+f=a.hex")
        self.refused([*words, "+f=p/a.hex"], "cut to 'a.hex'", "+f=p/a.hex", "5 characters")


class OfVerilator(SourceCase):
    def test_rand_reset_and_seed(self):
        words = self.source(UNSET)
        for number, init in enumerate(["zero", "ones", "random"]):
            ours = self.lanes(*words, f"--init={init}", "--seed=77")
            theirs = [f"+verilator+rand+reset+{number}", "+verilator+seed+77"]
            self.assertEqual(self.lanes(*words, *theirs), ours)
        self.assertEqual(self.taro(*words, "+verilator+rand+reset+1").stdout, "ffffffff\n")

    def test_x_initial_0_and_fast_give_zeros_as_in_verilator(self):
        words = self.source(UNSET)
        ones = "+verilator+rand+reset+1"
        test = self.with_tests({"name": "t", "plusargs": [ones]})
        for mode in "0", "fast":
            for choice in ones, "+verilator+rand+reset+2", test:
                done = self.taro(*words, "--x-initial", mode, choice)
                self.assertEqual(done.stdout, "00000000\n")
        for choice in ["0", "--init=ones"], ["0", "-x-initial", "unique", ones]:
            self.assertEqual(self.taro(*words, "--x-initial", *choice).stdout, "ffffffff\n")

    def test_stored_ones_give_way_to_the_runs(self):
        self.source(UNSET)
        stored = ["+verilator+rand+reset+1", "+verilator+seed+9", "--backend=interp"]
        self.taro("import", "tb.sv", "--top=tb", *stored, "-o", "d.json")
        self.assertEqual((self.lanes("d.json")[0]["seed"], self.last.stdout), (9, "ffffffff\n"))
        (lane,) = self.lanes("d.json", "--init=zero", "+verilator+seed+4")
        self.assertEqual((lane["seed"], self.last.stdout), (4, "00000000\n"))
        self.edit_json("d.json", lambda d: d.update(defaults=["--plusarg=verilator+noassert"]))
        self.refused(["d.json"], "+verilator+noassert (given at import)")

    def test_in_a_list_of_tests(self):
        words = self.source(UNSET)
        test = self.with_tests({"name": "t", "seeds": 2, "plusargs": ["+verilator+seed+30"]})
        self.assertEqual([lane["seed"] for lane in self.lanes(*words, test)], [30, 31])
        self.assertEqual(self.lanes(*words, test, "--seed=31", "--lanes=1")[0]["seed"], 31)
        test = self.with_tests({"name": "t", "plusargs": ["+verilator+rand+reset+1"]})
        self.refused([*words, test], "test 't'", "+verilator+rand+reset+1", "--init ones")
        self.assertEqual(self.taro(*words, test, "--init=ones").stdout, "ffffffff\n")
        test = self.with_tests({"name": "t", "plusargs": ["verilator+noassert"]})
        self.refused([*words, test], "+verilator+noassert")

    def test_the_rest_is_refused_unless_it_is_harmless(self):
        words = self.source(UNSET)
        for word in [
            "noassert",
            "error+limit+10",
            "seed+0",
            "seed+x",
            "rand+reset+3",
            "coverage+file+c.dat",
            "log+file+l",
            "vpi+l.so",
            "quieter",
        ]:
            self.refused([*words, f"+verilator+{word}"], f"+verilator+{word}: ")
        harmless = ["+verilator+error+limit+1", "+verilator+debugi+3", "+verilator+quiet"]
        done = self.taro(*words, *harmless)
        self.assertEqual((done.stdout, done.stderr), ("00000000\n", ""))


class LongLines(SourceCase):
    def test_a_condition_sees_all_of_a_line(self):
        line = '$write("ERROR"); for (int i = 0; i < 4000; i++) $write(" %h", i); $write(" end");'
        for body in [f"#1 {line} $display;", f"#1 {line}", line, f"{line} #1 $display;"]:
            words = self.source(f"initial begin {body} #1 $finish; end")
            (message,) = self.messages(*words, "--fail-text=^ERROR.* 000007d0 .*end$")
            self.assertRegex(message, "^ERROR 00000000 .* end$")
            self.assertLess(len(message), 5000)
            self.taro(*words, "--fail-text=^ ?0", "--pass-text=^ERROR")
