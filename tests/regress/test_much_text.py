"""Lanes that print and write in every cycle, however their records are merged, cut and read."""

from sources import SourceCase
from support import backends, signature

LINE = """integer f; int n = 0;
initial f = $fopen("t.log", "w");
always @(posedge clk) begin
  n <= n + 1;
  $fwrite(f, "%0d%%:", n);
  for (int i = 0; i < 4; i++)
    if (n % 4 == i) $fwrite(f, " r%0d=%h", i, seed); else $fwrite(f, " r%0d=%h", i, n + i);
  $fdisplay(f);
  $write("%0d ", seed);
  $display("%0d", n);
  if (n == 700 * (seed % 5 + 1)) $finish;
end"""
PORTS = "(input clk, input [31:0] seed)"


def cycles(seed):
    return 700 * (seed % 5 + 1) + 1


def trace(seed):
    return "".join(
        f"{n}%:" + "".join(f" r{i}={seed if n % 4 == i else n + i:08x}" for i in range(4)) + "\n"
        for n in range(cycles(seed))
    )


def log(seed, count):
    return "".join(f"{seed} {n}\n" for n in range(count))


class MuchText(SourceCase):
    def words(self, body, *more):
        return [*self.source(body, ports=PORTS), "--set=seed=seed", "-Wno-lint", *more]

    def test_every_schedule_gives_the_same_text(self):
        schedules = [
            ["--threads=1"],
            ["--threads=4", "--batch=40"],
            ["--threads=3", "--window=999"],
        ]
        schedules += [["--threads=4", "--form=sliced"], ["--threads=2", "--stagger=90"]]
        for backend in backends()[1:]:
            for schedule in schedules:
                words = self.words(LINE, "--lanes=70", "--out=out", f"--backend={backend}")
                for lane in self.lanes(*words, *schedule):
                    seed = lane["seed"]
                    text = log(seed, cycles(seed))
                    self.assertEqual(self.text(f"out/default-{seed}/t.log"), trace(seed))
                    self.assertEqual(self.text(f"out/default-{seed}.log"), text)
                    if seed % 16 == 1:
                        self.assertEqual(
                            lane["signature"], signature([], text, "pass", cycles(seed))
                        )
                self.assertEqual(self.last.stdout, log(1, cycles(1)))

    def test_staggered_lanes_start_in_turn(self):
        """The lanes are alike, and each appends its seed to one file as it ends."""
        body = """integer f; int n = 0;
        always @(posedge clk) begin n <= n + 1; if (n == 99) begin
          f = $fopen("order", "a"); $fdisplay(f, "%0d", seed); $finish; end end"""
        for seed in range(1, 41):
            link = self.folder / f"out/default-{seed}/order"
            link.parent.mkdir(parents=True)
            link.symlink_to("../../order")
        self.taro(
            *self.words(
                body,
                "--lanes=40",
                "--batch=40",
                "--threads=1",
                "--stagger=2",
                "--window=1",
                "--out=out",
            )
        )
        in_turn = sorted(range(1, 41), key=lambda seed: (seed - 1) % 32)
        self.assertEqual(list(map(int, self.text("order").split())), in_turn)

    def test_text_ends_a_lane_whose_records_are_read_late(self):
        words = self.words(LINE, "--lanes=70", "--out=out", "--pass-text= 690$", "--backend=cpu")
        for lane in self.lanes(*words, "--threads=4", "--batch=40", "--window=300"):
            self.assertEqual(lane["cycles"], 691)
            self.assertEqual(self.text(f"out/default-{lane['seed']}.log"), log(lane["seed"], 691))

    def test_a_failing_line_drops_the_statements_after_it(self):
        body = 'always @(posedge clk) begin $display("bad %0d", seed); $display("more"); end'
        self.taro(*self.words(body, "--fail-text=bad", "--out=out"), status=1)
        self.assertEqual(self.text("out/default-1.log"), "bad 1\n")

    def test_patterns_match_lines_that_lack_their_optional_parts(self):
        words = self.words('always @(posedge clk) $display("ac 12 PASS");', "--cycles=1")
        matching = ["ab?c", "ab*c 1", "ab{0,3}c", "a(bbb)?c", "FAILED|PASS", "x|^", "(x|a)c 12"]
        matching += ["[|xyzzy a]c", "[[:digit:]xyz] P", r"\<PASS", "ab+?c", "1{1}2", "(FAIL|)PASS"]
        others = ["ab+c", "FAILED|PASSED", "^PASS"]
        tests = [{"name": f"t{i}", "pass_text": text} for i, text in enumerate(matching + others)]
        statuses = [
            lane["status"] for lane in self.lanes(*words, self.with_tests(*tests), status=1)
        ]
        self.assertEqual(statuses, ["pass"] * len(matching) + ["limit"] * len(others))

    def test_statements_that_may_both_run_stay_apart(self):
        body = """always @(posedge clk) begin
          if (seed[0]) $display("%0d", seed); if (seed[1]) $display("%0d", seed + 1);
          for (int i = 37; i >= 0; i -= 37) $write("%c", i); end"""
        self.taro(*self.words(body, "--lanes=4", "--cycles=1", "--out=out"))
        logs = [self.text(f"out/default-{seed}.log") for seed in range(1, 5)]
        self.assertEqual(logs, ["1\n%\0", "3\n%\0", "3\n4\n%\0", "%\0"])

    def test_quotients_are_the_same_on_the_host_and_in_the_kernel(self):
        """The printer divides a plain argument, and the kernel one that is used further."""
        divisors = [3, 7, 1000, 2**32 + 1, 10**15, 2**63 + 5, 2**64 - 1]
        lines = [
            f"$display(\"%0d %0d %0d\", x / 64'd{d}, x / 64'd{d} ^ 64'd1, "
            f"x[39:0] % 40'd{d % 2**40});"
            for d in divisors
        ]
        body = f"""logic [63:0] x = '1;
        always @(posedge clk) begin x <= x * 64'd6364136223846793005 + seed;
        {" ".join(lines)} end"""
        x, text = 2**64 - 1, ""
        for _ in range(200):
            text += "".join(f"{x // d} {x // d ^ 1} {x % 2**40 % (d % 2**40)}\n" for d in divisors)
            x = (x * 6364136223846793005 + 1) % 2**64
        for backend in backends():
            done = self.taro(*self.words(body, "--cycles=200", "--lanes=2", f"--backend={backend}"))
            self.assertEqual(done.stdout, text)

    def test_two_descriptors_of_one_file_do_not_depend_on_the_window(self):
        body = """integer f, g; int n = 0;
        initial begin f = $fopen("t.log", "a"); g = $fopen("t.log", "a"); end
        always @(posedge clk) begin n <= n + 1; $fdisplay(f, "f", n); $fdisplay(g, "g", n); end"""
        for window in 7, 900:
            self.taro(*self.words(body, "--cycles=900", f"--window={window}", f"--out={window}"))
        self.assertEqual(self.text("7/default-1/t.log"), self.text("900/default-1/t.log"))
        self.assertEqual(self.text("7/default-1/t.log").count("\n"), 1800)

    def test_the_summary_names_the_statement_that_makes_the_text(self):
        """Reals are by far the slowest to print, and the design has hardly any logic."""
        body = """integer f; real r = 0.3; initial f = $fopen("t.log", "w");
        always @(posedge clk) if ($time % 1000 == 5) $display("now and then");
        always @(negedge clk) $fdisplay(f, "%.60e %.60e %.60e", r, seed, $time);"""
        words = self.words(body, "--backend=cpu", "--lanes=16", "--threads=1", "--verbose")
        advice = self.taro(*words, "--cycles=5000").stderr
        self.assertRegex(advice, r"slow: tb.sv:4: text took \d+% of the run.*--keep failed")
