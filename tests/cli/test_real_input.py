"""Input as people have it, and words that they misspell."""

import json
import os

from support import Case, design

MARK = b"\xef\xbb\xbf"
RUN = ["--backend=interp", "--cycles=2"]
SOURCE = b"""// caf\xe9
`include "d\xc3\xa9f s.vh"
module top(input clk, output reg [7:0] q);
  reg [7:0] memory[0:7];  /* \xfc */
  initial $readmemh("donn\xc3\xa9es 1.hex", memory);
  always @(posedge clk) q <= memory[1] + memory[2] + memory[3] + `STEP;
endmodule
"""


class Files(Case):
    def setUp(self):
        super().setUp()
        self.folder /= "mon proj\u00e9t"
        self.save("rtl x/t\u00f4p.v", SOURCE)
        self.save("rtl x/d\u00e9f s.vh", b"`define STEP 1\n")
        self.save("donn\u00e9es 1.hex", b"// \xe9\n@1 1_0 /* short */\n2\n")
        self.save("list.f", b'// all\n# of it\n"+incdir+$RTL"\n"${RTL}/t\xc3\xb4p.v" // top\n')

    def save(self, name, content):
        self.write(name, MARK + content.replace(b"\n", b"\r\n"))

    def test_marks_line_ends_spaces_and_accents(self):
        env = {**os.environ, "RTL": "rtl x", "TARO_CACHE": str(self.folder / "c\u00e4 che")}
        self.taro("import", "-f", "list.f", "-o", "d\u00e9 sign.json", env=env)
        stored = json.loads((self.folder / "d\u00e9 sign.json").read_bytes())
        self.assertEqual(stored["top"], "top")
        self.save("t.json", b'{"format": 1,\n"tests": [{"name": "a", "allow_limit": true}]}\n')
        words = ["d\u00e9 sign.json", "--backend=cpu", "--cycles=1e1", "--lanes=1_0"]
        self.taro(*words, "--tests=t.json", "--results=r \u00e9.json", env=env)
        lanes = json.loads((self.folder / "r \u00e9.json").read_bytes())["lanes"]
        self.assertEqual([(x["cycles"], x["outputs"]) for x in lanes], [(10, {"q": "13"})] * 10)

    def test_a_variable_that_is_not_set(self):
        env = {name: value for name, value in os.environ.items() if name != "RTL"}
        self.refused(["-f", "list.f", *RUN], "list.f", "variable RTL is not set", env=env)


class Spelling(Case):
    def test_the_nearest_name_is_offered(self):
        (self.folder / "a.hex").write_text("1\n")
        (self.folder / "t.json").write_text('{"format": 1, "tests": [{"name": "a", "sedes": 1}]}')
        for word, nearest in [
            ("--cylces=1", "--cycles"),
            ("--set=mdoe=1", "'mode'"),
            ("--clock=CLK", "'clk'"),
            ("--load=ram=a.hex", "'setup.rom'"),
            ("--pass=wrod=1", "'word'"),
            ("--show=setup.att", "'setup.at'"),
            ("--tests=t.json", "'seeds'"),
        ]:
            with self.subTest(word):
                done = self.taro(design("setup"), *RUN, word, status=2)
                self.assertIn(f"did you mean {nearest}?", done.stderr)
        self.refused(["improt", "top.v"], "did you mean import?")

    def test_a_far_name_is_not(self):
        done = self.taro(design("setup"), *RUN, "--set=banana=1", status=2)
        self.assertNotIn("did you mean", done.stderr)
