"""DPI in many lanes: what each has of its own, how C code ends one, and replays."""

import ctypes
import json
import re

import vcd
from support import backends
from test_dpi import ANSWER, INTERP, Calling, built, line_of

DESIGN = """module tb(input clk);
  import "DPI-C" function void begin_lane(int seed);
  import "DPI-C" function int advance(int n);
  import "DPI-C" function int total();
  int seed, n, value;
  initial begin
    void'($value$plusargs("seed=%d", seed));
    begin_lane(seed);
  end
  always @(posedge clk) begin
    $write("%0d:", n);
    value <= advance(n);
    $display(";");
    n <= n + 1;
    if (n == 3 + seed % 4) $finish;
  end
  cover property (@(posedge clk) value[0]);
  final $display("total %0d", total());
endmodule
"""

# +mode=NAME adds to what every lane does. With +end=HOW, every third seed ends that way.
CODE = r"""#include <cassert>
#include <cstring>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <pthread.h>
#include "Vtb__Dpi.h"
#include "vpi_user.h"
#ifndef WORDS
#define WORDS 4
#endif
static int seed, counter = 100;
static int table[WORDS] = {7};
static thread_local int calls;
static std::string mode, ending;
static FILE *trace;
int *volatile nowhere;
void *volatile leaked;

static struct Model {
  std::map<int, int> sums{{0, 1000}};
  Model() { std::cout << "made" << std::endl; }
  ~Model() {
    printf("gone after %d\n", calls);
    if (ending == "destructor") abort();
  }
} model;

static std::string plusarg(const std::string &start) {
  s_vpi_vlog_info info;
  vpi_get_vlog_info(&info);
  for (int i = 1; i < info.argc; i++)
    if (std::string(info.argv[i]).find(start) == 0) return info.argv[i] + start.size();
  return "";
}

static int descend(volatile int *above) {
  volatile int depth = *above + 1;
  return depth ? descend(&depth) + depth : 0;
}

struct Tagged { virtual void tag() {} };
struct Late : Tagged, std::logic_error { Late() : logic_error("too late") {} };

static void end_lane() {
  if (ending == "exit0") exit(0);
  if (ending == "exit3") exit(3);
  assert(ending != "assert");
  if (ending == "abort") abort();
  if (ending == "throw") throw std::runtime_error("out of credits");
  if (ending == "rethrow") std::rethrow_exception(std::make_exception_ptr(Late{}));
  if (ending == "number") throw 3;
  if (ending == "null") *nowhere = 1;
  if (ending == "recursion") counter = descend(&counter);
}

static void *count(void *) { counter += seed; return nullptr; }

void begin_lane(int given) {
  seed = given;
  mode = plusarg("+mode=");
  ending = seed % 3 ? "" : plusarg("+end=");
  if (mode == "early") end_lane();
  if (mode == "seeded") srand(seed);
  if (mode == "leak") leaked = memset(malloc(2000), 1, 2000);
  if (mode == "files") {
    FILE *input = fopen("in.txt", "r");
    char word[20];
    trace = fopen("trace.txt", "a");
    if (fscanf(input, "%19s", word) == 1) fprintf(trace, "%s %d", word, seed);
  }
}

int advance(int n) {
  static int last = 5;
  calls++;
  if (trace) fprintf(trace, " %d", n), fflush(trace);
  if (n == 2) end_lane();
#ifdef THREADS
  pthread_t thread;
  pthread_create(&thread, nullptr, count, nullptr);
  pthread_join(thread, nullptr);
#else
  count(nullptr);
#endif
  try { throw n; } catch (int key) { model.sums[key % 2] += counter; }
  table[(seed + n) * 1031 % WORDS] += n;
  printf("%d", last);
  std::cout << ',' << rand() % 1000;
  fputs(".", stdout);
  return last = counter + n;
}

int total() {
  int sum = model.sums[0] - model.sums[1];
  for (int word : table) sum += word;
  return sum;
}
"""

LARGE = ["-CFLAGS", "-DWORDS=100000"]
LIBC = ctypes.CDLL(None)
FAILURES = {
    "exit3": r"exit\(3\)",
    "assert": f'model.cpp:{line_of(CODE, "assert(")}.*ending != "assert"',
    "abort": "abort",
    "throw": "exception uncaught: std::runtime_error: out of credits",
    "rethrow": "exception uncaught: Late: too late",
    "number": "exception uncaught: int$",
    "null": "Segmentation fault",
    "recursion": "Segmentation fault|stack",
}


def values(seed):
    """What `advance` gives in each cycle."""
    return [100 + seed * (n + 1) + n for n in range(4 + seed % 4)]


def log(seed, rand_seed=1):
    LIBC.srand(rand_seed)
    given = values(seed)
    cycles = [f"{n}:{last},{LIBC.rand() % 1000}.;\n" for n, last in enumerate([5, *given[:-1]])]
    total = 1007 + sum((value - n) * (-1) ** n + n for n, value in enumerate(given))
    return f"made\n{''.join(cycles)}total {total}\ngone after {len(given)}\n"


def logs(count):
    return [log(seed) for seed in range(1, count + 1)]


def trace(seed, cycles):
    return f"hello {seed} " + " ".join(map(str, range(cycles)))


def design(*options):
    return [*built(DESIGN, CODE, "--cover=user", *options), "--clock=clk", "+seed=%s"]


class EitherWay:
    """What holds whether lanes share a process or not."""

    def test_globals_output_and_rand(self):
        shapes = [["--batch=7"], ["--window=2", "--ring=2", "--threads=2"]]
        self.check_backends(self.words, logs(20), *shapes)

    def test_srand(self):
        self.taro(*self.words, INTERP, "+mode=seeded", "--lanes=5", "--out=out")
        self.assertEqual(self.logs(5), [log(seed, seed) for seed in range(1, 6)])

    def test_files(self):
        self.write("in.txt", "hello")
        self.taro(*self.words, INTERP, "+mode=files", "--lanes=5", "--out=out")
        for seed in range(1, 6):
            self.assertEqual(self.text(f"out/default-{seed}/trace.txt"), trace(seed, 4 + seed % 4))
        self.assertFalse((self.folder / "trace.txt").exists())

    def ended(self, *words, status):
        """The lanes that C has ended, out of seven. The others are checked."""
        more = ["--lanes=7", "--batch=4", "--out=out", "--replays=0"]
        lanes = self.lanes(*self.words, *words, *more, status=status)
        for seed in [1, 2, 4, 5, 7]:
            self.assertEqual(lanes[seed - 1]["status"], "pass", words)
            self.assertEqual(self.text(f"out/default-{seed}.log"), log(seed), words)
        return [lanes[2], lanes[5]]

    def test_exit_0_passes_one_lane(self):
        for backend in backends():
            for lane in self.ended("+end=exit0", "--backend", backend, status=0):
                self.assertEqual((lane["status"], lane["cycles"]), ("pass", 3))
            before = log(3)[: log(3).index("2:")]
            self.assertEqual(self.text("out/default-3.log"), f"{before}2:gone after 3\n")

    def test_a_failure_ends_one_lane(self):
        places = [("advance", "value <= advance", ["--backend", name]) for name in backends()]
        places.append(("begin_lane", "begin_lane(seed)", [INTERP, "+mode=early"]))
        for ending, cause in FAILURES.items():
            for function, call, words in places:
                with self.subTest(ending=ending, words=words):
                    for lane in self.ended(f"+end={ending}", *words, status=1):
                        self.assertEqual(lane["status"], "fail")
                        place = f"tb.sv:{line_of(DESIGN, call)}: in {function}: "
                        self.assertIn(place, lane["message"])
                        self.assertRegex(lane["message"], f"(?i){cause}")
                    self.assertRegex(self.last.stderr, f"FAIL seed 3.* in {function}: ")

    def test_a_destructor_can_fail_one_lane(self):
        for lane in self.ended("+end=destructor", INTERP, status=1):
            self.assertRegex(lane["message"], "(?i)as the C code ends: .*abort")

    def test_waves_of_a_failure_repeat_no_write(self):
        self.write("in.txt", "hello")
        words = [*self.words, INTERP, "+mode=files", "+end=null"]
        for more, waves, written in [
            (["--lanes=4", "--out=out"], "out/default-3.vcd", "out/default-3/trace.txt"),
            (["--seed=3", "--vcd=w.vcd"], "w.vcd", "trace.txt"),
        ]:
            self.taro(*words, *more, status=1)
            _, signals, _ = vcd.read(self.text(waves))
            shown = [value for _, value in signals["tb.value"].changes]
            self.assertEqual(shown[:3], [0, *values(3)[:2]])
            self.assertEqual(self.text(written), trace(3, 3))

    def test_only_failed_lanes_keep_their_files(self):
        self.write("in.txt", "hello")
        words = [INTERP, "+mode=files", "+end=exit3", "--lanes=4", "--out=out", "--keep=failed"]
        self.taro(*self.words, *words, status=1)
        kept = [path.parent.name for path in self.folder.rglob("trace.txt")]
        self.assertEqual(kept, ["default-3"])
        self.assertEqual(self.text("out/default-3/trace.txt"), trace(3, 3))


class SharedProcess(EitherWay, Calling):
    def setUp(self):
        super().setUp()
        self.words = design()

    def test_thousands_of_lanes_each_give_the_result_of_a_lone_run(self):
        words = [*self.words, "--backend=cpu", "--threads=2"]
        lanes = self.lanes(*words, "--lanes=8192", "--out=out")
        self.assertNotIn("process of its own", self.last.stderr)
        for seed, text in enumerate(self.logs(8192), 1):
            self.assertEqual(text, log(seed))
        for seed in [1, 4097, 8192]:
            (alone,) = self.lanes(*words, f"--seed={seed}")
            self.assertEqual(self.last.stdout, log(seed))
            self.assertEqual(alone["signature"], lanes[seed - 1]["signature"])

    def test_large_globals(self):
        words = design(*LARGE)
        self.check_backends(words, logs(70), ["--batch=33"], ["--window=2", "--threads=2"])
        self.refused([*words, "--lanes=5000", "--batch=5000"], "--batch", "can run this C code")

    def test_memory_does_not_grow_with_code_that_never_frees(self):
        words = [*self.words, "+mode=leak", "--backend=cpu", "--threads=2", "--batch=256"]
        words += ["--keep=failed"]
        self.taro(*words, "--lanes=1000")
        few = self.peak_kibibytes(*words, "--lanes=10000")
        many = self.peak_kibibytes(*words, "--lanes=100000")
        # The added lanes leak 170 MiB.
        self.assertLess(many, few + 8 * 1024)

    def test_resume(self):
        words = [*self.words, INTERP, "+end=exit3", "--lanes=60", "--batch=4", "--threads=1"]
        words += ["--replays=0", "--out=out"]
        self.assertLess(len(self.lanes(*words, "--max-failures=3", status=1)), 60)
        other = design(*LARGE)[2]
        resumed = ["--results=results.json", "--resume"]
        self.refused([*words[:2], other, *words[3:], *resumed], "another run")
        lanes = self.lanes(*words, "--resume", status=1)
        self.assertIn("resumed", self.last.stderr)
        self.assertEqual([lane["status"] for lane in lanes], ["pass", "pass", "fail"] * 20)
        for seed in range(1, 61):
            if seed % 3:
                self.assertEqual(self.text(f"out/default-{seed}.log"), log(seed))

    def test_shards_and_coverage(self):
        words = [*self.words, "--backend=cpu", "--lanes=30", "--out=out"]
        for i in range(3):
            self.taro(*words, f"--shard={i}/3", f"--results={i}.json", f"--coverage={i}.dat")
        self.assertEqual(self.logs(30), logs(30))
        self.taro("merge", "0.json", "1.json", "2.json", "--results=m.json", "--coverage=m.dat")
        whole = self.lanes(*words, "--coverage=whole.dat")
        self.assertEqual(json.loads(self.text("m.json"))["lanes"], whole)
        odd = sum(value % 2 for seed in range(1, 31) for value in values(seed)[:-1])
        for name in ["m.dat", "whole.dat"]:
            self.assertEqual(re.findall(r"^C '.*' (\d+)$", self.text(name), re.M), [str(odd)])


class OwnProcesses(EitherWay, Calling):
    def setUp(self):
        super().setUp()
        self.words = design("-CFLAGS", "-DTHREADS")

    def test_the_run_says_why(self):
        done = self.taro(*self.words, INTERP)
        self.assertRegex(done.stderr, "calls pthread_create, .* process of its own")
        self.assertEqual(done.stdout, log(1))

    def test_a_command_runs_once_in_the_lanes_folder(self):
        verilog = """module tb; import "DPI-C" function int run(); int status;
          initial begin #1 status = run(); $display("%0d", status); $fatal; end endmodule"""
        code = """#include <cstdlib>
          #include <sys/wait.h>
          extern "C" int run() {
            setenv("UNSHARED", "1", 1);
            return WEXITSTATUS(system("echo once >> count; echo said; exit 3"));
          }"""
        done = self.taro(*built(verilog, code), "--out=out", "--vcd=w.vcd", status=1)
        self.assertIn("process of its own", done.stderr)
        self.assertEqual(self.logs(1), ["said\n3\n"])
        self.assertEqual(self.text("out/default-1/count"), "once\n")
        self.assertFalse((self.folder / "count").exists())


STRAY_DESIGN = """module tb(input clk);
  import "DPI-C" function void begin_lane(int seed, string how);
  import "DPI-C" function int advance(int n);
  int seed, n;
  string how;
  initial begin
    void'($value$plusargs("seed=%d", seed));
    void'($value$plusargs("how=%s", how));
    begin_lane(seed, how);
  end
  always @(posedge clk) begin
    n <= n + 1;
    if (advance(n) != 0) $fatal(1, "damaged");
    if (n == 4) $finish;
  end
endmodule
"""

# Every eighth seed writes where it should not, and the others look for damage.
STRAY_CODE = r"""#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "Vtb__Dpi.h"
#ifndef WORDS
#define WORDS 8
#endif
static char how[20], *small, *volatile large;
static int last[WORDS];
int given[4] = {1};
__attribute__((section("elsewhere"))) int is_culprit;

static bool is(const char *name) { return strcmp(how, name) == 0; }

__attribute__((noipa)) static void fill(void *from, long count, long step) {
  for (volatile char *at = (char *)from; count--; at += step) *at = -1;
}

/* Each block must start clear and keep its contents, whatever is freed around it. */
static bool churn() {
  struct { char *at; size_t size; } blocks[16] = {};
  for (int turn = 0; turn < 400; turn++) {
    auto &b = blocks[rand() % 16];
    size_t size = rand() % (2 << rand() % 20) + 1, alignment = 8 << rand() % 12;
    for (size_t i = 0; i < b.size; i++)
      if (b.at[i] != &b - blocks + 1) return false;
    if (turn % 3) free(b.at);
    b.at = (char *)(turn % 3 == 0 ? realloc(b.at, size)
                    : turn % 3 == 1 ? calloc(1, size) : aligned_alloc(alignment, size));
    volatile uintptr_t address = (uintptr_t)b.at;
    if (turn % 3 == 2 && address % alignment) return false;
    for (size_t i = 0; turn % 3 == 1 && i < size; i++)
      if (((char *)address)[i]) return false;
    memset(b.at, &b - blocks + 1, b.size = size);
  }
  return true;
}

void begin_lane(int seed, const char *text) {
  is_culprit = seed % 8 == 3;
  strcpy(how, text);
  small = (char *)calloc(1, 100);
  large = (char *)calloc(1, 20000);
}

int advance(int n) {
  if (is_culprit && n == 2) {
    if (is("churn")) return !churn();
    if (is("small")) fill(small, 3000, 1);
    if (is("large")) fill(large, 40000, 1);
    if (is("forwards")) fill(small, -1, 1);
    if (is("backwards")) fill(small, -1, -1);
    if (is("index")) fill(large + 3000000, 4000, 100003);
    if (is("header")) fill(small - 16, 16, 1), free(small);
    if (is("freed")) free(small), fill(small, 8, 1);
    for (int i = 0; i < 2 && is("freed"); i++) large = (char *)malloc(100);
    if (is("global")) fill(last + WORDS + 100, 1, 1);
    if (is("data")) fill(given, -1, 1);
  }
  int damage = 0;
  for (int i = 0; i < 20000; i++) damage |= large[i] | small[i % 100] | last[i % WORDS];
  return !is_culprit && damage;
}
"""


class StrayWrites(Calling):
    def check_contained(self, messages, *options):
        words = [*built(STRAY_DESIGN, STRAY_CODE, *options), "--clock=clk", "+seed=%s", INTERP]
        for how, message in messages.items():
            more = [f"+how={how}", "--lanes=64", "--batch=32", "--replays=0"]
            for lane in self.lanes(*words, *more, status=int(bool(message))):
                if message and lane["seed"] % 8 == 3:
                    self.assertIn(message, lane.get("message", ""), how)
                else:
                    self.assertEqual(lane["status"], "pass", (how, lane))

    def test_the_heap(self):
        self.check_contained(dict.fromkeys(["churn", "small", "large"]))
        self.check_contained(dict.fromkeys(["forwards", "backwards", "index"], "crashed"))
        self.check_contained(dict.fromkeys(["header", "freed"], "damaged its heap"))

    def test_globals(self):
        for options in [[], LARGE]:
            self.check_contained(dict.fromkeys(["global", "data"], "crashed"), *options)


class Advice(Calling):
    def test_the_summary_names_the_function_that_lanes_wait_for(self):
        done = self.taro(*design(), INTERP, "--lanes=8", "--verbose")
        line = line_of(DESIGN, "value <= advance")
        self.assertIn(
            f"tb.sv:{line}: advance bounds the run, with 1 call for each cycle", done.stderr
        )


class TimeZero(Calling):
    """The design's only call is in its set-up, which lanes share if they can."""

    def printed(self, code, *words):
        sources = [self.write("tb.sv", ANSWER), self.write("model.cpp", code), "--top=tb"]
        self.last = self.taro(*sources, *words, INTERP, "--lanes=3", "--out=out")
        return self.logs(3)

    def test_plusargs_files_and_destructors(self):
        code = r"""#include <stdio.h>
            #include <stdlib.h>
            #include "vpi_user.h"
            static struct Last { ~Last() { puts("gone"); } } last;
            extern "C" int answer(int x) {
              s_vpi_vlog_info info;
              vpi_get_vlog_info(&info);
              puts("asked");
              if (info.argc > 2) fputs("text", fopen("unclosed.txt", "w"));
              return info.argc > 1 ? x * atoi(info.argv[1] + 3) : x;
            }"""
        self.assertEqual(self.printed(code), ["asked\n2\ngone\n"] * 3)
        self.assertEqual(self.printed(code, "+n=%s"), [f"asked\n{n}\ngone\n" for n in [2, 4, 6]])
        self.assertEqual(self.printed(code, "+n=4", "+write"), ["asked\n8\ngone\n"] * 3)
        for seed in range(1, 4):
            self.assertEqual(self.text(f"out/default-{seed}/unclosed.txt"), "text")

    def test_getopt(self):
        code = """#include <stdlib.h>
            #include <unistd.h>
            #include "vpi_user.h"
            extern "C" int answer(int x) {
              s_vpi_vlog_info info;
              vpi_get_vlog_info(&info);
              char *words[] = {info.argv[0], (char *)"-n", info.argv[1] + 3, nullptr};
              return getopt(3, words, "n:") == 'n' ? x * atoi(optarg) : -1;
            }"""
        self.assertEqual(self.printed(code, "+n=%s"), ["2\n", "4\n", "6\n"])
        self.assertNotIn("process of its own", self.last.stderr)

    def test_a_shared_library_with_globals(self):
        self.write("count.c", "static int total = 40; int count(int x) { return total += x; }")
        self.tool("cc", "-shared", "-fPIC", "count.c", "-o", "libcount.so")
        code = 'extern "C" { int count(int); int answer(int x) { return count(x); } }'
        words = ["-LDFLAGS", f"-L{self.folder} -lcount", "+n=%s"]
        self.assertEqual(self.printed(code, *words), ["42\n"] * 3)
        self.assertRegex(self.last.stderr, "libcount.so, .* process of its own")

    def test_resume_notices_a_changed_shared_library(self):
        code = 'extern "C" { int count(int); int answer(int x) { return count(x); } }'
        words = ["-LDFLAGS", f"-L{self.folder} -lcount", "--results=results.json", "--resume"]
        for total, is_reused in [(40, False), (40, True), (50, False)]:
            self.write("count.c", f"int count(int x) {{ return {total} + x; }}")
            self.tool("cc", "-shared", "-fPIC", "count.c", "-o", "libcount.so")
            self.assertEqual(self.printed(code, *words), [f"{total + 2}\n"] * 3)
            self.assertEqual("resumed" in self.last.stderr, is_reused, self.last.stderr)

    def check_shards_need_one_library(self, code, *words):
        self.write("tb.sv", ANSWER)
        self.write("model.cpp", code)
        for name, total, shard in [("first", 40, 0), ("same", 40, 1), ("other", 50, 1)]:
            self.write("count.c", f"int count(int x) {{ return {total} + x; }}")
            self.tool("cc", "-shared", "-fPIC", "count.c", "-o", "libcount.so")
            more = [INTERP, "--lanes=2", f"--shard={shard}/2", f"--results={name}.json"]
            self.taro("tb.sv", "model.cpp", "--top=tb", *words, *more)
        self.taro("merge", "first.json", "same.json")
        self.refused(["merge", "first.json", "other.json"], "differ")

    def test_merge_notices_another_shared_library(self):
        code = 'extern "C" { int count(int); int answer(int x) { return count(x); } }'
        self.check_shards_need_one_library(code, "-LDFLAGS", f"-L{self.folder} -lcount")

    def test_merge_notices_another_opened_library(self):
        for closes in ["", "dlclose(library);"]:
            code = f"""#include <dlfcn.h>
                extern "C" int answer(int x) {{
                  void *library = dlopen("./libcount.so", RTLD_NOW);
                  x = ((int (*)(int))dlsym(library, "count"))(x);
                  {closes} return x;
                }}"""
            self.check_shards_need_one_library(code)

    def test_merge_notices_other_host_code(self):
        for shard in range(2):
            code = built(ANSWER, f'extern "C" int answer(int x) {{ return x + {shard}; }}')
            self.taro(*code, INTERP, "--lanes=2", f"--shard={shard}/2", f"--results={shard}.json")
        self.refused(["merge", "0.json", "1.json"], "C code differ")

    def test_resume_notices_a_file_that_was_only_looked_for(self):
        code = '#include <unistd.h>\nextern "C" int answer(int) { return access("flag", F_OK); }'
        words = ["--results=results.json", "--resume"]
        self.assertEqual(self.printed(code, *words), ["-1\n"] * 3)
        self.write("flag", "")
        self.assertEqual(self.printed(code, *words), ["0\n"] * 3)

    def test_a_lone_lane_writes_a_file_that_it_has_looked_for(self):
        code = """#include <stdio.h>
            #include <unistd.h>
            extern "C" int answer(int) {
              int found = access("log.txt", F_OK);
              fputs("x", fopen("log.txt", "a"));
              return found;
            }"""
        for printed in ["-1\n", "0\n"]:
            self.assertEqual(self.taro(*built(ANSWER, code), INTERP).stdout, printed)
        self.assertEqual(self.text("log.txt"), "xx")


class UncheckedInputs(Calling):
    """A lane passes only while the file `flag`, which the host never opens, holds a 1."""

    def check_repeated(self, words, name, **options):
        words = [*words, INTERP, "--replays=0", "--results=results.json", "--resume"]
        self.write("flag", "1")
        self.taro(*words, **options)
        self.assertIn("resumed", self.taro(*words, "--trust-inputs", **options).stderr)
        self.write("flag", "0")
        options = {key: "0" for key in options}
        done = self.taro(*words, status=1, **options)
        self.assertIn(f"{name} cannot be checked", done.stderr)

    def verilog(self, condition, declaration=""):
        return f"""module tb; {declaration}
            initial begin #1 if ({condition}) $fatal; $finish; end endmodule"""

    def test_a_command(self):
        self.write("tb.sv", self.verilog(f'$system("grep -q 1 {self.folder}/flag") != 0'))
        self.check_repeated(["tb.sv", "--lanes=2"], "what commands read")

    def test_standard_input(self):
        self.write("tb.sv", self.verilog("$fgetc(32'h8000_0000) != 49"))
        self.check_repeated(["tb.sv"], "standard input", input="1")

    def test_c_code(self):
        verilog = self.verilog("flag() != 49", 'import "DPI-C" function int flag();')
        code = '#include <stdio.h>\nextern "C" int flag() { return getc(popen("cat flag", "r")); }'
        self.check_repeated(built(verilog, code), "what the C code gets from popen")

    def test_a_journal_needs_trust(self):
        self.write("tb.sv", self.verilog('$system("false") != 0'))
        words = ["tb.sv", INTERP, "--lanes=40", "--batch=2", "--threads=1", "--replays=0"]
        self.assertLess(len(self.lanes(*words, "--max-failures=1", status=1)), 40)
        self.refused([*words, "--results=results.json", "--resume"], "--trust-inputs")
        self.assertEqual(len(self.lanes(*words, "--resume", "--trust-inputs", status=1)), 40)
        self.assertIn("resumed", self.last.stderr)
        self.lanes(*words, "--resume", status=1)
        self.assertNotIn("resumed", self.last.stderr)
