"""Neither the cache of imports nor a design.json gives an old result in silence."""

import os
import shlex
import shutil
import subprocess

from support import BUILD, ROOT, SIM, VERILATOR, Case

SAYS = 'module t; initial begin #1 $display("%0d", `SAY); $finish; end endmodule'
INCLUDES = '`include "%s"\n'
INSTANCE = "module t; sub s(); initial #1 $finish; endmodule"
SUB = 'module sub; initial $display("%d"); endmodule'

# It counts its imports, and after each runs the commands of a file `edit`, if there is one.
WRAPPER = """#!/bin/sh
[ "$1" = --version ] && exec {verilator} --version
{verilator} "$@" {more} || exit
echo >>imports
if [ -e edit ]; then mv edit editing && sh editing; fi
"""


class Files(Case):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "TARO_CACHE": str(self.folder / "cache")}

    def save(self, name, text):
        self.write(name, text + "\n")

    def printed(self, words, status=0):
        self.last = self.taro(*shlex.split(words), "--backend=interp", env=self.env, status=status)
        return self.last.stdout.strip()


class Cache(Files):
    def setUp(self):
        super().setUp()
        self.wrap()

    def wrap(self, more=""):
        self.save("bin/verilator", WRAPPER.format(verilator=shlex.quote(VERILATOR), more=more))
        (self.folder / "bin/verilator").chmod(0o755)
        self.env["TARO_VERILATOR"] = str(self.folder / "bin/verilator")

    def imports(self):
        """Since the last call."""
        path = self.folder / "imports"
        count = path.stat().st_size if path.exists() else 0
        path.unlink(missing_ok=True)
        return count

    def hides(self, words, text, *paths):
        """Each file in turn hides the one before it, until it is removed again."""
        for number, path in enumerate(paths):
            self.save(path, text % number)
            self.assertEqual(self.printed(words), str(number), path)
        (self.folder / paths[-1]).unlink()
        self.assertEqual(self.printed(words), str(len(paths) - 2))

    def test_it_serves_and_repeats_the_warnings(self):
        self.save("t.sv", "`define SAY 1\n`define SAY 2\n" + SAYS)
        self.assertEqual(self.printed("t.sv -O3"), "2")
        self.assertTrue(self.imports())
        first = self.last.stderr
        self.save("unrelated.sv", "")
        os.utime(self.folder / "t.sv")
        self.assertEqual(self.printed("t.sv -O3"), "2")
        self.assertEqual(self.imports(), 0)
        for phrase in "%Warning-REDEFMACRO", "own model: -O3":
            self.assertEqual((first.count(phrase), self.last.stderr.count(phrase)), (1, 1))

    def test_a_header_that_hides_another(self):
        self.save("t.sv", INCLUDES % "pkg/d.svh" + SAYS)
        paths = ["pkg/d.svh", "i2/pkg/d.svh.sv", "i2/pkg/d.svh", "i1/pkg/d.svh"]
        self.hides("t.sv +incdir+./i1/+i2", "`define SAY %d", *paths)

    def test_a_header_above_the_folder(self):
        self.save("t.sv", INCLUDES % "../d.svh" + SAYS)
        self.save("a/inc/other", "")
        self.save("b/inc/other", "")
        self.hides("t.sv -Ia/inc -Ib/inc", "`define SAY %d", "b/d.svh", "a/d.svh")

    def test_a_module_that_hides_another(self):
        self.save("t.sv", INSTANCE)
        paths = ["sub.sv", "sub.v", "l2/sub.vg", "l2/sub.v", "l1/sub.vg", "l1/sub.sv", "l1/sub"]
        self.hides("t.sv -y l1 -y l2 +libext+.vg", SUB, *paths)

    def test_a_source_that_hides_one_that_is_named(self):
        self.save("t.sv", INSTANCE)
        self.hides("t.sv rtl/sub.v -Iinc", SUB, "rtl/sub.v", "inc/rtl/sub.v")

    def test_relative_includes(self):
        self.save("ip/rtl/t.sv", INCLUDES % "../inc/d.svh" + SAYS)
        self.save("other/rtl/x", "")
        words = "ip/rtl/t.sv --relative-includes -Iother/rtl"
        self.hides(words, "`define SAY %d", "ip/inc/d.svh", "other/inc/d.svh")

    def test_a_link_that_is_pointed_elsewhere(self):
        self.save("rtl/t.sv", INCLUDES % "d.svh" + SAYS)
        for number in "12":
            self.save(f"v{number}.svh", f"`define SAY {number}")
            (self.folder / "rtl/d.svh").unlink(missing_ok=True)
            (self.folder / "rtl/d.svh").symlink_to(f"../v{number}.svh")
            self.assertEqual(self.printed("rtl/t.sv --relative-includes"), number)

    def test_an_edit_that_keeps_the_size_and_the_time(self):
        self.save("t.sv", INCLUDES % "d.svh" + SAYS)
        for number in "12":
            self.save("d.svh", f"`define SAY {number}")
            os.utime(self.folder / "d.svh", (1, 1))
            self.assertEqual(self.printed("t.sv"), number)

    def test_edits_during_the_import(self):
        for number, edit in enumerate(
            [
                "sed -i s/.SAY/2/ t.sv",
                "echo '`define SAY 2' >i2/d.svh",
                "cp -p new/d.svh i2/d.svh",
                "mv new/d.svh i2/d.svh",
                "mkdir i1; mv new/d.svh i1",
                "mv new i1",
                "rm -r i2; mv new i2",
                "rm -r i2; ln -s new i2",
                "rm i2/d.svh",
            ]
        ):
            with self.subTest(edit):
                subprocess.run(["rm", "-rf", "i1", "i2"], cwd=self.folder, check=True)
                self.save("t.sv", INCLUDES % "d.svh" + SAYS)
                for folder, value in ("i2", 1), ("new", 2), (".", 2):
                    self.save(f"{folder}/d.svh", f"`define SAY {value}")
                self.save("edit", edit)
                words = f"t.sv -Ii1 -Ii2 -DCASE{number}"
                self.printed(f"import {words}")
                self.assertFalse((self.folder / "edit").exists())
                self.assertEqual(self.printed(words), "2")
                self.assertEqual(self.printed("design.json"), "2")
                self.assertNotIn("out of date", self.last.stderr)

    def test_a_source_that_never_rests(self):
        self.save("t.sv", SAYS)
        self.save("edit", "echo >>t.sv; cp editing edit")
        self.printed("t.sv -DSAY=1", status=2)
        self.assertIn("t.sv keeps changing", self.last.stderr)

    def test_a_damaged_entry(self):
        self.save("t.sv", SAYS.replace("%0d", "right %0d"))
        self.printed("t.sv -DSAY=1")
        (entry,) = (self.folder / "cache/designs").iterdir()
        whole = entry.read_bytes()
        self.assertIn(b"right", whole)
        for damaged in whole.replace(b"right", b"wrong"), whole[:-9], b"", b"{}\n":
            self.imports()
            entry.write_bytes(damaged)
            self.assertEqual(self.printed("t.sv -DSAY=1"), "right 1")
            self.assertTrue(self.imports())

    def test_another_verilator(self):
        self.save("t.sv", SAYS)
        for number in "12":
            self.wrap(f"-DSAY={number}")
            self.assertEqual(self.printed("t.sv"), number)

    def test_another_library(self):
        self.save("t.sv", "`define SAY 1\n" + SAYS)
        self.save(
            "open.c",
            '#include <taro/sim.h>\nint main(void) { taro_error e; const char *path = "t.sv";\n'
            "return !taro_design_open(&(taro_sources){.arguments = &path, .count = 1}, &e); }",
        )
        library = self.folder / (BUILD / "libtaro.so").readlink().name
        shutil.copy(BUILD / "libtaro.so", library)
        words = ["cc", "open.c", f"-I{ROOT}/include", library, "-Wl,-rpath,$ORIGIN", "-o", "open"]
        sanitizers = subprocess.check_output(["ldd", SIM], text=True)
        words += ["-fsanitize=address"] * ("libasan" in sanitizers)
        words += ["-fsanitize=thread"] * ("libtsan" in sanitizers)
        subprocess.run(words, cwd=self.folder, check=True)
        for grows, imports in (b"", True), (b"", False), (b"\0", True):
            if grows:
                library.write_bytes(library.read_bytes() + grows)
            subprocess.run(["./open"], cwd=self.folder, env=self.env, check=True)
            self.assertEqual(bool(self.imports()), imports)

    def test_a_filter_is_run_every_time(self):
        self.save("t.sv", SAYS)
        script = """import sys
for request in sys.stdin:
    text = open(request.split('"')[1]).read().replace("`SAY", "%s")
    print(f"Content-Length: {len(text.encode())}\\n{text}", end="", flush=True)"""
        for number in "12":
            self.save("filter.py", script % number)
            self.assertEqual(self.printed("t.sv --pipe-filter 'python3 filter.py'"), number)

    def test_a_data_file_beside_its_source(self):
        self.save("rtl/t.sv", Stored.READS)
        for number in "12":
            self.save("rtl/m.hex", number)
            self.assertEqual(self.printed("rtl/t.sv"), number)


class Stored(Files):
    READS = """module t; reg [3:0] m[1];
      initial begin $readmemh("m.hex", m); #1 $display("%0d", m[0]); $finish; end endmodule"""

    def test_every_command_says_that_a_source_has_changed(self):
        self.save("t.sv", INCLUDES % "d.svh" + SAYS)
        self.save("d.svh", "`define SAY 1")
        (self.folder / "out").mkdir()
        self.printed("import t.sv -o out/d.json.gz")
        self.save("d.svh", "`define SAY 2")
        self.env["TARO_VERILATOR"] = "absent"
        for command, status in ("", 0), ("info", 0), ("import", 0), ("compare", 3):
            self.printed(f"{command} out/d.json.gz", status)
            self.assertIn(
                "warning: out/d.json.gz is out of date: d.svh has changed", self.last.stderr
            )

    def test_a_list_is_a_source(self):
        self.save("t.sv", SAYS)
        self.save("t.f", "t.sv +define+SAY=1")
        self.printed("import -f t.f")
        self.save("t.f", "t.sv +define+SAY=2")
        self.assertEqual(self.printed("design.json"), "1")
        self.assertIn("design.json is out of date: t.f has changed", self.last.stderr)
        self.printed("design.json --results t.f", 2)

    def test_the_same_or_absent_sources_are_no_cause(self):
        self.save("t.sv", SAYS)
        self.printed("import t.sv -DSAY=1")
        for change in lambda path: os.utime(path), os.unlink, os.mkfifo:
            change(self.folder / "t.sv")
            self.assertEqual(self.printed("design.json"), "1")
            self.assertNotIn("warning", self.last.stderr)

    def test_a_copy_of_a_data_file(self):
        self.save("rtl/t.sv", self.READS)
        self.save("rtl/m.hex", "1")
        self.printed("import rtl/t.sv")
        self.assertEqual(self.printed("design.json"), "1")
        self.assertNotIn("warning", self.last.stderr)
        self.save("rtl/m.hex", "2")
        self.assertEqual(self.printed("design.json"), "1")
        self.assertIn("the copy of m.hex in design.json is out of date", self.last.stderr)
        self.save("m.hex", "3")
        self.assertEqual(self.printed("design.json"), "3")
        self.assertNotIn("warning", self.last.stderr)
