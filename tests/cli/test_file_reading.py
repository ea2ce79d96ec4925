"""Lanes that read files and run commands. tests/cases has what each function gives."""

import json
import os

from support import Case, backends


class Reading(Case):
    def design(self, body):
        text = f"module tb; int fd, n, a, b; string s, name;\n{body}\nendmodule\n"
        return [self.write("tb.sv", text), "--top=tb"]

    def printed(self, body, *words, **options):
        return self.taro(*self.design(body), *words, **options).stdout

    def logs(self, count):
        return [self.text(f"out/default-{seed}.log") for seed in range(1, count + 1)]


SUM = """bit clk; always #1 clk = ~clk;
initial begin void'($value$plusargs("in=%s", name)); fd = $fopen(name, "r"); end
always @(posedge clk)
  if ($fscanf(fd, "%d", a) == 1) b <= b + a;
  else begin $display("%0d", b); $finish; end"""


class Lanes(Reading):
    def test_each_lane_reads_its_own_file_at_its_own_pace(self):
        for seed in range(1, 71):
            self.write(f"in{seed}.txt", " ".join(map(str, range(seed % 9 * 5))))
        words = [*self.design(SUM), "+in=in%s.txt", "--lanes=70", "--out=out"]
        shapes = [["--batch=33"], ["--window=3", "--ring=3"], ["--form=sliced"], ["--form=word"]]
        signatures = set()
        for backend in backends():
            for shape in shapes[: 1 if backend == "interp" else None]:
                lanes = self.lanes(*words, "--backend", backend, *shape)
                sums = [f"{sum(range(seed % 9 * 5))}\n" for seed in range(1, 71)]
                self.assertEqual(self.logs(70), sums)
                signatures.add(tuple(lane["signature"] for lane in lanes))
        self.assertEqual(len(signatures), 1)

    def test_lanes_go_on_from_what_set_up_has_read(self):
        self.write("in.txt", "1 2 3 4 5 6")
        body = """int salt; initial begin
            fd = $fopen("in.txt", "r"); n = $fscanf(fd, "%d %d", a, b);
            salt = $urandom; if (salt & 1) n = $fscanf(fd, "%d", a);
            #1 n = $fscanf(fd, "%d", b); $display("%0d %0d %0d", salt & 1, a, b); end"""
        self.printed(body, "--lanes=16", "--out=out")
        self.assertEqual(set(self.logs(16)), {"0 1 3\n", "1 3 4\n"})

    def test_a_failure_inside_a_loop_that_reads(self):
        self.write("in.txt", "1 2 3 " * 1000)
        body = """initial begin #1 fd = $fopen("in.txt", "r");
            forever begin n = $fscanf(fd, "%d", a); if (a == 3) $error("three"); end end"""
        for backend in backends():
            (lane,) = self.lanes(*self.design(body), "--backend", backend, status=1)
            self.assertIn("three", lane["message"])

    def test_text_ends_a_lane_that_goes_on_reading(self):
        self.write("in.txt", "abc")
        body = """bit clk; always #1 clk = ~clk; initial fd = $fopen("in.txt", "r");
            always @(posedge clk) begin $display("%c", $fgetc(fd));
              if (++a == 9) forever b = $fgetc(fd); end"""
        for backend in backends():
            words = ["--backend", backend, "--pass-text=b", "--window=20", "--ring=2", "--lanes=3"]
            lanes = self.lanes(*self.design(body), *words)
            self.assertEqual([lane["cycles"] for lane in lanes], [2, 2, 2])

    def test_binary_data_that_starts_as_gzip_does(self):
        self.write("in.bin", b"\x1f\x8b\x08\x00")
        body = """initial begin fd = $fopen("in.bin", "rb");
            n = $fread(a, fd); $display("%h", a); end"""
        self.assertEqual(self.printed(body), "1f8b0800\n")

    def test_standard_input(self):
        body = """initial begin #1 n = $fgets(s, 32'h8000_0000); $write("%0d %s", n, s);
            $display("%0d", $fgetc(32'h8000_0000)); end"""
        self.assertEqual(self.printed(body, "--vcd=w.vcd", input="hi\nA"), "3 hi\n65\n")
        self.assertEqual(self.printed(body, "--lanes=2", input="hi\nA"), "0 -1\n")

    def test_what_cannot_be_read_fails_the_lane(self):
        for delay in ["", "#1"]:
            words = self.design(
                f'initial begin {delay} fd = $fopen("/dev/zero", "r"); $finish; end'
            )
            self.assertRegex(self.lanes(*words, status=1)[0]["message"], "tb.sv:2: .*no plain file")

    def test_a_long_line_is_whole(self):
        self.write("long.txt", "x" * 300)
        for call in ["$fgets(s, fd)", '$fscanf(fd, "%s", s)', '$sscanf({300{"x"}}, "%s", s)']:
            for delay in ["", "#1"]:
                body = f"""initial begin {delay} fd = $fopen("long.txt", "r"); n = {call};
                    $display("%0d", s.len()); end"""
                self.assertEqual(self.printed(body), "300\n")

    def test_a_late_readmem_with_any_name_and_range(self):
        for seed in range(1, 4):
            self.write(f"m{seed}.hex", " ".join(f"{seed * 1000 + i:x}" for i in range(200)))
        body = """int m[300]; initial begin void'($value$plusargs("n=%d", n));
            #1 a = n + 1; $readmemh($sformatf("m%0d.hex", n), m, a + 199, a);
            $display("%0d %0d %0d", m[a - 1], m[a], m[a + 199]); end"""
        for backend in backends():
            self.printed(body, "+n=%s", "--lanes=3", "--out=out", "--backend", backend)
            self.assertEqual(self.logs(3), [f"0 {n}199 {n}000\n" for n in range(1, 4)])


class OwnFiles(Reading):
    def check(self, steps, expected):
        """At time zero and later, in a lane alone and among others, and with nothing kept."""
        for delay in ["", "#1"]:
            for words in [["--lanes=3"], ["--lanes=3", "--keep=failed"], ["--vcd=w.vcd"]]:
                self.write("old.txt", "0123456789")
                text = self.printed(f"initial begin {delay} {steps} end", *words)
                self.assertEqual(text, expected, (delay, words))

    def test_a_reader_follows_a_writer(self):
        self.check(
            """a = $fopen("f.txt", "w"); fd = $fopen("./f.txt", "r"); $fwrite(a, "x");
            $write("%c %0d ", $fgetc(fd), $fgetc(fd));
            $fwrite(a, "y"); $write("%c", $fgetc(fd));""",
            "x -1 y",
        )

    def test_update_modes(self):
        show = "n = $rewind(fd); n = $fgets(s, fd); $write(s);"
        self.check(
            f"""fd = $fopen("old.txt", "r+"); a = $fgetc(fd); $fwrite(fd, "ab");
            $write("%c %0d ", $fgetc(fd), $ftell(fd)); {show}""",
            "3 4 0ab3456789",
        )
        self.check(
            f"""fd = $fopen("old.txt", "w+"); $fwrite(fd, "hello"); n = $fseek(fd, 1, 0);
            $fwrite(fd, "E"); {show} $fclose(fd);
            fd = $fopen("old.txt", "a+"); $write(" %c ", $fgetc(fd)); $fwrite(fd, "!"); {show}""",
            "hEllo h hEllo!",
        )

    def test_a_writer_can_seek(self):
        self.printed(
            """initial begin fd = $fopen("f.txt", "w"); $fwrite(fd, "....body"); #1 a = $ftell(fd);
            n = $fseek(fd, 0, 0); $fwrite(fd, "%0d", a);
            n = $fseek(fd, 0, 2); $fwrite(fd, "."); end"""
        )
        self.assertEqual(self.text("f.txt"), "8...body.")

    def test_lanes_do_not_change_a_shared_file(self):
        self.write("old.txt", "0123")
        body = 'initial begin fd = $fopen("old.txt", "r+"); $fwrite(fd, "x"); end'
        self.printed(body, "--lanes=2", "--out=out")
        self.assertEqual(
            (self.text("old.txt"), self.text("out/default-2/old.txt")), ("0123", "x123")
        )

    def test_scratch_folders_are_removed(self):
        (self.folder / "tmp").mkdir()
        body = 'initial begin #1 fd = $fopen("f", "w+"); $fwrite(fd, "x"); n = $rewind(fd); end'
        words = [*self.design(body), "--lanes=5", "--keep=failed"]
        self.taro(*words, env={**os.environ, "TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_a_command_sees_the_lanes_files(self):
        self.check(
            """fd = $fopen("f.txt", "w"); $fwrite(fd, "abc"); $fclose(fd);
            $display("%0d", $system("tr a-z A-Z < f.txt > g.txt; echo done; exit 3"));
            fd = $fopen("g.txt", "r"); n = $fgets(s, fd); $write(s);""",
            "done\n3\nABC",
        )

    def test_the_short_names_of_fopen(self):
        self.check(
            """fd = $fopenw({"f", ".txt"}); $fwrite(fd, "a"); $fclose(fd);
            fd = $fopena("f.txt"); $fwrite(fd, "$fopenr(b)"); $fclose(fd);
            fd = $fopenr ( "f.txt" ); n = $fgets(s, fd); $write(s);""",
            "a$fopenr(b)",
        )

    def test_a_stored_design_runs_no_command_unless_allowed(self):
        made = self.folder / "made"
        words = self.design(f'initial begin $system("touch {made}"); $finish; end')
        self.taro("import", *words, "-o", "d.json")
        self.assertRegex(self.taro("d.json", status=2).stderr, r"tb.sv:2: .*--allow-system")
        self.assertFalse(made.exists())
        self.taro("d.json", "--allow-system")
        self.assertTrue(made.exists())

    def test_a_command_does_not_pass_on_the_waves_of_an_earlier_run(self):
        self.write("dump.vcd", "")
        words = self.design(
            """initial begin $dumpvars; #1 $dumpflush;
            if ($system("test -e dump.vcd") != 0) $stop; $finish; end"""
        )
        self.assertRegex(self.taro(*words, status=2).stderr, r"tb.sv:2: not supported: .dumpflush")
        self.taro(*words, "--no-dump")

    def test_a_command_runs_once_for_each_lane(self):
        count = self.folder / "count"
        for end, status in [("$finish;", 0), ("$fatal;", 1)]:
            words = self.design(f'initial begin $system("echo >> {count}"); {end} end')
            for more, lanes in [(["--vcd=w.vcd"], 1), (["--lanes=3"], 3)]:
                count.write_text("")
                self.taro(*words, *more, status=status)
                self.assertEqual(count.read_text(), "\n" * lanes)


class Tests(Reading):
    def setUp(self):
        super().setUp()
        self.write("a/in.txt", "1 2")
        self.write("other.txt", "5 5")
        self.write("in.txt", "9")

    def listed(self, *tests):
        self.write("tests.json", json.dumps({"format": 1, "tests": tests}))
        return ["--tests=tests.json", "--out=out"]

    def test_files_follow_the_test(self):
        listed = self.listed(
            {"name": "a", "dir": "a"}, {"name": "b", "files": {"in.txt": "other.txt"}}
        )
        for delay in ["", "#1"]:
            body = f"""initial begin {delay} fd = $fopen("in.txt", "r");
                while ($fscanf(fd, "%d", a) == 1) b += a; $display("%0d", b); $finish; end"""
            self.printed(body, *listed)
            self.assertEqual([self.text(f"out/{name}-1.log") for name in "ab"], ["3\n", "10\n"])

    def test_a_missing_file_that_a_plusarg_names_fails_the_lane(self):
        self.write("v1.txt", "1")
        for delay in ["", "#1"]:
            body = f"""initial begin void'($value$plusargs("in=%s", name));
                {delay} n = $fopen("optional.txt", "r"); fd = $fopen(name, "r");
                if (!fd && $test$plusargs("make")) $fclose($fopen(name, "w")); $finish; end"""
            words = [*self.design(body), "--lanes=2", "--out=out"]
            first, second = self.lanes(*words, "+in=v%s.txt", status=1)
            self.assertEqual(first["status"], "pass")
            self.assertIn("v2.txt, which +in names: there is no such file", second["message"])
            self.lanes(*words, "+in=typo.txt", status=1)
            self.lanes(*words, "+in=new.txt", "+make")

    def test_a_folder_with_a_misnamed_file_fails_the_test(self):
        self.write("in.txt", "1")
        self.write("c/inn.txt", "2")
        body = """initial begin fd = $fopen("in.txt", "r"); $finish; end"""
        (lane,) = self.lanes(*self.design(body), *self.listed({"name": "c", "dir": "c"}), status=1)
        self.assertIn("never read a file of the test's", lane["message"])

    def test_a_file_that_is_never_read_fails_the_test(self):
        listed = self.listed({"name": "b", "files": {"typo.txt": "other.txt"}})
        for delay in ["", "#1"]:
            body = f"""initial begin if (!$value$plusargs("in=%s", name)) name = "in.txt";
                {delay} fd = $fopen(name, "r"); $finish; end"""
            words = self.design(body)
            (lane,) = self.lanes(*words, *listed, status=1)
            self.assertIn("never read a file named 'typo.txt'", lane["message"])
