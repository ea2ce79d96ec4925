"""Messages and warnings that must reach the user."""

import unittest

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


if __name__ == "__main__":
    unittest.main()
