"""What the front end cannot simulate is refused, or fails the lane, with its place."""

import unittest

from support import Case

OUT_OF_SCOPE = """\
class packet;
endclass
module tb;
  import "DPI-C" function int outside(int x);
  int value;
  initial #1 value = outside(1);
  initial #2 value = $system("true");
endmodule
"""


class Unsupported(Case):
    def message(self, text, status):
        (self.folder / "tb.sv").write_text(text)
        return self.taro("tb.sv", "--top=tb", "--backend=interp", status=status).stderr

    def test_every_place_is_listed(self):
        message = self.message(OUT_OF_SCOPE, 2)
        for place in ("tb.sv:1: a class", "tb.sv:6: a DPI import", "tb.sv:7: $system"):
            self.assertIn(place, message)

    def test_a_long_list_is_whole(self):
        classes = "".join(f"class c{i}; endclass\n" for i in range(500))
        self.assertEqual(self.message(f"{classes}module tb; endmodule", 2).count(": a class"), 500)

    def test_limits_that_only_a_run_can_meet_fail_the_lane(self):
        for body, phrase in {
            "int q[$]; initial repeat (5000) #1 q.push_back(1);": "tb.q would have more than 4096",
            "initial forever #1 fork #100; join_none": "more than 8 times at once",
            'int m[2]; initial #1 $readmemh("absent.hex", m);': "cannot be read",
        }.items():
            with self.subTest(phrase):
                message = self.message(f"module tb;\n{body}\nendmodule", 1)
                self.assertRegex(message, f"tb.sv:2: .*{phrase}")

    def test_a_late_read_of_what_the_design_writes_is_refused(self):
        body = 'int m[2]; initial begin #1 $writememh("m.hex", m); $readmemh("m.hex", m); end'
        self.assertIn("also writes", self.message(f"module tb; {body} endmodule", 2))


if __name__ == "__main__":
    unittest.main()
