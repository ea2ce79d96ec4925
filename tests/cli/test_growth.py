"""Long `case` statements, directed tests and delay lines: their steps stay small, and right."""

import random
import re
import sys
import unittest

from support import M32, ROOT, Case, backends, draw

sys.path.append(str(ROOT / "bench/growth"))
from shapes import SCRIPT, SHAPES, clocked, words


def delayed_writes(count, other):
    """The last write to m[1] comes after the other process's, in the same time step."""
    writes = "".join(f"m[k] <= #3 {i} + k; #1 k++;\n" for i in range(count))
    return f"""module tb; localparam COUNT = {count}; int m[1024], k;
      initial begin
        repeat (2) begin {writes} end
        #0 m[1] <= #3 7;
        #4 $display("%0d %0d", m[1], m[k - 1]); $finish;
      end
      {other} endmodule"""


class Growth(Case):
    def imported(self, source):
        self.taro("import", self.write("tb.sv", source), "--top=tb", "-Wno-lint", "-o", "d.json")

    def operations(self, source):
        self.imported(source)
        text = self.taro("info", "d.json", "--form=word").stdout
        return int(re.search(r"operations +(\d+)", text)[1])

    def printed(self, *words, status=0):
        runs = [self.taro("d.json", *words, f"--backend={b}", status=status) for b in backends()]
        runs.append(self.taro("d.json", *words, "--backend=cpu", "--form=sliced", status=status))
        self.assertEqual({run.stdout for run in runs}, {runs[0].stdout})
        self.last = runs[-1]
        return runs[0].stdout.splitlines()

    def test_the_step_does_not_grow_with_the_source(self):
        for name, shape in SHAPES.items():
            if name.endswith("_loop"):
                continue
            with self.subTest(name):
                short, long = (self.operations(shape(size)) for size in (1100, 3300))
                self.assertLess(long, 1.2 * short)

    def test_delayed_writes_grow_in_step(self):
        sizes = []
        for count in 100, 300:
            self.imported(delayed_writes(count, ""))
            sizes.append((self.folder / "d.json").stat().st_size)
        self.assertLess(sizes[1], 3.5 * sizes[0])
        self.assertEqual(self.taro("d.json", "--backend=interp").stdout, "7 898\n")

    def test_delayed_writes_keep_their_order_or_fail_the_lane(self):
        early = "initial begin #(2 * COUNT); m[1] <= #3 8; end"
        self.imported(delayed_writes(5, early))
        self.assertEqual(self.taro("d.json", "--backend=interp").stdout, "7 13\n")
        self.imported(delayed_writes(100, early))
        self.assertIn("in order", self.taro("d.json", "--backend=interp", status=1).stderr)

    def test_the_first_arm_that_matches_is_taken(self):
        dice = random.Random(1)
        arms = [(dice.getrandbits(14), dice.choice([0, 3, 0x110, 0x2001])) for _ in range(600)]
        lines = [
            "14'b{}: {}".format(
                "".join("?" if free >> i & 1 else str(label >> i & 1) for i in range(13, -1, -1)),
                f'$display("{k} %0d", b + {k});' if k % 2 else f'$display("%0d", b ^ {k});',
            )
            for k, (label, free) in enumerate(arms)
        ]
        self.assertLess(self.operations(clocked(f"casez (a[13:0]) {' '.join(lines)} endcase")), 999)
        expected = []
        for cycle in range(900):
            a, b = (draw(1, name, 0, cycle) for name in "ab")
            taken = (k for k, (label, free) in enumerate(arms) if not (a ^ label) & ~free & 0x3FFF)
            if (k := next(taken, None)) is not None:
                expected.append(f"{k} {b + k & M32}" if k % 2 else str(b ^ k))
        self.assertGreater(len(expected), 50)
        self.assertEqual(self.printed("--cycles=900"), expected)

    def test_each_line_of_a_script_keeps_its_text_and_its_place(self):
        forms = [
            'put({0}); repeat (2) @(negedge clk); $display("put {1} %0d", o);',
            'a <= #1 {0}; for (int i = 0; i < 2; i++) #10; $display("posted {1} %0d", o);',
            'm[a[4:0]] = {0}; a = m[a[4:0]]; #10 $write("stored "); $display("{1} %0d", o);',
        ]
        lines, expected = [], []
        for i, word in enumerate(words(300)):
            check = f'if (o !== {word + (i != 250)}) $error("line {i}");'
            lines.append(f"{forms[i % 3].format(word, i)} {check}")
            expected.append(f"{['put', 'posted', 'stored'][i % 3]} {i} {word + 1}")
        source = SCRIPT.format("\n".join(lines)).replace("  task", "  int m[32]; task", 1)
        self.imported("`timescale 1ns / 1ps\n" + source)
        self.assertEqual(self.printed(status=1)[:251], expected[:251])
        self.assertRegex(self.last.stderr, "tb.sv:260: .*line 250")

    def test_a_delay_line_shifts_fills_and_is_tapped(self):
        size = 1030
        for entry, shift in (
            (0, f"for (int i = {size - 2}; i >= 0; i--) m[i + 1] <= m[i];"),
            (size - 1, f"for (int i = 1; i < {size}; i++) m[i - 1] <= m[i];"),
        ):
            body = f"""$display("%0d", m[b[10:0]]); o <= o + 1; m[{entry}] <= a[7:0];
                if (o == 1300) m <= '{{default: 9}}; else if (b[15:13] != 0) {shift}"""
            setup = f"logic [7:0] m[{size}]; initial foreach (m[i]) m[i] = i;"
            self.imported(clocked(body, setup))
            self.assertIn("$turned", self.text("d.json"))
            m, expected = [i % 256 for i in range(size)], []
            for cycle in range(2700):
                a, b = (draw(1, name, 0, cycle) for name in "ab")
                expected.append(str(m[b % 2048] if b % 2048 < size else 0))
                if b >> 13 & 7:
                    m = [*m[1:], 0] if entry else [0, *m[:-1]]
                m[entry] = a % 256
                m = [9] * size if cycle == 1300 else m
            self.assertEqual(self.printed("--cycles=2700"), expected)


if __name__ == "__main__":
    unittest.main()
