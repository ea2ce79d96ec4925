"""A negative number is padded as C and Icarus pad it, wherever the text is made."""

from support import Case, backends

FORMAT = "%05d|%-05d|%5d|%02d|%03d|%0d|%-4d|"
SOURCE = """module t(input clk, input signed [%d:0] v);
  string s;
  always @(posedge clk) begin
    s = $sformatf("FORMAT", VALUES);
    $display("FORMAT", VALUES);
    $display("%%s %%0d", s, s.len());
  end
endmodule"""


class Padding(Case):
    def test_zeros_follow_the_sign(self):
        for width, values in (1, [-1, 0]), (16, [-4, -32768, -123, -1234, 0, 7, 12345]):
            source = (SOURCE % (width - 1)).replace("FORMAT", FORMAT)
            (self.folder / "t.sv").write_text(source.replace("VALUES", ", ".join("v" * 7)))
            for value in values:
                want = FORMAT % ((value,) * 7)
                for backend in backends() if value == -4 else ["interp"]:
                    done = self.taro("t.sv", f"--set=v={value}", "--cycles=1", "--backend", backend)
                    self.assertEqual(done.stdout, f"{want}\n{want} {len(want)}\n")
