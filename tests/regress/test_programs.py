"""A test passes only if the design ran the program that the test gave it."""

from sources import SourceCase
from support import backends

MEMORY = "reg [7:0] m[0:63]; reg [1023:0] f;\n"
CHECK = '\ninitial begin #1 if (m[0] != 1) $fatal(1, "bad program"); $finish; end'
FIRMWARE = (
    'initial begin if (!$value$plusargs("firmware=%s", f)) f = "default.hex"; $readmemh(f, m);'
)
OVERWRITTEN = "the test's program was overwritten at time zero, at tb.m[0]"


class Programs(SourceCase):
    def setUp(self):
        super().setUp()
        self.write("default.hex", "1 2 3\n")
        self.write("p/bad.hex", "0\n")

    def bench(self, body):
        return self.source(MEMORY + body + CHECK)


class Unread(Programs):
    def test_each_way_to_give_a_program(self):
        words = self.bench(FIRMWARE + " end")
        self.write("p/bare", "0\n")
        plusarg = "the file that +fw names"
        for given, what in [
            ("--programs=+fw=p/*.hex", plusarg),
            ("+fw=p/bad.hex", plusarg),
            ("--programs=defualt.hex=p/*.hex", "a file named 'defualt.hex'"),
            ({"files": {"defualt.hex": "p/bad.hex"}}, "a file named 'defualt.hex'"),
            ({"plusargs": ["+fw=p/bad.hex"]}, plusarg),
            ({"plusargs": ["+fw=p/%s.hex"]}, plusarg),
            ({"plusargs": ["+fw=p/bare"]}, plusarg),
            ({"dir": "p"}, 'a file of the test\'s "dir"'),
        ]:
            with self.subTest(given):
                word = given if isinstance(given, str) else self.with_tests({"name": "t", **given})
                expected = f"the design never read {what}; it read default.hex"
                self.assertEqual(self.messages(*words, word), [expected])
        for word in ["--programs=+firmware=p/*.hex", "--programs=default.hex=p/*.hex"]:
            self.assertIn("bad program", self.messages(*words, word)[0])

    def test_other_tests_of_the_list_go_on(self):
        tests = [{"name": "a", "plusargs": ["+fw=p/bad.hex"]}, {"name": "b", "plusargs": ["+n=3"]}]
        messages = self.messages(*self.bench(FIRMWARE + " end"), self.with_tests(*tests))
        self.assertEqual([bool(message) for message in messages], [True, False])

    def test_a_plusarg_that_is_read_and_then_ignored(self):
        words = self.bench(FIRMWARE.replace("h(f,", 'h("default.hex",') + " $display(f); end")
        for word in ["--programs=+firmware=p/*.hex", "+firmware=p/bad.hex"]:
            self.assertIn("never read the file that +firmware", self.messages(*words, word)[0])

    def test_a_file_that_only_some_seeds_read(self):
        body = 'initial if (id == 2) $readmemh("a.hex", m); else $readmemh("default.hex", m);'
        words = [*self.source(MEMORY + body + CHECK, ports="(input [7:0] id)"), "--set=id=seed"]
        test = self.with_tests({"name": "t", "seeds": 3, "files": {"a.hex": "default.hex"}})
        self.assertEqual([bool(each) for each in self.messages(*words, test)], [True, False, True])

    def test_a_memory_that_only_time_zero_code_reads(self):
        words = self.bench(
            'reg [7:0] stage[0:63]; initial begin $readmemh("default.hex", stage);'
            " for (int i = 0; i < 64; i++) m[i] = stage[i]; end"
        )
        self.refused([*words, "--programs=stage=p/*.hex"], "p/bad.hex would never be read")
        self.refused([*words, "--load=stage=p/bad.hex"], "tb.stage")

    def test_a_design_that_ends_before_the_load(self):
        words = self.bench('initial begin $readmemh("default.hex", m); if (m[0] == 1) $finish; end')
        self.assertIn("before the test's program", self.messages(*words, "--load=m=p/bad.hex")[0])

    def test_a_plusarg_may_name_an_output_or_a_folder(self):
        words = self.bench(
            'string d; initial begin void\'($value$plusargs("dir=%s", d));'
            ' $readmemh({d, "/a.hex"}, m);'
            ' if ($value$plusargs("out=%s", f)) $writememh(f, m); end'
        )
        self.write("q/one/a.hex", "1\n")
        self.taro(*words, "+dir=q/one", "+out=dump.hex")
        self.taro(*words, "--programs=+dir=q/*")


class NotRun(Programs):
    def test_a_program_with_no_words(self):
        for text in "", "// nothing\n@2\n":
            self.write("e/default.hex", text)
            for delay in "", "#0":
                words = self.bench(f'initial {delay} $readmemh("default.hex", m);')
                for word in "--programs=e/*", self.with_tests({"name": "t", "dir": "e"}):
                    self.assertIn("e/default.hex holds no words", self.messages(*words, word)[0])
            words = self.bench(FIRMWARE + " end")
            for word in "--programs=+firmware=e/*", "+firmware=e/default.hex":
                self.assertEqual(self.messages(*words, word), ["e/default.hex holds no words"])
            self.refused([*words, "--load=m=e/default.hex"], "e/default.hex: the file")

    def test_a_folder_may_hold_an_empty_file_beside_its_program(self):
        self.write("d/a.hex", "1\n")
        self.write("d/b.hex", "")
        words = self.bench('initial begin $readmemh("a.hex", m); $readmemh("b.hex", m, 8); end')
        self.taro(*words, self.with_tests({"name": "t", "dir": "d"}))

    def test_a_file_for_a_memory_that_nothing_reads(self):
        read = 'reg [7:0] o[0:63]; initial begin m[0] = 1; %s $readmemh("default.hex", o); %s end'
        for delay in "", "#0":
            words = [*self.bench(read % (delay, "")), "--programs=default.hex=p/*.hex"]
            self.assertIn("which the design never reads", self.messages(*words)[0])
            self.bench(read % (delay, "$display(o[0]);"))
            self.taro(*words)

    def test_a_load_that_another_overwrites(self):
        words = self.bench(FIRMWARE + " end")
        self.write("one.hex", "1\n")
        self.refused([*words, "--load=m=p/bad.hex", "--load=m=one.hex"], "p/bad.hex would never")
        loads = [{"memory": "m", "file": name} for name in ("p/bad.hex", "default.hex")]
        self.refused([*words, self.with_tests({"name": "t", "load": loads})], "overwrites all")
        self.taro(*words, "--load=m=default.hex", "--load=m=one.hex")
        self.taro(*words, "--load=m=one.hex", "--load=m=one.hex")
        self.taro(*words, "--load=tb.m=p/bad.hex", "--programs=m=one.hex")

    def test_a_plusarg_of_the_import_or_in_capitals(self):
        words = self.bench(FIRMWARE + " end")
        self.write("BAD.HEX", "0\n")
        self.write("bare", "1\n")
        self.assertIn("never read", self.messages(*words, "+fw=BAD.HEX")[0])
        self.taro("import", *words[:3], "+fw=p/bad.hex", "-o", "typo.json")
        self.assertIn("never read the file that +fw", self.messages("typo.json")[0])
        self.taro("import", *words[:3], "+firmware=p/bad.hex", "-o", "d.json")
        for word in "+firmware=default.hex", "+firmware=bare", "--load=m=default.hex":
            self.taro("d.json", word)

    def test_more_words_than_the_range(self):
        words = self.bench('initial $readmemh("default.hex", m, 0, 1);')
        self.write("long.hex", "1 2 3\n")
        self.write("padded.hex", "1 2 0 0\n")
        self.assertIn("long.hex has more words", self.messages(*words, "--programs=long.hex")[0])
        self.taro(*words, "--programs=padded.hex")
        self.assertIn("default.hex has more words", self.taro(*words).stderr)

    def test_a_later_readmem_must_be_reached(self):
        unloaded = "it ended before the $readmem that loads its program"
        words = self.source(
            "int m[4], a[int];\n"
            'initial begin $readmemh("keys.hex", a); #1 if (id[0]) $readmemh("m.hex", m);\n'
            '#1 $display("done", m[0], a[0]); #1 $finish; end',
            ports="(input [31:0] id)",
        )
        words += ["--set=id=seed", "--lanes=70"]
        for name in "m.hex", "keys.hex", "one.hex":
            self.write(name, "1\n")
        self.taro(*words)
        self.taro(*words, "--programs=keys.hex=one.hex")
        shapes = [[f"--backend={backend}"] for backend in backends()]
        for shape in [*shapes, ["--batch=3"], ["--pass-text=done"]]:
            with self.subTest(shape):
                messages = self.messages(*words, "--programs=m.hex=one.hex", *shape)
                self.assertEqual(messages, [None, unloaded] * 35)

    def test_a_readmem_after_time_zero(self):
        words = self.bench('initial begin m[0] = 1; #5 $readmemh("default.hex", m); end')
        said = self.taro(*words, "--programs=default.hex=p/*.hex", status=1).stderr
        self.assertIn("to be read from p/bad.hex, if a lane reaches its $readmem", said)
        self.taro(*words, "--load=m=default.hex")
        self.assertIn("would overwrite", self.messages(*words, "--load=m=p/bad.hex")[0])
        self.write("beside.hex", "@3 7\n")
        self.taro(*words, "--load=m=beside.hex")
        words = self.bench('initial if ($value$plusargs("fw=%s", f)) begin #0 $readmemh(f, m); end')
        self.taro(*words, "+fw=default.hex")
        self.taro(*words, "--programs=+fw=p/bad.hex", status=1)
        self.write("empty.hex", "")
        self.assertIn("holds no words", self.messages(*words, "+fw=empty.hex")[0])


class Loaded(Programs):
    def test_an_array_with_one_word_that_is_written(self):
        words = self.source(
            "reg [7:0] m[0:2047]; bit clk; int t; always #5 clk = !clk; always @(posedge clk) begin"
            " t <= t + 1; m[2047] <= t[7:0]; if (m[t] != t + 1) $fatal; if (t == 2) $finish; end"
        )
        self.taro(*words, "--load=m=default.hex")


class Overwritten(Programs):
    def test_by_the_designs_time_zero_code(self):
        for later in [
            '$readmemh("default.hex", m);',
            "m[0] = 1;",
            "for (int i = 0; i < 64; i++) m[i] = 1;",
            '#0 $readmemh("default.hex", m);',
            "#0 m[0] = 1;",
            "m[0] <= 1;",
            'fork $readmemh("default.hex", m); join',
        ]:
            with self.subTest(later):
                words = self.bench(f"{FIRMWARE} {later} end")
                self.assertEqual(
                    self.messages(*words, "--programs=+firmware=p/*.hex"), [OVERWRITTEN]
                )

    def test_a_plusarg_may_patch_a_program(self):
        self.write("q/a.hex", "9 2 3")
        self.write("q/b.hex", "8 2 4")
        start = f'int n, k; {FIRMWARE} if ($value$plusargs("n=%d", n))'
        tests = [
            {"name": f"t{i}", "plusargs": [f"+firmware=q/{file}.hex", f"+n={n}"]}
            for i, (file, n) in enumerate([("a", 1), ("a", 257), ("b", 1)])
        ]
        for store, expected in [
            ("{m[1], m[0]} = n[15:0];", ""),
            ("begin k = n + 256; m[0] = k[7:0]; end", ""),
            ("for (k = 0; k < (n | 63) % 64; k++) m[k] = n[7:0];", OVERWRITTEN),
            ("for (int i = 0; i < 4; i++) m[i] = n[7:0];", OVERWRITTEN),
            ("m[0] = 1;", OVERWRITTEN),
            ("m[n >> 12] = 1;", OVERWRITTEN),
            ('begin k = 1; m[0] = k[7:0]; void\'($value$plusargs("k=%d", k)); end', OVERWRITTEN),
        ]:
            words = self.bench(f"{start} {store} end")
            for chosen in tests, tests[:2], tests[::2], tests[:1]:
                with self.subTest(store, tests=chosen):
                    messages = self.messages(
                        *words, self.with_tests(*chosen), status=int(bool(expected))
                    )
                    self.assertEqual([m or "" for m in messages], [expected] * len(chosen))

    def test_by_another_modules_default(self):
        self.write(
            "tb.sv",
            'module ram; reg [7:0] mem[0:63]; initial $readmemh("default.hex", mem); endmodule\n'
            "module tb; ram u(); reg [1023:0] f;\n"
            'initial if ($value$plusargs("firmware=%s", f)) $readmemh(f, u.mem);\n'
            "initial begin #1 if (u.mem[0] != 1) $fatal; $finish; end endmodule",
        )
        (lane,) = self.lanes("tb.sv", "--top=tb", "--programs=+firmware=p/*.hex", status=1)
        self.assertEqual(lane["status"], "fail")

    def test_a_redirected_file_and_a_loaded_one(self):
        words = self.bench('initial begin $readmemh("a.hex", m); $readmemh("default.hex", m); end')
        self.assertEqual(self.messages(*words, "--programs=a.hex=p/*.hex"), [OVERWRITTEN])
        both = ["--programs=default.hex=p/*.hex", "--load=m=default.hex"]
        self.assertEqual(self.messages(*words, *both), [OVERWRITTEN])
        words = self.bench('initial #0 $readmemh("default.hex", m);')
        self.write("p/bad.bin", bytes(64))
        for word in ["--load=m=p/bad.hex", "--programs=m=p/*.bin"]:
            self.assertEqual(self.messages(*words, word), [OVERWRITTEN])

    def test_what_is_no_overwriting(self):
        self.write("q/padded.hex", "1 5" + " 0" * 62)
        for later in [
            "m[40] = 9;",
            '$readmemh("default.hex", m, 32);',
            "$readmemh(f, m);",
            "for (int i = 1; i < 64; i++) m[i] = ~m[i];",
            "#1 m[1] = 7;",
        ]:
            with self.subTest(later):
                self.taro(*self.bench(f"{FIRMWARE} {later} end"), "--programs=+firmware=q/*.hex")


class Missing(Programs):
    def test_another_file_may_fill_the_memory(self):
        words = self.bench('initial begin $readmemh("a.hex", m); $readmemh("b.hex", m); end')
        self.refused(words, "tb.sv:3", "a.hex", "No such file")
        self.assertIn("warning: b.hex is missing", self.taro(*words, "--load=m=default.hex").stderr)
        self.write("b.hex", "// no words\n")
        self.refused(words, "a.hex")
        self.write("b.hex", "1\n")
        self.assertIn(
            "warning: a.hex is missing, but another file fills tb.m", self.taro(*words).stderr
        )

    def test_not_if_it_fills_another_memory_or_another_part(self):
        for reads in [
            '$readmemh("default.hex", m, 0, 31); $readmemh("a.hex", m, 32, 63);',
            '$readmemh("default.hex", m); $readmemh("a.hex", other); $display(other[3]);',
        ]:
            self.refused(self.bench(f"reg [7:0] other[0:63]; initial begin {reads} end"), "a.hex")

    def test_not_if_a_plusarg_names_it(self):
        words = self.bench(f'initial $readmemh("default.hex", m); {FIRMWARE} end')
        self.refused([*words, "+firmware=typo"], "typo", "No such file")
