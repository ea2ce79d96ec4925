"""What a Verilator harness can do with its model, and what is refused."""

import re
import resource
import subprocess

import vcd
from harness_support import harness, rich
from support import VERILATOR, Case, backends

COUNTER = """module top(input clk, rst, input [11:0] step, output logic [15:0] count);
  always @(posedge clk) count <= rst ? 0 : count + 16'(step);
  final $display("count %0d", count);
endmodule
"""


class Model(Case):
    def logs(self, count):
        return [self.text(f"out/default-{seed}.log") for seed in range(1, count + 1)]

    def check(self, mode, expected, count=40):
        """Logs and signatures are the same on every back end, in any batches."""
        signatures = set()
        shapes = [[], ["--batch=7", "--form=sliced"]]
        for backend in backends():
            for shape in shapes[: 1 if backend == "interp" else None]:
                words = [f"--lanes={count}", "--out=out", "--backend", backend, *shape]
                lanes = self.lanes(*rich(), *words, f"--arg={mode}", "--arg=%s")
                signatures.add(tuple(lane["signature"] for lane in lanes))
                self.assertEqual(self.logs(count), [expected(s) for s in range(1, count + 1)])
        self.assertEqual(len(signatures), 1)
        return lanes

    def test_ports_of_every_kind(self):
        lanes = self.check("ports", lambda s: f"{20 + s % 7} ticks\nfinal count {25 + s % 7}\n")
        self.assertEqual([lane["cycles"] for lane in lanes[:3]], [21, 22, 23])

    def test_signals_memories_and_dpi(self):
        self.check(
            "signals",
            lambda s: (
                f"256 5 6 77\nTOP.rich at 5: {300 + 3 * s}\n{101 + s} {1000 * s} 41\n"
                f"9 {111 + s}\nfinal count {102 + s}\n"
            ),
        )

    def test_finish_only_sets_a_flag(self):
        self.check("finish", lambda s: f"final count {s + 6}\n")

    def test_a_process_for_each_lane_does_the_same(self):
        for mode in "signals", "shake":
            words = ["--lanes=3", f"--arg={mode}", "--arg=%s"]
            shared, alone = (self.lanes(*rich(forks), *words) for forks in (False, True))
            self.assertIn("calls fork", self.last.stderr)
            self.assertEqual(shared, alone)

    def test_large_domains_agree_with_the_interpreter(self):
        def run(*words):
            words = [*harness("domains"), "--lanes=70", "--out=out", "--arg=%s", *words]
            lanes = self.lanes(*words, "--cycles=104", "--replays=0", "--clock=clk", status=1)
            return lanes, self.logs(70)

        expected = run("--backend=interp")
        self.assertEqual({lane["status"] for lane in expected[0]}, {"pass", "fail", "limit"})
        for backend in backends()[1:]:
            for shape in ["--form=word"], ["--form=sliced"], ["--batch=9", "--window=3"]:
                self.assertEqual(run("--backend", backend, *shape), expected)

    def test_a_process_that_makes_the_clock_and_calls_c_agrees_too(self):
        self.write(
            "tb.sv",
            """module tb;
              import "DPI-C" function int abs(int value);
              logic clk = 0; int drawn, sum;
              initial forever begin #(1 + drawn % 4) clk = !clk; drawn = abs($urandom >> 1); end
              always @(posedge clk) begin
                automatic int next = sum;
                for (int i = 0; i < 60; i++) next = (next ^ next >> 7) + drawn;
                sum <= next;
                if (next[3:0] == 0) $display("%0d %h", $time, sum);
                if (next[7:0] == 0) $finish;
              end
            endmodule""",
        )
        self.write("empty.c", "")
        runs = []
        for backend in backends():
            words = ["tb.sv", "empty.c", "--cycles=150", "--allow-limit", "--backend", backend]
            runs.append((self.lanes(*words, "--lanes=40", "--out=out"), self.logs(40)))
            self.assertEqual(runs[-1], runs[0])
        self.assertEqual({lane["status"] for lane in runs[0][0]}, {"pass", "limit"})

    def test_delays(self):
        for backend in backends():
            done = self.taro(*harness("timed"), "--lanes=2", "--backend", backend)
            self.assertEqual(done.stdout, "12 at 42000\nended at 42000, in units of 1e-12\n")
        (lane,) = self.lanes(*harness("timed"), "--arg=skip", status=1)
        self.assertIn("at time 5001, and so missed a delay that ended at 5000", lane["message"])


class Corners(Case):
    """The values are Verilator's, as tests/verilator/test_harness.py checks."""

    def printed(self, *words, status=0):
        texts = {
            self.taro(*harness("corners"), "--backend", backend, "--", *words, status=status).stdout
            for backend in backends()
        }
        self.assertEqual(len(texts), 1, texts)
        return texts.pop()

    def test_a_large_memory_is_written_by_index_by_memcpy_and_through_a_pointer(self):
        self.assertEqual(self.printed("memories"), "50 right\n")

    def test_a_process_goes_on_after_its_finish(self):
        self.assertEqual(self.printed("finish", status=1), "after the end\n")
        self.assertEqual(self.printed("final", "+early"), "5 6\n")

    def test_what_an_export_does_shows_at_once(self):
        self.assertEqual(self.printed("exports"), "9 0 1\n")

    def test_an_export_is_not_refused_for_an_input_that_it_cannot_see(self):
        self.assertEqual(self.printed("early", "none"), "8\n")

    def test_logic_sees_all_writes_together(self):
        self.assertEqual(self.printed("together"), "0\n")

    def test_an_output_register_can_be_assigned(self):
        self.assertEqual(self.printed("output"), "101\n")

    def test_only_a_reset_behind_a_gate_rises_in_the_first_eval(self):
        self.assertEqual(self.printed("resets"), "0 0 1 0\n")

    def test_errno_is_each_lanes_own(self):
        self.taro(*harness("corners"), "--lanes=9", "--out=out", "--", "errno", "%s")
        for seed in range(1, 10):
            self.assertEqual(self.text(f"out/default-{seed}.log"), f"{seed}\n")

    def test_a_value_that_would_come_late_fails_the_lane(self):
        for words, phrase in [
            (["hidden"], "indexed through a reference that it kept"),
            (["meddle", "1001"], "corners__DOT__a from inside a DPI import"),
            (["meddle", "1002"], "or from inside a DPI import"),
            (["early", "address"], "next_address(), which reads the input address"),
            (["early", "hard"], "final(), which reads the input hard"),
        ]:
            (lane,) = self.lanes(*harness("corners"), *(f"--arg={w}" for w in words), status=1)
            self.assertIn(phrase, lane["message"])


class Waves(Case):
    def check(self, text, seed):
        timescale, signals, times = vcd.read(text)
        self.assertEqual(timescale, "10ns")
        self.assertEqual(times[:12], list(range(0, 60, 5)))
        self.assertEqual([signals["rich.clk"].at(t) for t in range(0, 20, 5)], [0, 1, 0, 1])
        sums = [signals["rich.quad_sum"].at(t) for t in range(5, 60, 10)]
        self.assertEqual(sums, [seed * n for n in range(1, 7)])

    def test_a_lone_lane_writes_the_file_that_it_opens(self):
        self.taro(*rich(), "--", "vcd", "3")
        self.check(self.text("own.vcd"), 3)
        self.taro(*rich(), "--", "fst", "3")
        self.assertEqual((self.folder / "own.fst").read_bytes()[:9], bytes(7) + b"\x01\x49")

    def test_only_chosen_lanes_write_it(self):
        self.taro(*rich(), "--lanes=9", "--wave-seeds=4,7", "--", "vcd", "%s")
        made = sorted(str(p.relative_to(self.folder)) for p in self.folder.rglob("*.vcd"))
        self.assertEqual(made, ["taro-out/default-4/own.vcd", "taro-out/default-7/own.vcd"])
        self.check(self.text(made[1]), 7)

    def test_a_harness_that_prints_noise_keeps_its_waves(self):
        (lane,) = self.lanes(*rich(), "--arg=vcd", "--arg=1", "--arg=noise")
        self.assertEqual(lane["status"], "pass")
        self.assertIn("printed other text in the replay", self.last.stderr)
        self.check(self.text("own.vcd"), 1)

    def test_waves_that_are_asked_for_bear_noise_but_no_drift(self):
        words = [*rich(), "--no-dump", "--vcd=asked.vcd", "--", "vcd", "1"]
        self.assertIn("printed other text in the replay", self.taro(*words, "noise").stderr)
        _, signals, _ = vcd.read(self.text("asked.vcd"))
        self.assertEqual([signals["rich.quad_sum"].at(t) for t in (5, 15, 25)], [1, 2, 3])
        self.assertIn("replay ended differently", self.taro(*words, "drift", status=1).stderr)

    def test_waves_of_another_run_are_not_kept(self):
        (lane,) = self.lanes(*rich(), "--arg=vcd", "--arg=1", "--arg=drift")
        self.assertEqual(lane["status"], "pass")
        self.assertIn("seed 1 has no waves", self.last.stderr)
        self.assertNotIn("own.vcd", self.last.stderr)
        self.assertFalse((self.folder / "own.vcd").exists())

    def test_a_harness_that_uses_its_own_trace_fails(self):
        for seed, use in enumerate(["look", "remove", "read", "rename"], 1):
            done = self.taro(*rich(), "--", "vcd", str(seed), use, status=1)
            self.assertIn("uses its own trace file", done.stderr)
            self.assertNotIn("warning", done.stderr)
            self.check(self.text("own.vcd"), seed)

    def test_no_dump(self):
        self.taro(*rich(), "--no-dump", "--", "vcd", "3")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_failure_has_waves_in_the_harnesss_time(self):
        self.taro(*rich(), "--lanes=3", "--", "end", "%s", "fatal", status=1)
        _, signals, _ = vcd.read(self.text("taro-out/default-3.vcd"))
        self.assertEqual([signals["rich.clk"].at(t) for t in range(0, 20, 5)], [0, 1, 0, 1])
        self.assertEqual(signals["rich.command"].at(10), 3)


class Small(Case):
    def run_main(self, body, *words, verilog=COUNTER, status=0, before=""):
        self.write("top.sv", verilog)
        self.write(
            "main.cpp",
            f"""#include "Vtop.h"\n{before}
            int main(int argc, char **argv) {{ {body} }}\n""",
        )
        return self.taro("--cc", "--exe", "top.sv", "main.cpp", *words, status=status)

    def test_a_lane_that_outgrows_its_room_is_told_what_to_import_with(self):
        body = """module top(input clk); import "DPI-C" function string text();
          always @(posedge clk) $display("%0d", text().len()); endmodule"""
        code = """#include "Vtop.h"
          extern "C" const char *text() { static std::string s(300, 'x'); return s.c_str(); }
          int main() { Vtop top; top.clk = 0; top.eval(); top.clk = 1; top.eval(); }"""
        words = ["--cc", "--exe", self.write("top.sv", body), self.write("main.cpp", code)]
        message = self.lanes(*words, "--backend=interp", status=1)[0]["message"]
        self.assertRegex(message, "256 characters: import the design with --room string=1024$")
        self.assertEqual(self.taro(*words, "--backend=interp", "--room=string=300").stdout, "300\n")

    def test_the_options_that_replace_a_clock_and_a_reset_do_the_same(self):
        body = """Vtop top; top.step = argc > 1 ? atoi(argv[1]) : 300;
            for (int i = 0; i < 40; i++) {
              top.rst = i < 8, top.clk = i % 2; top.eval(); top.contextp()->timeInc(3);
            }
            top.final();"""
        done = self.run_main(body, "--lanes=3")
        options = re.search(r"only makes a clock and a reset.* and with (.*)", done.stderr)[1]
        self.assertEqual(options, "--clock clk:6ps --reset rst=1:4 --set step=0x12c --cycles 20")
        self.assertEqual(done.stdout, "count 4800\n")
        self.assertEqual(self.taro("top.sv", *options.split()).stdout, done.stdout)
        self.assertNotIn("much faster", self.run_main(body, "--lanes=3", "--arg=%s").stderr)
        self.assertIn("but reads count", self.run_main(body + "return !top.count;").stderr)

    def test_a_harness_that_drives_data_is_not_called_a_clock(self):
        for mode in "ports", "signals":
            self.assertNotIn("much faster", self.taro(*rich(), "--", mode, "1").stderr)

    def test_two_evals_take_one_round_trip(self):
        body = """struct { Vtop *top = new Vtop; } bench;
            for (int i = 0; i < 4000; i++) {
              bench.top->step = i / 2, bench.top->clk = i % 2; bench.top->eval();
            }
            printf("%d\\n", bench.top->count);"""
        done = self.run_main(body, "--verbose")
        self.assertEqual(done.stdout, f"{sum(range(2000)) % 65536}\n")
        self.assertRegex(done.stderr, r"with 1 round trip for each cycle and \d+ ns")

    def test_a_lane_finds_nothing_of_the_one_before_it(self):
        before = """
            __attribute__((noinline)) int litter(volatile char *bytes, size_t size) {
              int found = 0;
              for (size_t i = 0; i < size; i++) found |= bytes[i], bytes[i] = 1;
              return found;
            }"""
        body = """Vtop top; char deep[1 << 16];
            int found = litter(deep, sizeof deep / 2);
            for (size_t size = 8; size < 5000000; size *= 3) {
              char *block = (char *)calloc(1, size);
              found |= litter(block, size);
              free(block);
              found |= litter((char *)calloc(1, size), size);
              top.clk ^= 1; top.eval();
            }
            return found;"""
        done = self.run_main(body, "--lanes=24", "--batch=4", "--threads=1", before=before)
        self.assertIn("24 pass", done.stderr)

    def test_the_rounding_mode_is_each_lanes_own(self):
        verilog = """module top(input clk, output int mode);
            import "DPI-C" function int swap_mode();
            always @(posedge clk) mode <= swap_mode(); endmodule"""
        before = """#include <cfenv>
            int first = fesetround(FE_UPWARD);
            extern "C" int swap_mode() {
              int old = fegetround(); fesetround(FE_DOWNWARD); return old;
            }"""
        body = """Vtop top; top.eval(); top.clk = 1; top.eval();
            return top.mode != FE_UPWARD || fegetround() != FE_DOWNWARD;"""
        done = self.run_main(body, "--lanes=4", verilog=verilog, before=before)
        self.assertIn("4 pass", done.stderr)

    def test_a_frame_larger_than_the_stack_fails_its_own_lane(self):
        before = """__attribute__((noinline)) void test() {
              volatile char ram[9600 << 10];
              for (int i = 0; i < 4096; i++) ram[i] = 1;
            }"""
        body = "Vtop top; top.eval(); if (atoi(argv[1]) == 5) test(); top.clk = 1; top.eval();"
        done = self.run_main(body, "--lanes=8", "--arg=%s", before=before, status=1)
        self.assertRegex(done.stderr, "7 pass, 1 fail.*\nFAIL seed 5.*overflowed its stack")

    def test_a_command_does_not_pass_on_the_trace_of_an_earlier_run(self):
        verilog = """module top(input clk);
            always @(posedge clk) if ($system("test -e own.vcd") != 0) $stop; endmodule"""
        before = '#include "verilated_vcd_c.h"\n#include <unistd.h>'
        opens = """Vtop top; VerilatedVcdC file; top.trace(&file, 9); file.open("own.vcd");
            top.eval(); file.dump(0); file.close();"""
        harmless = 'if (system("true") || (argc > 9 && fork())) return 1;'
        self.run_main(harmless + opens, verilog=verilog, before=before)
        for check in [
            'return system("test -e own.vcd") != 0;',
            'return pclose(popen("test -e own.vcd", "r")) != 0;',
            'return argc > 9 ? alarm(0) : system("test -e own.vcd") != 0;',
            "top.clk = 1; top.eval();",
        ]:
            self.write("own.vcd", "")
            done = self.run_main(opens + check, verilog=verilog, before=before, status=1)
            self.assertRegex(done.stderr, "not supported: .*Turn its tracing off")

    def test_a_low_limit_on_open_files_is_named(self):
        body = """Vtop top; fclose(fopen("top.sv", "r"));
            for (int i = 0; i < 2000; i++) { top.clk ^= 1; top.step = i; top.eval(); }"""
        self.run_main(body)
        done = self.taro(
            *["top.sv", "main.cpp", "--cc", "--exe", "--lanes=64", "--verbose", "--backend=cpu"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
        )
        self.assertIn("only 16 can run at once, unless ulimit -Hn is raised", done.stderr)

    def test_the_summary_starts_on_a_line_of_its_own(self):
        self.run_main('Vtop top; top.eval(); printf("open");')
        done = self.taro("top.sv", "main.cpp", "--cc", "--exe", stderr=subprocess.STDOUT)
        self.assertTrue(done.stdout.startswith("open\n"), done.stdout)

    def test_legacy_time_a_name_and_random_initial_values(self):
        verilog = """module top(input clk, output logic [63:0] kept);
            always @(posedge clk) begin $display("%m %0d", $time); kept <= kept; end endmodule"""
        body = """Verilated::randReset(2); Vtop *top = new Vtop("dut");
            for (; now < 4; now++) { top->clk = now % 2; top->eval(); }
            printf("%lx\\n", top->kept);"""
        before = "vluint64_t now; double sc_time_stamp() { return now; }"
        self.run_main(body, "--lanes=2", "--out=out", verilog=verilog, before=before)
        logs = [self.text(f"out/default-{seed}.log").splitlines() for seed in (1, 2)]
        self.assertEqual([log[:2] for log in logs], [["dut.top 1", "dut.top 3"]] * 2)
        self.assertNotEqual(logs[0][2], logs[1][2])

    def test_what_is_lacking_is_named(self):
        for before, body, phrase in [
            ("#include <verilated_save.h>", "", "verilated_save.h"),
            ("", "Vtop top; top.rootp->top__DOT__nothing = 1;", "top__DOT__nothing"),
            ("", "Verilated::profExecStart();", "profExecStart"),
            ("", "VL_RANDOM_I();", "VL_RANDOM_I"),
        ]:
            done = self.run_main(body, before=before, status=2)
            self.assertRegex(done.stderr, f"not supported: this part of .*\n.*{phrase}")

    def test_a_makefiles_flags_and_an_earlier_build(self):
        self.write("top.sv", COUNTER)
        self.tool(VERILATOR, "--cc", "top.sv")
        self.write(
            "main.cpp",
            """#include "obj_dir/Vtop.h"
            int main() { Vtop top; top.eval(); dprintf(1, "%d\\n", top.count); }""",
        )
        done = self.taro("--cc", "top.sv", "main.cpp", "-CFLAGS", "-MMD -MF own.d -Iobj_dir")
        self.assertEqual(done.stdout, "0\n")
        self.assertNotIn("process of its own", done.stderr)

    def test_verilators_runtime_is_left_out(self):
        folder = self.tool(VERILATOR, "--getenv", "VERILATOR_ROOT").strip()
        verilog = "module top(input clk); always @(posedge clk) $finish; endmodule"
        body = "Vtop top; while (!Verilated::gotFinish()) top.clk ^= 1, top.eval();"
        runtime = [f"{folder}/include/verilated.cpp", "-LDFLAGS", "obj_dir/verilated_threads.o"]
        done = self.run_main(body, *runtime, "--cycles=9", verilog=verilog)
        self.assertIn("1 pass", done.stderr)

    def test_code_that_was_compiled_for_verilators_model_is_refused(self):
        self.write("poke.cpp", "struct Vtop { char &clk; }; void poke(Vtop *top) { top->clk = 1; }")
        self.tool("c++", "-c", "-fPIC", "poke.cpp")
        self.tool("ar", "rcs", "libpoke.a", "poke.o")
        self.tool("ar", "rcsT", "thin_poke.a", "poke.o")
        self.tool("c++", "-c", "-fPIC", "-flto", "poke.cpp", "-o", "lto_poke.o")
        for words in [
            ["poke.o"],
            ["lto_poke.o"],
            ["-LDFLAGS", "libpoke.a"],
            ["-LDFLAGS", "thin_poke.a"],
            ["-LDFLAGS", "-L. -lpoke"],
        ]:
            body = "Vtop top; poke(&top); top.eval();"
            done = self.run_main(body, *words, before="void poke(Vtop *);", status=2)
            self.assertRegex(done.stderr, r"poke\.[oa] was compiled against Verilator's headers")

    def test_names_that_only_resemble_verilators_are_the_users(self):
        declared = "struct VtopScoreboard; int sameAsVerilated(VtopScoreboard *)"
        self.write("score.cpp", declared + " { return 0; }")
        self.tool("c++", "-c", "-fPIC", "score.cpp")
        body = "Vtop top; top.eval(); return sameAsVerilated(nullptr);"
        self.assertIn("1 pass", self.run_main(body, "score.o", before=declared + ";").stderr)
        done = self.run_main("return irq_lvl_max;", status=2)
        self.assertRegex(done.stderr, "(?s)cannot be built.*irq_lvl_max")

    def test_an_error_of_the_preprocessor_is_shown(self):
        self.assertIn("need trace", self.run_main("", before="#error need trace", status=2).stderr)

    def test_options_that_would_drive_its_inputs(self):
        for word in "--reset=rst_n=0:2", "--set=half=1":
            self.refused([*rich(), word], "the harness drives the inputs")
        self.refused([*rich(), "--clock=clk:10"], "the harness makes the clocks")
        self.refused([rich()[0]], "needs its harness", "--host-code")
        self.refused([rich()[0], *harness("timed")[1:]], "built for another design")

    def test_options_that_need_one(self):
        self.write("top.sv", COUNTER)
        self.refused(["top.sv", "--cycles=1", "--", "x"], "the argument x is for a harness")
        self.refused(["top.sv", "--cycles=1", "--time-limit=1"], "--time-limit", "a harness")
