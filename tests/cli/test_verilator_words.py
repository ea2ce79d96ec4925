"""Verilator's options mean what they mean to Verilator, on the command line and in lists."""

import json
import os
import re
import shlex
import subprocess

from support import VERILATOR, Case

PLAIN = 'module t; initial begin $display("hi"); $finish; end endmodule'
SAYS = "module t; initial begin $display(`SAY); $finish; end endmodule"


class Words(Case):
    def save(self, **files):
        """t_sv is t.sv, and ip__t_sv is ip/t.sv."""
        for name, text in files.items():
            self.write(".".join(name.replace("__", "/").rsplit("_", 1)), text + "\n")

    def printed(self, words, status=0, **variables):
        env = {**os.environ, **variables}
        self.last = self.taro(*shlex.split(words), "--backend=interp", status=status, env=env)
        return self.last.stdout.strip()

    def both_ways(self, words, status=0):
        """What the run prints, which is the same when the words are in a list."""
        self.save(words_f=words)
        listed = self.printed("-f words.f", status)
        self.assertEqual(self.printed(words, status), listed)
        return listed


class Options(Words):
    def test_every_option_takes_as_many_words_as_in_verilator(self):
        def verilator(word):
            done = subprocess.run([f"{VERILATOR}_bin", word], cwd=self.folder, capture_output=True)
            return (done.stdout + done.stderr).decode()

        options = re.findall(r'OPTION: "(.*)"', verilator("--debug-options"))
        self.assertGreater(len(options), 300)
        for option in options:
            word = option + "x" * option.endswith(("-", "+"))
            with self.subTest(word):
                # A refusal ends each run before it imports.
                dashes = "-" * (word[0] == "-" and len(word) % 2)
                self.save(l_f="--fourstate", m_f=dashes + word)
                said = self.taro("-f", "m.f", "-f", "l.f", status=2).stderr
                self.assertNotIn("is no option", said)
                self.assertEqual("needs a value" in said, "Invalid option" in verilator(word))

    def test_pasted_commands(self):
        self.save(t_sv=PLAIN)
        for words in [
            "--binary --timing --trace -j 0 -O3 --Mdir obj -o sim --top-module t -Wno-fatal t.sv",
            '-cc --exe --build -j -CFLAGS "-O2 -I.." -LDFLAGS -lz -top-module t t.sv --threads 2',
            "--binary -Wall --Wno-style --x-assign unique --x-initial unique --assert t.sv --quiet",
            "--trace-fst --trace-structs --trace-depth 3 --public-depth 2 --public-flat-rw t.sv",
            "-fno-inline --unroll-count 99 --no-trace-params -notrace --sv +librescan t.sv",
            "--x-assign 0 --x-initial fast --no-x-initial-edge --main-top-name - t.sv",
        ]:
            with self.subTest(words):
                self.assertEqual(self.both_ways(words), "hi")
                self.assertEqual({p.name for p in self.folder.iterdir()}, {"t.sv", "words.f"})

    def test_what_is_dropped_is_named_once(self):
        self.save(t_sv=PLAIN)
        self.printed("--binary -CFLAGS -O2 -CFLAGS -g t.sv")
        self.assertIn("Verilator's own model: --binary\n", self.last.stderr)

    def test_the_number_after_j_is_optional(self):
        self.save(t_sv=SAYS)
        for jobs in "-j", "-j 4", "--j 0":
            self.assertEqual(self.both_ways(f"{jobs} +define+SAY=7 t.sv"), "7")
            self.assertEqual(self.both_ways(f"-DSAY=8 {jobs} t.sv"), "8")

    def test_languages(self):
        self.save(
            k_v='module k; reg bit; initial begin $display("%b", bit); $finish; end endmodule'
        )
        for words in "+1364-2005ext+v", "+verilog2001ext+.v", "--language 1364-2005":
            self.assertEqual(self.both_ways(f"k.v {words}"), "0")
        self.both_ways("k.v", status=2)

    def test_parameters(self):
        self.save(
            t_sv='module t #(P = 1); initial begin $display("%0d", P); $finish; end endmodule'
        )
        self.assertEqual(self.both_ways("-pvalue+P=3 t.sv"), "3")
        self.assertEqual(self.both_ways("--GP=4 t.sv"), "4")

    def test_verilator_is_defined(self):
        self.save(t_sv="`ifdef VERILATOR\n`define SAY 1\n`else\n`define SAY 2\n`endif\n" + SAYS)
        self.assertEqual(self.both_ways("t.sv"), "1")
        self.assertEqual(self.both_ways("-UVERILATOR t.sv"), "2")

    def test_timing_is_honoured(self):
        self.save(t_sv='module t; initial begin #5 $display("%0d", $time); $finish; end endmodule')
        self.assertEqual(self.both_ways("--no-timing t.sv"), "0")
        self.assertEqual(self.both_ways("--no-timing --timing t.sv"), "5")

    def test_timescales_are_honoured(self):
        text = 'module t; initial begin #5 $display("%0t", $time); $finish; end endmodule'
        self.save(t_sv="`timescale 1ns/1ns\n" + text, u_sv=text)
        self.assertEqual(self.both_ways("--timescale 1us/10ns t.sv"), "5")
        self.assertEqual(self.both_ways("--timescale 1us/10ns u.sv"), "500")
        self.assertEqual(self.both_ways("--timescale-override 1us/10ns t.sv"), "500")

    def test_assertions_are_honoured(self):
        text = 'module t; logic s = 1; initial begin #1 %s $display("on"); $finish; end endmodule'
        self.save(a_sv=text % "assert (!s);", u_sv=text % "unique case (s) 0: ; endcase")
        self.assertEqual(self.both_ways("--no-assert a.sv"), "on")
        self.assertEqual(self.both_ways("--no-assert-case u.sv"), "on")
        self.assertRegex(self.both_ways("--no-stop-fail a.sv"), "Assertion failed.*\non")
        for words in "--no-assert-case a.sv", "--no-assert --assert a.sv", "u.sv":
            self.both_ways(words, status=1)

    def test_x_is_zero_in_each_mode_that_is_accepted(self):
        self.save(t_sv=SAYS.replace("`SAY", "v").replace("t;", "t; logic [2:0] v = 3'b1x1;"))
        for mode in "0", "fast", "unique":
            self.assertEqual(self.both_ways(f"--x-assign {mode} --x-initial {mode} t.sv"), "5")
        self.assertIn("an x in the sources is 0", self.last.stderr)

    def test_what_cannot_be_honoured_is_refused(self):
        self.save(t_sv=PLAIN)
        for words in [
            "--x-assign 1",
            "-x-initial-edge",
            "--fourstate",
            "--coverage-expr",
            "--coverage-per-instance",
            "--l2-name v",
            "--main-top-name TOP",
            "-E",
        ]:
            self.save(l_f=words)
            self.refused([*words.split(), "t.sv"], words.split()[0], "is not supported")
            self.refused(["-f", "l.f", "t.sv"], f"l.f: {words.split()[0]}", "is not supported")
        self.refused(["--x-initial", "1", "t.sv"], "expected 0, fast or unique")

    def test_cpp_is_refused_beside_a_design_without_dpi(self):
        self.save(t_sv=PLAIN, l_f="t.sv dpi.c", main_cpp="int unused;", dpi_c="int unused;")
        harness = self.taro("--cc", "--exe", "main.cpp", "t.sv", status=2)
        self.assertIn("main.cpp is C++", harness.stderr)
        self.refused(["-f", "l.f"], "dpi.c is C++")
        self.assertIn("No input Verilog file", self.taro("main.cpp", status=2).stderr)

    def test_the_build_folder_is_searched_last(self):
        self.save(t_sv='`include "d.svh"\n' + SAYS, gen__d_svh="`define SAY 1")
        self.assertEqual(self.both_ways("--Mdir gen t.sv"), "1")
        self.save(d_svh="`define SAY 2")
        self.assertEqual(self.both_ways("--Mdir gen t.sv"), "2")


class Clashes(Words):
    def test_coverage_before_a_source(self):
        self.save(t_sv=PLAIN, spare_sv="module spare; endmodule", odd_rtl="module odd; endmodule")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for words in "--coverage spare.sv t.sv", "t.sv --coverage -O3", "t.sv --coverage +x":
            self.assertEqual(self.printed(f"--cover line {words} --top t"), "hi")
        self.refused(["--coverage", "odd.rtl", "t.sv", "--top=t"], "holds no coverage")
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_coverage_before_its_file(self):
        self.save(t_sv=PLAIN)
        for name in "c.dat", "counts", "counts":
            self.printed(f"--coverage t.sv --coverage {name}")
            self.assertIn("v_line", (self.folder / name).read_text())

    def test_an_import_takes_verilators_coverage_and_quiet(self):
        self.save(t_sv=PLAIN)
        self.taro("import", "--binary", "--quiet", "--coverage", "t.sv")
        self.printed("design.json --coverage c.dat")
        self.assertIn("v_line", (self.folder / "c.dat").read_text())
        self.refused(["design.json", "--coverage"], "--coverage=FILE")

    def test_o_replaces_only_a_design(self):
        self.save(t_sv=PLAIN, sim="#!/bin/sh")
        self.assertIn("no design", self.taro("import", "t.sv", "-o", "sim", status=2).stderr)
        self.assertEqual(self.printed("t.sv -o sim"), "hi")
        self.assertEqual((self.folder / "sim").read_text(), "#!/bin/sh\n")
        for _ in range(2):
            self.taro("import", "--binary", "t.sv", "-o", "Vt")
        self.assertEqual(self.printed("Vt"), "hi")

    def test_top(self):
        self.save(t_sv=PLAIN + "\n" + PLAIN.replace(" t;", " u;").replace("hi", "u"), l_f="--top u")
        self.assertEqual(self.printed("t.sv -f l.f"), "u")
        self.assertEqual(self.printed("t.sv --top t -f l.f"), "hi")
        self.assertIn("warning: the top module is t", self.last.stderr)


class Lists(Words):
    def test_quotes_and_comments(self):
        self.save(t_sv=SAYS)
        for text, said in [
            (r"+define+SAY=\"$WORD\"", "$WORD"),
            (r'"-DSAY=\"a # b\""', "a # b"),
            ("-DSAY='\"two words\"'", "two words"),
            (r"-DSAY=\"a//b\" // -DSAY=2", "a//b"),
            ("-DSAY=4'd9", "9"),
            ("-DSAY=1/* -DSAY=2 */3", "13"),
            ("  # -DSAY=1\n/* -DSAY=2\n-DSAY=3 */ -DSAY=4", "4"),
            ("-DSAY=1\n// verilator fargs -DSAY=5", "5"),
            ("-future0 new -future1 newer --new --newer 3 -DSAY=6", "6"),
        ]:
            with self.subTest(text):
                self.save(l_f=text)
                self.assertEqual(self.printed("-f l.f t.sv", WORD="changed"), said)
                words = [VERILATOR, "-E", "-P", "-f", "l.f", "t.sv"]
                theirs = subprocess.check_output(words, cwd=self.folder, text=True)
                self.assertIn(said, theirs)

    def test_paths(self):
        self.save(
            ip__l_f="+incdir+inc -y lib +libext+.vg -v cells.lib top.rtl -F more/l.f -f plain.f",
            ip__top_rtl='`include "d.svh"\n' + SAYS.replace("t;", "t; a a(); b b(); c c(); d d();"),
            ip__inc__d_svh="`define SAY 1",
            ip__lib__a_vg="module a; endmodule",
            ip__cells_lib="module b; endmodule",
            ip__more__l_f="c.netlist",
            ip__more__c_netlist="module c; endmodule",
            ip__plain_f="d.sv",
            d_sv="module d; endmodule",
        )
        self.assertEqual(self.printed("-F ip/l.f --top t"), "1")

    def test_variables_in_paths(self):
        self.save(one__t_sv=PLAIN, two__t_sv=PLAIN.replace("hi", "ho"))
        for path in "$RTL/t.sv", "${RTL}/t.sv", "$(RTL)/t.sv", "-y $RTL t.sv":
            self.save(l_f=path)
            self.assertEqual(self.printed("-f l.f", RTL="one"), "hi")
            self.assertEqual(self.printed("-f l.f", RTL="two"), "ho")
            self.assertEqual(self.printed(path, RTL="two"), "ho")
        self.assertEqual(self.printed("'-I$RTL/inc' one/t.sv", RTL=""), "hi")
        self.assertIn("warning: the environment variable RTL is not set", self.last.stderr)

    def test_plusargs_for_verilator_reach_the_run(self):
        self.save(t_sv=SAYS.replace("`SAY", '$test$plusargs("verilator+quiet")'))
        self.assertEqual(self.both_ways("t.sv +verilator+quiet"), "1")
        self.assertEqual(self.both_ways("t.sv"), "0")
        self.save(l_f="t.sv +verilator+quiet")
        self.taro("import", "-f", "l.f")
        stored = json.loads((self.folder / "design.json").read_text())
        self.assertEqual(stored["defaults"], ["--plusarg=verilator+quiet"])

    def test_faults(self):
        for text, phrase in [
            ("rtl/*.v", "l.f: /* opens a comment"),
            ("--lanes 4", "l.f: --lanes is no option of Verilator"),
            ("+defin+X", "l.f: +defin+X is no option of Verilator"),
            ("-y", "l.f: -y needs a value"),
            ("-f l.f", "includes itself"),
            ("-f absent.f", "cannot read absent.f"),
        ]:
            self.save(l_f=text)
            self.refused(["-f", "l.f"], phrase)
