"""A kernel that is compiled in pieces computes what the interpreter does."""

from support import Case, backends

# Several pieces of each path, with routines and a paged memory, which every piece has a copy of.
CHAIN = """
module chain(input clk, input [31:0] a, output reg [95:0] sum);
  reg [31:0] sparse[0:1 << 20];
  wire [31:0] link[0:600];
  assign link[0] = a ^ sum[31:0];
  for (genvar i = 0; i < 600; i++)
    if (i % 150 == 0) assign link[i + 1] = 32'(sum / {link[i], 8'(i)}) + sparse[link[i][3:0]];
    else assign link[i + 1] = (link[i] + a) ^ (link[i] >> 3) ^ i;
  always @(posedge clk) begin
    sum <= {sum[63:0], link[600]};
    sparse[a[3:0]] <= link[300];
  end
  initial #57 sum <= 1;
endmodule
"""


class Pieces(Case):
    def test_results_are_the_interpreters(self):
        (self.folder / "chain.sv").write_text(CHAIN)
        words = ["chain.sv", "--top", "chain", "--lanes", 35, "--cycles", 20]
        expected = self.lanes(*words, "--backend", "interp")
        words += ["--form", "word", "--partition-size", 400]
        self.taro("info", *words, "--emit", "emitted")
        words.append("--quiet")
        self.assertIn("LINKED void variant0_0", (self.folder / "emitted/kernel.c").read_text())
        for backend in set(backends()) - {"interp"}:
            with self.subTest(backend=backend):
                self.assertEqual(self.lanes(*words, "--backend", backend), expected)
                self.assertNotIn("progress", self.last.stderr)
