"""$readmem and $writemem: ranges, and files that the design writes itself."""

import itertools

from support import Case, backends


class Design(Case):
    def run_body(self, body, *words, status=0, backend="interp"):
        (self.folder / "tb.sv").write_text(f"module tb;\n{body}\nendmodule\n")
        return self.taro("tb.sv", "--top=tb", "--backend", backend, *words, status=status)


class Ranges(Design):
    def test_every_direction(self):
        """Without a range, a file runs from the lowest index, however the array is declared."""
        (self.folder / "in.hex").write_text("a1 a2 a3\n")
        shapes = [(0, 5), (5, 0), (10, 15), (15, 10), (-3, 2), (2, -3)]
        cases = itertools.product(shapes, [(), (2,), (1, 4), (4, 1), (5, 0), (3, 3)], ["", "#1"])
        body, files, printed = "", {}, []
        for number, (shape, offsets, delay) in enumerate(cases):
            low = min(shape)
            first, last = offsets + (0, 5)[len(offsets) :]
            order = range(first, last + 1) if first <= last else range(first, last - 1, -1)
            given = "".join(f", {low + offset}" for offset in offsets)
            words = ", ".join(f"m{number}[{low + i}]" for i in range(6))
            body += f"""logic [7:0] m{number}[{shape[0]}:{shape[1]}];
                initial begin
                  for (int i = 0; i < 6; i++) m{number}[{low} + i] = 8'(i);
                  {delay} $writememh("{number}.hex", m{number}{given});
                  $readmemh("in.hex", m{number}{given});
                  $display("{number} %h", {{{words}}});
                end\n"""
            files[f"{number}.hex"] = [f"{i:02x}" for i in order]
            loaded = dict(zip(order, [0xA1, 0xA2, 0xA3], strict=False))
            printed.append(f"{number} {bytes(loaded.get(i, i) for i in range(6)).hex()}")
        for backend in backends():
            done = self.run_body(f"{body}initial #2 $finish;", backend=backend)
            self.assertCountEqual(done.stdout.splitlines(), printed)
            for name, words in files.items():
                self.assertEqual((self.folder / name).read_text().split(), words, name)
                (self.folder / name).unlink()

    def test_binary(self):
        self.run_body(
            """bit [2:0] m[1:3] = '{1, 2, 3};
            initial begin $writememb("m.bin", m, 3, 1); $finish; end"""
        )
        self.assertEqual((self.folder / "m.bin").read_text(), "011\n010\n001\n")

    def test_a_range_outside_the_array_fails(self):
        for given, delay in itertools.product(["8, 4", "4, 8", "3, 5", "5, 3"], ["", "#1"]):
            body = f'int m[4:7]; initial {delay} $writememh("m.hex", m, {given});'
            self.assertRegex(self.run_body(body, status=1).stderr, "tb.sv:2: .*outside the array")

    def test_an_address_does_not_wrap_to_another_key(self):
        (self.folder / "in.hex").write_text("@1 5 @101 6\n")
        body = 'int m[byte]; initial begin $readmemh("in.hex", m); $display(m.exists(1)); end'
        self.assertRegex(self.run_body(body, status=1).stderr, "tb.sv:2: .*wider than")


class WrittenFiles(Design):
    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()
        (self.folder / "m.hex").write_text("11\n")
        (self.folder / "link.hex").symlink_to("m.hex")

    def body(self, steps):
        return f"""byte a[1] = '{{8'h22}}, b[1]; int fd; bit x; string s = "m.hex", t = "./m.hex";
            initial begin {steps} $display("%h", b[0]); #1 $finish; end"""

    def reads_back(self, steps, backend="interp"):
        """Whether or not the lane's files are kept."""
        for words in [["--lanes=2"], ["--keep=failed"], []]:
            self.write("m.hex", "11\n")
            self.assertEqual(
                self.run_body(self.body(steps), *words, backend=backend).stdout, "22\n"
            )

    def test_other_spellings(self):
        names = ["m.hex", ".//m.hex", "out/../m.hex", "link.hex", self.folder / "m.hex"]
        for name in [f'"{name}"' for name in names] + ["s", '$sformatf("./%s", s)']:
            with self.subTest(name):
                self.reads_back(f'$writememh({name}, a); $readmemh("m.hex", b);')
                self.reads_back(f'$writememh("m.hex", a); #1 $readmemh({name}, b);')

    def test_a_late_read(self):
        for backend in backends():
            self.reads_back("$writememh(s, a); #1 $readmemh(t, b);", backend)
            self.reads_back("#1 $writememh(s, a); $readmemh(t, b);", backend)

    def test_a_file_from_fopen(self):
        for start in ["", "x <= 1;", "#1"]:
            write = '$fdisplay(fd, "22"); $fclose(fd);'
            self.reads_back(f'{start} fd = $fopen(s, "w"); {write} $readmemh("m.hex", b);')
            self.reads_back(f"{start} fd = $fopen(t); {write} $readmemh(s, b);")

    def test_other_orders_and_other_files_are_read(self):
        for steps in [
            '$readmemh("m.hex", b); $writememh("m.hex", a);',
            '#1 $readmemh("m.hex", b); $writememh("m.hex", a);',
            "$readmemh(s, b); #1 $writememh(t, a);",
            '$writememh("out/m.hex", a); $readmemh("m.hex", b);',
            '$writememh({"out/", s}, a); #1 $readmemh(t, b);',
            'if ($test$plusargs("save")) $writememh("m.hex", a); else $readmemh("m.hex", b);',
        ]:
            with self.subTest(steps):
                (self.folder / "m.hex").write_text("11\n")
                self.assertEqual(self.run_body(self.body(steps)).stdout, "11\n")
