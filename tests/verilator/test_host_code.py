"""Comparing designs that call C and read files."""

from support import Case

DESIGN = """module tb(input clk, input [7:0] in, output int total, output int cycle);
  import "DPI-C" function int add(input int value);
  import "DPI-C" function void end_at(input int cycle);
  int fd, a, b;
  initial begin
    fd = $fopen("data.bin", "rb");
    repeat (3) $display("byte %0d", $fgetc(fd));
    fd = $fopen("own.txt", "w"); $fwrite(fd, "12 34"); $fclose(fd);
    fd = $fopen("own.txt", "r"); void'($fscanf(fd, "%d %d", a, b));
    $display("read back %0d", a + b);
  end
  always @(posedge clk) begin
    cycle <= cycle + 1;
    total <= add(32'(in));
    end_at(cycle);
  end
  final end_at(-1);
endmodule
"""

# The code ends the lane just before the clock rises.
OWN_CLOCK = """module tb(output int cycle);
  import "DPI-C" function void end_at(input int cycle);
  bit clk;
  initial forever begin #5 end_at(cycle); clk = 1; #5 clk = 0; end
  always @(posedge clk) cycle <= cycle + 1;
endmodule
"""

CODE = r"""#include <cassert>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <unistd.h>
#include "Vtb__Dpi.h"
#include "verilated.h"
static struct Sum {
  int value = 100;
  Sum() { std::cout << "made\n"; }
  ~Sum() { printf("sum %d\n", value); }
} sum;
int add(int value) { return sum.value += value + rand() % 4; }
void end_at(int cycle) {
  if (cycle != atoi(getenv("AT") ?: "25")) return;
  std::ofstream{"from_c.txt"} << sum.value;
  std::cout << std::ifstream{"from_c.txt"}.rdbuf() << "\n";
  if (write(1, "written\n", 8) != 8) return;
#ifdef OWN_PROCESS
  setenv("UNSHARED", "1", 1);
#endif
  std::string how = getenv("END") ?: "";
  assert(how != "assert");
  if (how == "crash") *(volatile int *)nullptr = 0;
  if (how == "throw") throw std::runtime_error("thrown");
  if (how == "fatal") vl_fatal("file", 1, "", "message");
  if (how[0] == '_') _exit(atoi(&how[1]));
  if (how != "") exit(stoi(how));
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
        own_process = ["tb.sv", "code.cpp", "-CFLAGS", "-DOWN_PROCESS", *self.words[2:]]
        for words in [self.words, own_process]:
            for how in ["0", "_0", "3", "_3", "crash", "assert", "throw", "fatal"]:
                verdict = "6 pass" if how.endswith("0") else "6 fail"
                self.assertIn(verdict, self.assert_agrees(*words, env={"END": how}), how)

    def test_code_ends_its_lane_in_a_final_block(self):
        for how, verdict in [("0", "6 limit"), ("3", "6 fail")]:
            self.assertIn(verdict, self.assert_agrees(*self.words, env={"END": how, "AT": "-1"}))

    def test_code_ends_its_lane_before_the_clock_rises(self):
        (self.folder / "clock.sv").write_text(OWN_CLOCK)
        self.assert_agrees("clock.sv", "code.cpp", *self.words[2:], env={"END": "0"})

    def test_signals(self):
        for how in ["", "0", "crash"]:
            self.assert_agrees(*self.words, "--signals=tb.total,tb.cycle", env={"END": how})

    def test_a_difference_is_found(self):
        for how in ["", "0"]:
            done = self.taro("compare", *self.words, "--perturb", status=1, env={"END": how})
            self.assertRegex(done.stderr, r"DIFFERENT(.*\n)+ +signal +total")

    def test_commands_are_not_repeated(self):
        (self.folder / "s.sv").write_text('module s; initial $system("touch made"); endmodule')
        self.assertIn("$system", self.taro("compare", "s.sv", "--cycles=1", status=2).stderr)
        self.assertFalse((self.folder / "made").exists())
