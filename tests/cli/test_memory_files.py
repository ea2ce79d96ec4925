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

    def test_unknown_digits_follow_init_ones(self):
        self.write("in.txt", "1x0z\n")
        body = """logic [15:0] h[1], b[1], late[1], named[1]; string name;
            initial begin
              $readmemh("in.txt", h); $readmemb("in.txt", b);
              #1 name = "in.txt"; $readmemh("in.txt", late); $readmemh(name, named);
              $display("%h %h %h %h", h[0], b[0], late[0], named[0]);
            end"""
        self.assertEqual(self.run_body(body).stdout, "1000 0008 1000 1000\n")
        self.assertEqual(self.run_body(body, "--init=ones").stdout, "1f0f 000d 1f0f 1f0f\n")

    def test_a_range_outside_the_array_fails(self):
        for given, delay in itertools.product(["8, 4", "4, 8", "3, 5", "5, 3"], ["", "#1"]):
            body = f'int m[4:7]; initial {delay} $writememh("m.hex", m, {given});'
            self.assertRegex(self.run_body(body, status=1).stderr, "tb.sv:2: .*outside the array")

    def test_an_address_does_not_wrap_to_another_key(self):
        (self.folder / "in.hex").write_text("@1 5 @101 6\n")
        body = 'int m[byte]; initial begin $readmemh("in.hex", m); $display(m.exists(1)); end'
        self.assertRegex(self.run_body(body, status=1).stderr, "tb.sv:2: .*wider than")


class Associative(Design):
    def test_keys_are_written_in_order_with_an_address_at_each_gap(self):
        for key, far in [("int", 0xFFFF_FFFF), ("bit [47:0]", 1 << 40)]:
            body = f"""bit [11:0] m[{key}], back[{key}];
                initial begin
                  m['h{far:x}] = 9; m[6] = 3; m[0] = 1; m[7] = 4; m[5] = 2; m[9] = 5; m.delete(9);
                  $writememh("early.hex", m);
                  #1 $writememb("part.bin", m, 6, 100);
                  $writememh("late.hex", m);
                  $readmemh("late.hex", back);
                  $display("%0d %0d", back.num(), back[7]);
                  $finish;
                end"""
            whole = ["001", "@5", "002", "003", "004", f"@{far:x}", "009"]
            for backend in backends():
                self.assertEqual(self.run_body(body, backend=backend).stdout, "5 4\n")
                self.assertEqual(self.text("early.hex").split(), whole)
                self.assertEqual(self.text("late.hex").split(), whole)
                self.assertEqual(self.text("part.bin").split(), ["@6", f"{3:012b}", f"{4:012b}"])

    def test_an_array_that_is_never_indexed_keeps_its_width(self):
        self.write("in.hex", "@2 123456789abcdef012\n")
        body = 'bit [71:0] m[int]; initial begin $readmemh("in.hex", m); $writememh("o", m); end'
        self.run_body(body)
        self.assertEqual(self.text("o"), self.text("in.hex").replace(" ", "\n"))

    def test_a_run_of_keys_takes_a_delta_cycle_for_each(self):
        body = """int m[int];
            initial begin for (int i = 0; i < 5000; i++) m[i] = i; #1 $writememh("o", m); end"""
        self.run_body(body, backend="auto")
        self.assertEqual(self.text("o").split(), [f"{i:08x}" for i in range(5000)])

    def test_a_falling_range_fails(self):
        body = 'int m[int]; initial $writememh("o", m, 2, 1);'
        self.assertRegex(self.run_body(body, status=1).stderr, "tb.sv:2: .*must rise")

    def test_a_long_text_is_whole(self):
        for delay in ["", "#1"]:
            body = f"int q[$]; initial begin repeat (99) q.push_back(1); {delay} $display(q); end"
            self.assertEqual(self.run_body(body).stdout.count("'h1"), 99)

    def test_what_has_no_text_is_refused(self):
        for declared, phrase in [("real m[$]", "reals"), ("int m[*]", "wildcard")]:
            body = f'{declared}; initial #1 $display("%p", m);'
            self.assertRegex(self.run_body(body, status=2).stderr, f"tb.sv:2: %p of .*{phrase}")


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
