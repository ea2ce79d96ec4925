"""Comparing designs that call C and read files."""

from support import Case

DESIGN = """module tb(input clk, input [7:0] in, output int total);
  import "DPI-C" function int add(input int value);
  import "DPI-C" function void end_at(input int cycle);
  int cycle, fd, a, b;
  initial begin
    fd = $fopen("data.bin", "rb");
    repeat (3) $display("byte %0d", $fgetc(fd));
    fd = $fopen("own.txt", "w"); $fwrite(fd, "12 34"); $fclose(fd);
    fd = $fopen("own.txt", "r"); void'($fscanf(fd, "%d %d", a, b));
    $display("read back %0d", a + b);
  end
  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (cycle < 20) total <= add(32'(in));
    end_at(cycle);
  end
endmodule
"""

CODE = r"""#include <cstdlib>
#include <fstream>
#include <iostream>
#include "Vtb__Dpi.h"
static struct Sum {
  int value = 100;
  Sum() { std::cout << "made\n"; }
  ~Sum() { printf("sum %d\n", value); }
} sum;
int add(int value) { return sum.value += value + rand() % 4; }
void end_at(int cycle) {
  if (cycle != 25) return;
  std::ofstream{"from_c.txt"} << sum.value;
  std::cout << std::ifstream{"from_c.txt"}.rdbuf() << "\n";
  const char *how = getenv("END") ?: "";
  if (*how == 'c') *(volatile int *)nullptr = 0;
  if (*how) exit(atoi(how));
}
"""


class HostCode(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / "tb.sv").write_text(DESIGN)
        (cls.folder / "code.cpp").write_text(CODE)
        (cls.folder / "data.bin").write_bytes(b"\1\0\2")
        cls.taro("import", "tb.sv", "code.cpp", "-o", "d.json")
        cls.words = ["d.json", "--host-code=d.so", "--cycles=40", "--lanes=6"]

    def test_each_lane_starts_fresh_and_leaves_no_file(self):
        self.assertIn("6 limit", self.assert_agrees(*self.words))
        self.assertEqual(list(self.folder.glob("*.txt")), [])

    def test_code_ends_its_lane_alone(self):
        for how, verdict in [("0", "6 pass"), ("3", "6 fail"), ("crash", "6 fail")]:
            self.assertIn(verdict, self.assert_agrees(*self.words, env={"END": how}))

    def test_a_difference_is_found(self):
        self.assertIn("DIFFERENT", self.taro("compare", *self.words, "--perturb", status=1).stderr)

    def test_commands_are_not_repeated(self):
        (self.folder / "s.sv").write_text('module s; initial $system("touch made"); endmodule')
        self.assertIn("$system", self.taro("compare", "s.sv", "--cycles=1", status=2).stderr)
        self.assertFalse((self.folder / "made").exists())
