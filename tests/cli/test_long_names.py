"""Names of any length stay as the source has them."""

from support import Case

SIGNAL, INSTANCE, BLOCK, INPUT, OUTPUT, MEMORY, MODULE, TASK = (c * 300 for c in "sigpomct")
DESIGN = f"""
module {MODULE};
  reg [3:0] {SIGNAL} = 1;
  task {TASK}; $display("%m"); endtask
  initial #1 {TASK};
endmodule
module tb(input [7:0] {INPUT}, output [7:0] {OUTPUT});
  reg [7:0] {MEMORY}[128];
  if (1) begin : {BLOCK} {MODULE} {INSTANCE}(); end
  assign {OUTPUT} = {MEMORY}[{INPUT}[6:0]];
  initial begin #2 $display("%h", {OUTPUT}); $finish; end
endmodule
"""


class LongNames(Case):
    def test_options_text_and_waves(self):
        (self.folder / "tb.sv").write_text(DESIGN)
        (self.folder / "m.hex").write_text("11 22 33\n")
        options = [f"--set={INPUT}=2", f"--load=tb.{MEMORY}=m.hex", "--vcd=w.vcd"]
        done = self.taro("tb.sv", "--top=tb", "--backend=interp", *options)
        self.assertEqual(done.stdout.split(), [f"tb.{BLOCK}.{INSTANCE}.{TASK}", "33"])
        words = (self.folder / "w.vcd").read_text().split()
        for name in (SIGNAL, INSTANCE, BLOCK, INPUT, OUTPUT):
            self.assertIn(name, words)

    def test_top_module(self):
        top = "t" * 150
        (self.folder / "tb.sv").write_text(
            f'module {top}; initial begin $display("%m"); $finish; end endmodule'
        )
        self.assertEqual(self.taro("tb.sv", "--top", top, "--backend=interp").stdout, f"{top}\n")
