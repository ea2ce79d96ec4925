"""Domains in `info` and `--profile`, and the summary's advice on a slow run."""

import re

from support import Case, backends

BENCH = """module tb(input clk, input [31:0] a, output reg [31:0] sum = 0);
  reg [31:0] polls = 0, ticks = 0;
  reg tck = 0;
  always #16 tck = ~tck;
  always @(posedge tck) ticks <= ticks + 1;
  always @(posedge clk) sum <= sum * a + polls + ticks;
`ifdef POLLS
  initial forever #1 polls = polls + 1;
`endif
endmodule
"""

MULTIPLEXED = """module tb(input clk, input [31:0] a, output reg [31:0] sum = 0, count = 0);
  reg half = 0, bypass = 0;
  always @(posedge clk) half <= !half;
  always @(negedge clk) bypass <= a == 1;
  wire chosen = (bypass & clk) | (~bypass & half);
  always @(posedge chosen) count <= count + 1;
  always @(posedge clk) sum <= sum * a + count;
  initial #1000 $finish;
endmodule
"""

SLOW_FIRST = """module tb(output reg [31:0] ticks = 0, output [31:0] sum);
  reg slow = 0, clk = 0;
  reg [32*128-1:0] words = 1;
  always #41 slow = ~slow;
  always #5 clk = ~clk;
  always @(posedge slow) ticks <= ticks + 1;
  always @(posedge clk) words <= words + (words << 7) ^ (words >> 33);
  assign sum = words[31:0];
  initial #200000 $finish;
endmodule
"""

FILLS = """module tb(input clk, output reg [31:0] sum = 0);
  reg [31:0] words[0:32767];
  reg [31:0] salt;
  initial begin
`ifdef AT_START
    salt = $urandom;
    for (int i = 0; i < 32768; i++) words[i] = i * salt;
`endif
  end
  always @(posedge clk) begin
    sum <= sum + words[sum[14:0]] + 1;
    words[sum[14:0]] <= sum;
  end
`ifdef AT_END
  final for (int i = 0; i < 32768; i++) if (words[i] == 32'hdeadbeef) $display("found");
`endif
endmodule
"""


class Advice(Case):
    def run_on(self, text, *words):
        (self.folder / "tb.sv").write_text(text)
        return self.taro(*words, "tb.sv", "--top", "tb", "--clock", "clk")

    def shares(self, text):
        rows = re.findall(r"^ ?([\d.]+)%  .{13}  (.*)", text, re.MULTILINE)
        return {name: float(share) for share, name in rows}

    def test_info_lists_the_domains(self):
        text = self.run_on(BENCH, "info", "-DPOLLS").stdout
        self.assertRegex(text, r"each cycle takes \d+ operations\n +\d+ +posedge clk, tb.sv:6\n")
        self.assertRegex(text, r"a small event takes[^$]* \d+ +posedge tb.tck, tb.sv:5\n")
        self.assertRegex(text, r"a small event takes[^$]* \d+ +a process, tb.sv:8\n")

    def test_a_clock_from_a_multiplexer_has_its_own_domain(self):
        text = self.run_on(MULTIPLEXED, "info").stdout
        self.assertRegex(text, r"a small event takes[^$]* \d+ +posedge .*, tb.sv:6\n")

    def test_the_profile_finds_a_process_that_polls(self):
        for backend in backends()[1:]:
            for form in ("word", "sliced"):
                with self.subTest(backend=backend, form=form):
                    words = ["--lanes=70", "--cycles=200", f"--backend={backend}", f"--form={form}"]
                    calm = self.shares(self.run_on(BENCH, *words, "--profile").stderr)
                    self.assertGreater(calm["tb.sv:6: posedge clk"], 90)
                    busy = self.shares(self.run_on(BENCH, *words, "--profile", "-DPOLLS").stderr)
                    self.assertGreater(busy["tb.sv:8: a process"], 60)
                    self.assertAlmostEqual(sum(busy.values()), 100, delta=1)

    def test_an_interpreted_run_has_a_profile(self):
        words = ["--lanes=1", "--cycles=200", "--profile", "--verbose", "-DPOLLS"]
        said = self.run_on(BENCH, *words).stderr
        self.assertIn("interpreted", said)
        self.assertGreater(self.shares(said)["tb.sv:8: a process"], 60)

    def test_a_delayed_copy_of_a_clock_is_a_clock(self):
        buffered = BENCH.replace(
            "always @(posedge tck)", "wire #2 late = tck; always @(posedge late)"
        )
        said = self.run_on(buffered, "--cycles=200", "--profile").stderr
        self.assertIn("tb.sv:5: posedge tb.late", self.shares(said))
        self.assertNotIn("a delay", said)

    def test_the_summary_names_a_better_main_clock(self):
        self.write("tb.sv", SLOW_FIRST)
        words = ["tb.sv", "--top=tb", "--backend=cpu", "--threads=1", "--form=word", "--verbose"]
        words += ["--lanes=64"]
        said = self.taro(*words).stderr
        self.assertRegex(said, r"slow: tb.sv:7: posedge tb.clk: .* name it first with --clock")
        self.assertNotIn("slow:", self.taro(*words, "--clock=clk").stderr)

    def test_the_summary_names_what_took_most_of_a_run(self):
        run = ["--backend=cpu", "--threads=1", "--form=word", "--verbose"]
        long = [*run, "--lanes=64", "--cycles=100000"]
        self.assertNotIn("slow:", self.run_on(BENCH, *long).stderr)
        self.assertRegex(
            self.run_on(BENCH, *long, "-DPOLLS").stderr,
            r"slow: tb.sv:8: a process: events beside the main clock took \d+%.*wait on the clock",
        )
        short = [*run, "--lanes=64", "--cycles=2"]
        self.assertRegex(
            self.run_on(FILLS, *short, "-DAT_START").stderr, r"slow: tb.sv:6: time-zero code"
        )
        self.assertRegex(
            self.run_on(FILLS, *short, "-DAT_END").stderr, r"slow: tb.sv:15: the final blocks"
        )
