"""DPI: calls, types, exports, scopes, and what is refused before the run."""

import functools
import re
import subprocess
import tempfile
from pathlib import Path

from support import SIM, Case, backends

INTERP = "--backend=interp"
_built = tempfile.TemporaryDirectory()


@functools.cache
def built(verilog, code, *options):
    """The words that run a module `tb` with its C++. Tests share these, as each takes seconds."""
    folder = Path(tempfile.mkdtemp(dir=_built.name))
    (folder / "tb.sv").write_text(verilog)
    (folder / "model.cpp").write_text(code)
    words = [SIM, "import", "tb.sv", "model.cpp", "--top=tb", "-o", "design.json", *options]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "design.json", "--host-code", folder / "design.so"


def steps(declarations, **bodies):
    """A module `tb` that runs the body that +step=NAME chooses: at time 0, or at 3 with +late."""
    cases = "".join(f'if (step == "{name}") begin {body} end\n' for name, body in bodies.items())
    return f"""{declarations}
        task automatic run(); string step; void'($value$plusargs("step=%s", step));
        {cases} endtask
        initial if (!$test$plusargs("late")) run();
        initial begin #3 if ($test$plusargs("late")) run(); #1 $finish; end
        endmodule\n"""


def line_of(text, phrase):
    return text[: text.index(phrase)].count("\n") + 1


class Calling(Case):
    def logs(self, count):
        return [self.text(f"out/default-{seed}.log") for seed in range(1, count + 1)]

    def check(self, design, step, *lines):
        """At time zero and later, in each of three lanes. Kernels of these are slow to compile."""
        for when in ["+early", "+late"]:
            self.taro(*design, f"+step={step}", when, INTERP, "--lanes=3", "--out=out")
            self.assertEqual(self.logs(3), ["".join(f"{line}\n" for line in lines)] * 3, when)

    def check_backends(self, words, expected, *shapes):
        """Each lane's log is as expected, and its signature is the same everywhere."""
        signatures = set()
        for backend in backends():
            for shape in shapes[: 1 if backend == "interp" else None]:
                more = [f"--lanes={len(expected)}", "--out=out", "--backend", backend, *shape]
                signatures.add(tuple(lane["signature"] for lane in self.lanes(*words, *more)))
                self.assertEqual(self.logs(len(expected)), expected, (backend, shape))
        self.assertEqual(len(signatures), 1)

    def check_failure(self, design, step, *phrases):
        for when in ["+early", "+late"]:
            words = [f"+step={step}", when, INTERP, "--replays=0"]
            (lane,) = self.lanes(*design, *words, status=1)
            for phrase in phrases:
                self.assertIn(phrase, lane["message"], when)


PLACES = """package maths; import "DPI-C" pure function int square(int x); endpackage
module tb(input clk);
  import "DPI-C" function int add_up(int x);
  import "DPI-C" add_up = function int another_name(int x);
  import "DPI-C" task halve(input int x, output int half);
  import "DPI-C" pure function int mixed(int a, int b = 7);
  int n, sum, half, combined, seed;
  wire [31:0] squared = maths::square(n);
  always_comb combined = mixed(.b(squared), .a(seed));
  initial begin
    void'($value$plusargs("seed=%d", seed));
    halve(90, half);
    $display("%0d %0d", half, mixed(maths::square(3)));
    if (seed < 0 && add_up(1000) > 0) $display("never");
    half = seed < 0 ? add_up(1000) : 0;
  end
  always_ff @(posedge clk) begin
    n <= n + 1;
    if (n % 3 == seed % 3) sum <= add_up(n);
    $display("%0d %0d %0d", squared, combined, sum);
    if (n == 4 + seed % 5) $finish;
  end
  final $display("total %0d", another_name(100));
endmodule
"""

PLACES_CODE = """#include "Vtb__Dpi.h"
static int total;
int square(int x) { return x * x; }
int mixed(int a, int b) { return 1000 * a + b; }
int add_up(int x) { return total += x; }
int halve(int x, int *half) { *half = x / 2; return 0; }
"""


class Places(Calling):
    def expected(self, seed):
        text, total = "45 9007\n", 0
        for n in range(5 + seed % 5):
            text += f"{n * n} {1000 * seed + n * n} {total}\n"
            total += n if n % 3 == seed % 3 else 0
        return f"{text}total {total + 100}\n"

    def test_calls_from_every_kind_of_process(self):
        words = [*built(PLACES, PLACES_CODE), "+seed=%s", "--clock=clk"]
        shapes = [["--batch=33"], ["--window=3", "--ring=3"], ["--form=sliced"], ["--form=word"]]
        self.check_backends(words, [self.expected(seed) for seed in range(1, 71)], *shapes)


BURSTS = """module tb(input clk);
  import "DPI-C" context function real burst(int count, inout bit [69:0] wide, inout int pair[],
                                             output string text);
  export "DPI-C" function store;
  int seed, n, limit = 64, memory[64], pair[2]; bit [69:0] wide; string text; real mean;
  function int store(int address, int data);
    if (address == limit) $fatal(1, "no word %0d", address);
    memory[address] += data;
    return memory[address];
  endfunction
  initial void'($value$plusargs("seed=%d", seed));
  initial void'($value$plusargs("limit=%d", limit));
  always @(posedge clk) begin
    mean = burst((seed + n) % 7, wide, pair, text);
    $display("%g %h %0d %s %0d", mean, wide, pair[1], text, memory[1]);
    if (++n == 4) $finish;
  end
endmodule
"""

BURSTS_CODE = """#include <stdio.h>
#include "Vtb__Dpi.h"
double burst(int count, svBitVecVal *wide, const svOpenArrayHandle pair, const char **text) {
  static char digits[20];
  int sum = 0;
  for (int i = 0; i < count; i++) sum += store(i, count);
  wide[2] += count;
  *(int *)svGetArrElemPtr1(pair, 1) -= sum;
  sprintf(digits, "<%d>", sum);
  *text = digits;
  return sum / 4.0;
}
"""


class Bursts(Calling):
    def expected(self, seed):
        text, memory, wide, debt = "", [0] * 7, 0, 0
        for count in ((seed + n) % 7 for n in range(4)):
            memory[:count] = [word + count for word in memory[:count]]
            total = sum(memory[:count])
            wide, debt = wide + (count << 64), debt - total
            text += f"{total / 4:g} {wide:018x} {debt} <{total}> {memory[1]}\n"
        return text

    def test_lanes_call_an_export_different_numbers_of_times(self):
        words = [*built(BURSTS, BURSTS_CODE), "+seed=%s", "--clock=clk"]
        expected = [self.expected(seed) for seed in range(1, 71)]
        self.check_backends(words, expected, ["--batch=33"], ["--window=3", "--threads=2"])

    def test_an_export_fails_some_lanes_while_their_c_code_waits(self):
        words = [*built(BURSTS, BURSTS_CODE), "+seed=%s", "+limit=5", "--clock=clk", "--out=out"]
        for backend in backends():
            more = ["--lanes=30", "--batch=4", "--backend", backend]
            for seed, lane in enumerate(self.lanes(*words, *more, status=1), 1):
                if any((seed + n) % 7 == 6 for n in range(4)):
                    self.assertIn("no word 5", lane["message"])
                else:
                    self.assertEqual(lane["status"], "pass")
                    self.assertEqual(self.text(f"out/default-{seed}.log"), self.expected(seed))


TYPES = steps(
    """module tb;
  typedef struct packed { bit [3:0] tag; bit [35:0] data; } packet;
  typedef enum int { RED = 3, BLUE = 9 } colour;
  import "DPI-C" function byte f_byte(byte a, output byte b, inout byte c);
  import "DPI-C" function shortint f_short(shortint a, output shortint b, inout shortint c);
  import "DPI-C" function int f_int(int a, output int b, inout int c);
  import "DPI-C" function longint f_long(longint a, output longint b, inout longint c);
  import "DPI-C" function real f_real(real a, output real b, inout real c);
  import "DPI-C" function int unsigned f_unsigned(byte unsigned a, shortint unsigned b,
                                                  longint unsigned c);
  import "DPI-C" function bit f_bit(bit a, output bit b, inout bit c);
  import "DPI-C" function logic f_logic(logic a, output logic b, inout logic c);
  import "DPI-C" function bit [11:0] f_bits(bit [69:0] a, output bit [69:0] b, inout bit [4:0] c);
  import "DPI-C" function void f_logics(logic [69:0] a, output logic [69:0] b, inout integer c);
  import "DPI-C" function colour f_named(packet a, output packet b, input colour c);
  import "DPI-C" function void selects(bit [69:0] a, inout bit [69:0] b, inout logic [69:0] c);
  import "DPI-C" function string f_string(string a, output string b, inout string c);
  import "DPI-C" function string letters(int count);
  import "DPI-C" function chandle make(int value);
  import "DPI-C" function int take(chandle a, output chandle b, inout chandle c);
  import "DPI-C" function void sized(int a[3], output byte b[2][2], inout bit [39:0] c[2]);
  import "DPI-C" function void shape(int a[]);
  import "DPI-C" function void fill(output int a[][]);
  import "DPI-C" function void reverse(inout byte a[]);
  import "DPI-C" function void widen(bit [69:0] a[], output logic [69:0] b[], inout bit c[]);
  byte b1, b2; shortint s1, s2; int i1, i2; longint l1, l2; real r1, r2; bit t1, t2; logic g1, g2;
  bit [69:0] v1; bit [4:0] v2; logic [69:0] w1; integer w2; packet p; string x1, x2, x3;
  chandle h1, h2, h3; int up[2:4], down[5:2], three[3], grid[1:2][2:0]; byte square[2][2], text[4];
  bit [39:0] pair[2]; bit [69:0] wide[1:2]; logic [69:0] wider[1:2]; bit flags[1:2];""",
    numbers="""b2 = -100; s2 = -30000; i2 = -2000000000; l2 = -64'sd5000000000; r2 = 0.25;
        $write("%0d ", f_byte(-3, b1, b2)); $display("%0d %0d", b1, b2);
        $write("%0d ", f_short(-300, s1, s2)); $display("%0d %0d", s1, s2);
        $write("%0d ", f_int(-70000, i1, i2)); $display("%0d %0d", i1, i2);
        $write("%0d ", f_long(-64'sd7000000000, l1, l2)); $display("%0d %0d", l1, l2);
        $write("%g ", f_real(-1.5, r1, r2)); $display("%g %g", r1, r2);
        $display("%0d", f_unsigned(200, 60000, 64'hf000_0000_0000_0000));
        t2 = 1; $write("%b", f_bit(1, t1, t2)); $write("%b%b ", t1, t2);
        g2 = 0; $write("%b", f_logic(0, g1, g2)); $display("%b%b", g1, g2);""",
    vectors="""v2 = 30; $write("%h ", f_bits(70'h2a_01234567_89abcdef, v1, v2));
        $display("%h %0d", v1, v2);
        w2 = -5; f_logics(70'h2a_01234567_89abcdef, w1, w2); $display("%h %0d", w1, w2);
        $write("%0d ", f_named('{4'h5, 36'h1_00000002}, p, RED)); $display("%h %h", p.tag, p.data);
        v1 = 0; w1 = '1; selects(70'h2a_01234567_89abcdef, v1, w1); $display("%h %h", v1, w1);""",
    strings="""x2 = "in"; x3 = f_string("abc", x1, x2); $display("%s %s %s", x3, x1, x2);
        x2 = ""; x3 = f_string("", x1, x2); $display("%s %s %s", x3, x1, x2);
        x1 = letters(256); $display("%0d %s", x1.len(), x1);""",
    long_string='x1 = letters(257); $display("%0d", x1.len());',
    handles="""h1 = make(40); h3 = make(2); i1 = take(h1, h2, h3);
        $display("%0d %b%b%b", i1, h1 == h2, h1 == null, h3 == null);""",
    sized="""three = '{1, 20, 300}; pair = '{40'h01_ffffffff, 40'h7f_00000000};
        sized(three, square, pair);
        $display("%0d %0d %0d %0d", square[0][0], square[0][1], square[1][0], square[1][1]);
        $display("%h %h", pair[0], pair[1]);""",
    open="""up = '{1, 2, 3}; down = '{4, 5, 6, 7}; shape(up); shape(down);
        fill(grid); $display("%0d %0d %0d", grid[1][2], grid[1][0], grid[2][1]);
        text = '{"a", "b", "c", "d"}; reverse(text);
        $display("%c%c%c%c", text[0], text[1], text[2], text[3]);
        wide = '{70'h3f_00000000_00000001, 70'h01_00000002_00000003}; flags = '{1, 0};
        widen(wide, wider, flags);
        $display("%h %h %b%b", wider[1], wider[2], flags[1], flags[2]);""",
)

# The generated header fails the compile if a prototype is not the standard's.
TYPES_CODE = r"""#include <stdio.h>
#include <string.h>
#include "svdpi.h"
#include "Vtb__Dpi.h"
#define NUMBER(name, type) \
  extern "C" type name(type a, type *b, type *c) { *b = a * 2; *c += a; return a - 1; }
NUMBER(f_byte, char) NUMBER(f_short, short) NUMBER(f_int, int) NUMBER(f_long, long long)
NUMBER(f_real, double)
extern "C" {
unsigned f_unsigned(unsigned char a, unsigned short b, unsigned long long c) {
  return a + b + (c >> 32);
}
svBit f_bit(svBit a, svBit *b, svBit *c) { *b = !a; *c ^= a; return a; }
svLogic f_logic(svLogic a, svLogic *b, svLogic *c) { *b = !a; *c = !*c; return a; }
svBitVecVal f_bits(const svBitVecVal *a, svBitVecVal *b, svBitVecVal *c) {
  for (int i = 0; i < SV_PACKED_DATA_NELEMS(70); i++) b[i] = ~a[i];
  *c += 3;
  return *a;
}
void f_logics(const svLogicVecVal *a, svLogicVecVal *b, svLogicVecVal *c) {
  for (int i = 0; i < 3; i++) b[i] = {a[i].aval + a[i].bval + 1, 0};
  c->aval *= 3;
}
int f_named(const svBitVecVal *a, svBitVecVal *b, int c) {
  b[0] = a[0] + 1; b[1] = a[1] + 0x12;
  return c * 3;
}
void selects(const svBitVecVal *a, svBitVecVal *b, svLogicVecVal *c) {
  svBitVecVal part;
  svGetPartselBit(&part, a, 24, 16);
  svPutPartselBit(b, part, 52, 16);
  svPutBitselBit(b, 1, svGetBitselBit(a, 69));
  svPutPartselLogic(c, {0, 0}, 28, 8);
  svPutBitselLogic(c, 64, svGetBitselLogic(c, 30));
}
const char *f_string(const char *a, const char **b, const char **c) {
  static char texts[3][20];
  sprintf(texts[0], "<%s>", a); sprintf(texts[1], "%zu", strlen(a)); sprintf(texts[2], "%s+", *c);
  *b = texts[1]; *c = texts[2];
  return texts[0];
}
const char *letters(int count) {
  static char text[300];
  for (int i = 0; i < count; i++) text[i] = 'a' + i % 26;
  return text;
}
void *make(int value) { return new int(value); }
int take(void *a, void **b, void **c) {
  int sum = *(int *)a + *(int *)*c;
  delete (int *)*c;
  *b = a; *c = nullptr;
  return sum;
}
void sized(const int *a, char *b, svBitVecVal *c) {
  for (int i = 0; i < 4; i++) b[i] = i < 3 ? a[i] / 3 : -1;
  c[1] += 1; c[2] += 5;
}
void shape(const svOpenArrayHandle a) {
  printf("%d [%d:%d] %d..%d %d %d:", svDimensions(a), svLeft(a, 1), svRight(a, 1), svLow(a, 1),
         svHigh(a, 1), svIncrement(a, 1), svSize(a, 1));
  for (int i = svLow(a, 1); i <= svHigh(a, 1); i++) printf(" %d", *(int *)svGetArrElemPtr1(a, i));
  puts(svGetArrElemPtr1(a, 6) ? " more" : "");
}
void fill(const svOpenArrayHandle a) {
  for (int i = svLow(a, 1); i <= svHigh(a, 1); i++)
    for (int j = svLow(a, 2); j <= svHigh(a, 2); j++)
      *(int *)svGetArrElemPtr2(a, i, j) = 10 * i + j;
}
void reverse(const svOpenArrayHandle a) {
  char *first = (char *)svGetArrayPtr(a), *last = first + svSizeOfArray(a) - 1;
  for (; first < last; first++, last--) { char kept = *first; *first = *last; *last = kept; }
}
void widen(const svOpenArrayHandle a, const svOpenArrayHandle b, const svOpenArrayHandle c) {
  for (int i = 1; i <= 2; i++) {
    svBitVecVal v[3];
    svGetBitArrElem1VecVal(v, a, i);
    svLogicVecVal w[3] = {{v[0], 0}, {v[1], 0}, {v[2], 0}};
    svPutLogicArrElem1VecVal(b, w, 3 - i);
    svPutBitArrElem1(c, !svGetBitArrElem1(c, i), i);
  }
}
}
"""


class Types(Calling):
    def setUp(self):
        super().setUp()
        self.design = built(TYPES, TYPES_CODE)

    def test_numbers_in_every_direction(self):
        pairs = [(-3, -100), (-300, -30000), (-70000, -2 * 10**9), (-7 * 10**9, -5 * 10**9)]
        lines = [f"{a - 1} {2 * a} {a + c}" for a, c in pairs]
        self.check(self.design, "numbers", *lines, "-2.5 -3 -1.25", 60200 + 0xF0000000, "100 011")

    def test_packed_vectors_structs_and_selects(self):
        value, ones = 0x2A_01234567_89ABCDEF, 2**70 - 1
        self.check(
            self.design,
            "vectors",
            f"def {value ^ ones:018x} 1",
            f"{value + 2**64 + 2**32 + 1:018x} -15",
            "9 6 300000003",
            f"{0x6789 << 52 | 2:018x} {ones ^ 0xFF << 28 ^ 1 << 64:018x}",
        )

    def test_strings(self):
        longest = ("abcdefghijklmnopqrstuvwxyz" * 10)[:256]
        self.check(self.design, "strings", "<abc> 3 in+", "<> 0 +", f"256 {longest}")

    def test_a_string_that_is_too_long_gets_more_room(self):
        self.check(self.design, "long_string", "257")

    def test_chandles(self):
        self.check(self.design, "handles", "42 101")

    def test_sized_arrays(self):
        self.check(self.design, "sized", "0 6 100 -1", "02ffffffff 7f00000005")

    def test_an_open_array_keeps_its_packed_range(self):
        verilog = """module tb; bit [1:-6] bytes[2]; string names[2];
          import "DPI-C" function void show(input bit [1:-6] a[], output string name);
          initial begin show(bytes, names[1]); $display(names[1]); $finish; end endmodule"""
        code = r"""#include <cstdio>
          #include "Vtb__Dpi.h"
          void show(const svOpenArrayHandle a, const char **name) {
            printf("[%d:%d] %d\n", svLeft(a, 0), svRight(a, 0), svSize(a, 0));
            *name = "second";
          }"""
        self.assertEqual(self.taro(*built(verilog, code)).stdout, "[1:-6] 8\nsecond\n")

    def test_open_arrays(self):
        self.check(
            self.design,
            "open",
            "1 [2:4] 2..4 -1 3: 1 2 3",
            "1 [5:2] 2..5 1 4: 7 6 5 4",
            "12 10 21",
            "dcba",
            "010000000200000003 3f0000000000000001 01",
        )


CONTEXT = steps(
    """`timescale 1ns / 1ps
module unit #(int ID = 0);
  import "DPI-C" context function void visit();
  export "DPI-C" function identify;
  function int identify(); return ID; endfunction
  task enter(); visit(); endtask
  initial if (ID == 11 && $test$plusargs("inside")) begin : named visit(); end
endmodule
module tb;
  unit #(11) a();
  for (genvar i = 0; i < 2; i++) begin : g unit #(20 + i) u(); end
  import "DPI-C" context function void ask(string scope);
  import "DPI-C" context function void use_types();
  import "DPI-C" context task load(int count);
  import "DPI-C" context function int outer(int x);
  import "DPI-C" function int inner(int x);
  import "DPI-C" context function void where();
  import "DPI-C" function void arguments();
  import "DPI-C" function void without_context();
  export "DPI-C" function convert;
  export "DPI-C" function middle;
  export "DPI-C" write_word = task store;
  int memory[1000], sum;
  function longint convert(input byte a, input real r, input string s, inout bit [69:0] v,
                           output string t, output real half);
    $display("convert %0d %s", a, s);
    v = v << 4; t = {s, "!"}; half = r / 2;
    return -64'sd5000000000;
  endfunction
  function int middle(int x); return inner(x + 1) * 10; endfunction
  task store(int address, int data);
    if (address >= 1000) $fatal(1, "no word %0d", address);
    memory[address] = data;
  endtask""",
    scopes="a.enter(); g[1].u.enter(); a.enter(); g[0].u.enter(); a.enter();",
    by_name='ask("tb.g[1].u"); ask("TOP.tb.a"); ask("tb.nobody");',
    wrong_scope='ask("tb");',
    types="use_types();",
    load="""load(1000); foreach (memory[i]) sum += memory[i] ^ i;
        $display("%0d %0d %0d", memory[1], memory[999], sum);""",
    overrun="load(1001);",
    nested='$display("%0d", outer(3));',
    where="where(); // the caller\n",
    arguments="arguments();",
    without_context="without_context();",
)

CONTEXT_CODE = r"""#include <stdio.h>
#include "Vtb__Dpi.h"
#include "vpi_user.h"
void visit() {
  static int key;
  svScope scope = svGetScope();
  if (!svGetUserData(scope, &key)) svPutUserData(scope, &key, new int(0));
  int visits = ++*(int *)svGetUserData(scope, &key);
  printf("%s %d %d\n", svGetNameFromScope(scope), identify(), visits);
}
void ask(const char *name) {
  svScope scope = svGetScopeFromName(name);
  if (!scope) { puts("none"); return; }
  svScope before = svSetScope(scope);
  printf("%s asks %d\n", svGetNameFromScope(before), identify());
}
void use_types() {
  svBitVecVal v[3] = {0x89abcdef, 0x01234567, 0x2a};
  const char *text;
  double half;
  puts("before");
  long long result = convert(-3, 2.5, "hi", v, &text, &half);
  printf("%lld %02x%08x%08x %s %g\n", result, v[2], v[1], v[0], text, half);
}
int load(int count) {
  for (int i = 0; i < count; i++) write_word(i, i * i + 5);
  return 0;
}
int outer(int x) { return middle(x * 2) + 1; }
int inner(int x) { return x * x; }
void where() {
  const char *file;
  int line, unit, precision;
  svTimeVal now = {sv_sim_time};
  svGetCallerInfo(&file, &line);
  svGetTime(svGetScope(), &now);
  svGetTimeUnit(svGetScope(), &unit);
  svGetTimePrecision(svGetScope(), &precision);
  printf("%s:%d %u %d %d\n", file, line, now.low, unit, precision);
}
void arguments() {
  s_vpi_vlog_info info;
  vpi_get_vlog_info(&info);
  for (int i = 1; i < info.argc; i++) vpi_printf("%d %s\n", i, info.argv[i]);
}
void without_context() { middle(1); }
"""


class Context(Calling):
    def setUp(self):
        super().setUp()
        self.design = built(CONTEXT, CONTEXT_CODE)

    def test_each_instance_has_its_scope_exports_and_user_data(self):
        lines = ["tb.a 11 1", "tb.g[1].u 21 1", "tb.a 11 2", "tb.g[0].u 20 1", "tb.a 11 3"]
        self.check(self.design, "scopes", *lines)

    def test_a_call_in_a_named_block_has_the_scope_of_its_instance(self):
        self.assertEqual(self.taro(*self.design, "+inside", INTERP).stdout, "tb.a 11 1\n")

    def test_a_scope_by_name(self):
        self.check(self.design, "by_name", "tb asks 21", "tb asks 11", "none")

    def test_arguments_of_an_export(self):
        result = "-5000000000 20123456789abcdef0 hi! 1.25"
        self.check(self.design, "types", "before", "convert -3 hi", result)

    def test_a_loop_loads_a_memory_through_an_export(self):
        total = sum((i * i + 5) ^ i for i in range(1000))
        self.check(self.design, "load", f"6 {999 * 999 + 5} {total}")

    def test_an_export_calls_an_import(self):
        self.check(self.design, "nested", (3 * 2 + 1) ** 2 * 10 + 1)

    def test_an_export_can_fail_the_lane(self):
        self.check_failure(self.design, "overrun", "no word 1000")

    def test_an_export_needs_a_scope_that_has_it(self):
        self.check_failure(self.design, "wrong_scope", "in ask", "tb does not export identify")
        self.check_failure(self.design, "without_context", "middle", "`context`")

    def test_the_caller_and_the_time(self):
        line = line_of(CONTEXT, "// the caller")
        for when, time in [("+early", 0), ("+late", 3000)]:
            done = self.taro(*self.design, "+step=where", when, INTERP)
            self.assertEqual(done.stdout, f"tb.sv:{line} {time} -9 -12\n")

    def test_each_lane_sees_its_own_plusargs(self):
        for when in ["+early", "+late"]:
            words = ["+step=arguments", when, "+n=%s", INTERP, "--lanes=3", "--out=out"]
            self.taro(*self.design, *words)
            expected = [f"1 +step=arguments\n2 {when}\n3 +n={seed}\n" for seed in range(1, 4)]
            self.assertEqual(self.logs(3), expected)


class Blocks(Case):
    def test_only_generate_blocks_that_export_one_name_are_scopes(self):
        design = """module tb;
            import "DPI-C" context function void tell(bit calls);
            for (genvar i = 0; i < 2; i++) begin : exporting
              export "DPI-C" function number;
              function int number(); return 10 + i; endfunction
              initial begin : named #(1 + i) tell(1); end
            end
            if (1) begin : exporting_alone
              export "DPI-C" function other;
              function void other(); endfunction
              initial #3 tell(0);
            end
            task run(); begin : inner tell(0); end endtask
            initial begin #4 for (int i = 0; i < 1; i++) tell(0); fork : f run(); join end
            endmodule\n"""
        code = """#include <cstdio>
            #include "Vtb__Dpi.h"
            void tell(svBit calls) {
              printf("%s %d\\n", svGetNameFromScope(svGetScope()), calls ? number() : 0);
            }"""
        lines = ["tb.exporting[0] 10", "tb.exporting[1] 11", "tb 0", "tb 0", "tb 0"]
        self.assertEqual(self.taro(*built(design, code), INTERP).stdout.splitlines(), lines)


class References(Calling):
    def test_ref_is_inout_and_const_ref_is_input(self):
        declarations = """module tb;
            import "DPI-C" function void add(ref int sum, const ref int more, ref byte pair[2]);
            int sum = 5, more = 2; byte pair[2] = '{1, 2};"""
        design = steps(declarations, add='add(sum, more, pair); $display("%0d", sum * pair[1]);')
        code = """#include "Vtb__Dpi.h"
            void add(int *sum, int more, char *pair) { *sum += more; pair[1] += pair[0]; }"""
        self.check(built(design, code), "add", "21")


ANSWER = """module tb;
  import "DPI-C" function int answer(int x);
  initial $display("%0d", answer(2));
endmodule
"""


class Building(Case):
    def setUp(self):
        super().setUp()
        self.words = [self.write("tb.sv", ANSWER), "--top=tb", INTERP]

    def test_flags_an_archive_and_a_header_that_changes(self):
        self.write("lib/scale.c", "int scale(int x) { return x * 100; }")
        self.tool("cc", "-c", "-fPIC", "lib/scale.c")
        self.tool("ar", "rc", "lib/libscale.a", "scale.o")
        code = """#include "offset.h"
            extern "C" int scale(int);
            extern "C" int answer(int x) { return scale(x) + OFFSET + GIVEN; }"""
        words = [*self.words, self.write("model.cpp", code)]
        words += ["-CFLAGS", f"-I{self.folder}/include -DGIVEN=3"]
        words += ["-LDFLAGS", f"-L{self.folder}/lib -lscale"]
        for offset in [10, 20]:
            self.write("include/offset.h", f"#define OFFSET {offset}\n")
            self.assertEqual(self.taro(*words).stdout, f"{203 + offset}\n")

    def test_plain_c(self):
        self.write("model.c", "int answer(int new) { return new + 40; }")
        self.assertEqual(self.taro(*self.words, "model.c").stdout, "42\n")

    def test_a_header_for_every_file(self):
        self.write("my headers/first.h", 'extern "C" int answer(int);\n')
        self.write("model.cpp", "int answer(int x) { return x + 40; }")
        words = [*self.words, "model.cpp", "--compiler-include", "my headers/first.h"]
        self.assertEqual(self.taro(*words).stdout, "42\n")

    def test_the_sources_give_a_prototype_for_the_header(self):
        given = 'x) /*verilator dpi_c_decl "unsigned answer(unsigned) noexcept"*/;'
        self.write("tb.sv", ANSWER.replace("x);", given))
        code = '#include "Vtb__Dpi.h"\nunsigned answer(unsigned x) noexcept { return x + 40; }'
        self.assertEqual(self.taro(*self.words, self.write("model.cpp", code)).stdout, "42\n")

    def test_code_lists_the_scopes(self):
        self.write("tb.sv", ANSWER.replace("function", "context function"))
        code = """#include "verilated.h"
            extern "C" int answer(int x) { Verilated::scopesDump(); return x; }"""
        done = self.taro(*self.words, self.write("model.cpp", code))
        self.assertEqual(done.stdout, "scope tb\n2\n")

    def test_what_only_verilator_has_is_refused_at_its_line(self):
        for line, phrase in [
            ('#include "Vtb.h"', "Verilator's model"),
            ('#include "verilated_vcd_c.h"', "Verilator's C++ library"),
            ("void *top = vpi_handle_by_name(0, 0);", "VPI"),
        ]:
            self.write("model.cpp", f'#include "vpi_user.h"\n{line}\n')
            message = self.taro(*self.words, "model.cpp", status=2).stderr
            self.assertRegex(message, f"not supported: .*{re.escape(phrase)}.*\n.*model.cpp:2:")

    def test_a_missing_symbol(self):
        self.refused(self.words, "tb.sv:2", "answer", ".cpp file")
        self.write("model.cpp", "int answer(int x) { return x; }")
        self.refused([*self.words, "model.cpp"], "tb.sv:2", "answer", 'extern "C"')

    def test_a_missing_file(self):
        self.refused([*self.words, "typo.cpp"], "typo.cpp")

    def test_a_compile_error(self):
        self.write("model.cpp", 'extern "C" int answer(int x) {\n  return typo;\n}\n')
        done = self.taro(*self.words, "model.cpp", status=2)
        self.assertRegex(done.stderr, r"model\.cpp:2:.*typo")
        self.assertRegex(done.stderr, r"tb\.sv:\d+: .* the import answer")
        self.assertEqual(done.stdout, "")

    def test_errors_name_the_import_at_fault(self):
        verilog = """module tb; import "DPI-C" function int first(int x);
            import "DPI-C" function int second(int x);
            initial $display(first(1) + second(2)); endmodule"""
        code = 'int helper(); extern "C" { int first(int) { return 1; } int second(int) { %s; } }'
        self.write("tb.sv", verilog)
        for body in ["return typo", "return helper()"]:
            done = self.taro("tb.sv", self.write("model.cpp", code % body), status=2)
            self.assertRegex(done.stderr, r"tb\.sv:2: .* the import second")
        other = verilog.replace("second(int", "second(longint")
        words = [built(text, code % "return 2", "-Wno-fatal") for text in [verilog, other]]
        self.refused([*words[0][:2], words[1][2]], "second at tb.sv:2")

    def test_a_stored_design_needs_its_own_code(self):
        design, option, _ = built(PLACES, PLACES_CODE)
        other = built(CONTEXT, CONTEXT_CODE)[2]
        words = [design, "--clock=clk", "--cycles=1"]
        for more, phrase in [([], "--host-code"), ([option, other], "another design")]:
            message = self.taro(*words, *more, status=2).stderr
            self.assertIn(phrase, message)
            place = r"tb\.sv:[13-6]\b"
            name = "(square|add_up|halve|mixed)"
            self.assertRegex(message, f"{name}.*{place}|{place}.*{name}")
        self.refused([*words, option, "tb.sv"], "tb.sv", "no host code")
        self.refused([*words, option, "typo.so"], "typo.so")

    def test_what_dpi_cannot_do_is_refused_at_its_line(self):
        waits = """import "DPI-C" context task go(); export "DPI-C" task pause; initial go();
            task pause(); #1; endtask"""
        structs = """typedef struct { int a; } pair; pair p;
            import "DPI-C" function void go(pair p); initial go(p);"""
        for body, phrase in [(waits, "exported task that waits"), (structs, "DPI argument")]:
            self.write("tb.sv", f"module tb; {body}\nendmodule\n")
            self.assertRegex(self.taro(*self.words, status=2).stderr, f"tb.sv:2:.*{phrase}")
