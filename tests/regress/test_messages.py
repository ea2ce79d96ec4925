"""Messages and warnings that must reach the user."""

from sources import SourceCase


class Messages(SourceCase):
    def test_a_watchdog_keeps_its_message(self):
        for task in '$fatal(1, "no answer")', '$error("no answer")':
            (message,) = self.messages(*self.source(f"initial #1000 {task};"))
            self.assertRegex(message, r"^\[1000\] .*tb.sv:2: .*no answer$")

    def test_a_finish_that_is_never_enabled_is_no_pass(self):
        words = self.source(
            "logic clk = 0, done = 0; always #5 clk = ~clk;\n"
            "always @(posedge clk) if (done) $finish;"
        )
        self.taro(*words, "--cycles=9")
        self.taro(*words, "--cycles=9", "--junit=j.xml", status=1)
        self.assertTrue(self.cases("j.xml")[0].result)

    def test_a_finish_that_verilator_folds_away_counts(self):
        clock = "logic clk = 0; logic [7:0] n = 0; always #5 clk = ~clk;\n"
        for body, status in [
            ("always @(posedge clk) if (n++ == 256) $finish;", 1),
            ("wire done = 0; task t; if (done) $finish; endtask always @(posedge clk) t;", 1),
            ("localparam W = 8; initial if (W < 1) $finish;", 0),
            ("task unused; $finish; endtask", 0),
        ]:
            with self.subTest(body):
                self.taro(*self.source(clock + body), "--cycles=9", "--junit=j.xml", status=status)

    def test_the_stop_of_a_failed_assertion_never_passes(self):
        clock = "logic clk = 0, ok = 0; always #5 clk = ~clk; initial #99 $stop;\n"
        for check in "initial #1 assert (ok)", "assert property (@(posedge clk) ok)":
            words = self.source(f"{clock}{check} else begin $display(ok); $stop; end")
            self.assertIn("tb.sv:3", self.messages(*words, "--stop-passes")[0])

    def test_text_after_a_zero_byte_is_seen(self):
        for value in "8'h0", "c", "Z":
            body = f'localparam Z = 0; byte c; initial begin c = 0; $display("%m %c BAD", {value});'
            self.taro(*self.source(body + " #1 $finish; end"), "--fail-text=BAD", status=1)

    def test_lint_is_of_the_sources_as_written(self):
        body = "int m[64], n = 7; initial begin #1 m[n - 5] = 1; $display(m[n - 5]); end"
        strict = ["-Wall", "-Werror-WIDTHTRUNC", "-Werror-UNUSEDSIGNAL"]
        self.assertNotIn("%Warning", self.taro(*self.source(body), *strict).stderr)
        words = self.source(body + "\nint spare;")
        self.assertIn("UNUSEDSIGNAL: tb.sv:3", self.taro(*words, "-Wall").stderr)
        self.taro(*words, *strict, status=2)

    def test_ignored_delays_are_named_from_a_design_json_too(self):
        cell = "module c(input a, output y); assign y = a;\n"
        cell += "specify (a => y) = 3; endspecify endmodule"
        words = self.source("wire y; c u(1'b1, y); initial #1 $display(y);", others=cell)
        self.taro("import", "tb.sv", "-o", "d.json")
        for design in words, ["d.json", "--backend=interp"]:
            self.assertIn("tb.sv:5: `specify` delays are ignored", self.taro(*design).stderr)
        self.assertNotIn("specify", self.taro(*self.source("initial $display(1);")).stderr)

    def test_warnings_name_only_the_users_files(self):
        done = self.taro(*self.source("int a[2]; initial foreach (a[]) $display(1);"))
        self.assertIn("NOEFFECT: tb.sv:2", done.stderr)
        self.assertNotIn("sources.sv", done.stderr)


class Opening(SourceCase):
    def test_a_name_that_cannot_be_a_file_gives_zero(self):
        (self.folder / "logs").mkdir()
        for wait in "", "#1":
            for name, opens in ("absent/a.log", 0), ("logs", 0), ("logs/a.log", 1):
                with self.subTest(wait=wait, name=name):
                    body = f'initial begin {wait} $write($fopen("{name}", "w") != 0); end'
                    done = self.taro(*self.source(body))
                    self.assertEqual(done.stdout.strip(), str(opens))
                    self.assertEqual("tb.sv:2: $fopen gives 0" in done.stderr, not opens)
