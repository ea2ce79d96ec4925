"""Reads that a compiled back end serves itself. The interpreter leaves all of them to the host."""

import json
import random

from support import Case, backends

SHAPES = [["--form=word"], ["--form=sliced", "--batch=33"], ["--window=3", "--ring=2"]]

# Lanes make random calls on more files than they have cursors. A second process prints on the same
# edge, so its records follow those of the requests.
MIXTURE = """module tb;
  bit clk; always #1 clk = ~clk;
  int fds[11], fd, n, c, cycle, draw;
  bit [76:0] wide, other; bit [4:0] narrow; bit [8*11-1:0] line; string s; real r;
  initial foreach (fds[i]) fds[i] = $fopen($sformatf("in%0d.txt", i % 3), "r");
  always @(posedge clk) begin
    draw = $urandom;
    fd = fds[draw[5] ? 0 : draw[30:20] % 11];
    case (draw[4:0])
      0, 1: c = $fgetc(fd);
      2: n = $ungetc(draw[6] ? c : draw[15:8], fd);
      3, 4: n = $fgets(line, fd);
      5: n = $fgets(s, fd);
      6, 7: n = $fscanf(fd, "%h %d", wide, other);
      8: n = $fscanf(fd, "%o,%3b%c", other, narrow, c);
      9: n = $fscanf(fd, "%*s %s %%", s);
      10: n = $fscanf(fd, "%u%z", c, narrow);
      11: n = $fscanf(fd, "%f", r);
      12: n = $sscanf(line, "%d %h", c, wide);
      13: n = $sscanf(s, "%2s%x", line, narrow);
      14: n = $fread(wide, fd);
      15, 16: n = $feof(fd);
      17: n = $ftell(fd);
      18, 19: n = $fseek(fd, draw[15:8] - 40, draw[17:16]);
      20: n = $rewind(fd);
      21: n = $ferror(fd, s);
      22: if (draw[7:6] == 0) $fclose(fd);
      23: fds[draw[30:20] % 11] = $fopen("in1.txt", "r");
      default: n = $fscanf(fd, "%d", c);
    endcase
    $display("%0d: %0d %0d %h %h %h %h %s %f", draw[4:0], n, c, wide, other, narrow, line, s, r);
    if (++cycle == 300) $finish;
  end
  initial forever @(posedge clk) $display("edge %0d", $time);
  final foreach (fds[i]) $display("%0d %0d %0d", $ftell(fds[i]), $feof(fds[i]), $fgetc(fds[i]));
endmodule
"""

EVERY_CYCLE = """module tb(input clk, output bit [31:0] sum);
  int fd, word; bit [8*16-1:0] line; bit [31:0] late;
  initial fd = $fopen("in.txt", "r");
  always @(posedge clk) begin
    if ($feof(fd) || !$fgets(line, fd) || $sscanf(line, "%h", word) != 1) $fatal;
    sum <= sum + word + (late & 0);
  end
  always @(negedge clk) late <= %s;
endmodule
"""


class Cursors(Case):
    def agree(self, words, status=0):
        expected = self.lanes(*words, "--backend=interp", status=status)
        for backend in set(backends()) - {"interp"}:
            for shape in SHAPES:
                with self.subTest(backend=backend, shape=shape):
                    lanes = self.lanes(*words, "--backend", backend, *shape, status=status)
                    self.assertEqual(lanes, expected)
        return expected

    def test_any_mixture_of_calls(self):
        pick = random.Random(1).choice
        words = [
            "12",
            "-7",
            "dead_beef",
            "x",
            "17,101",
            "%",
            "3.5e1",
            "9" * 30,
            "f" * 25,
            "\0",
            "z1",
        ]
        for i, count in enumerate([150, 12, 0]):
            self.write(f"in{i}.txt", "".join(pick(words) + pick("  \n\t") for _ in range(count)))
        lanes = self.agree([self.write("tb.sv", MIXTURE), "--lanes=40"])
        self.assertEqual(len({lane["signature"] for lane in lanes}), 40)

    def test_a_line_that_is_too_long_gets_more_room(self):
        self.write("in.txt", "a\nb\n" + "c" * 300)
        text = """module tb(input clk); int fd, n; string s; initial fd = $fopen("in.txt", "r");
            always @(posedge clk) begin n = $fgets(s, fd); if (s.len() == 300) $finish; end
            endmodule"""
        lanes = self.agree([self.write("tb.sv", text), "--lanes=2", "--cycles=9"])
        self.assertEqual(lanes[0]["cycles"], 3)

    def test_a_lane_that_its_text_fails_reads_on_to_the_end_of_the_cycle(self):
        self.write("in.txt", "1 2 3 4 5 6 7 8")
        text = """module tb(input clk, output int a); int fd; initial fd = $fopen("in.txt", "r");
            always @(posedge clk) begin $display("at %0d", a); void'($fscanf(fd, "%d", a)); end
            endmodule"""
        words = [self.write("tb.sv", text), "--lanes=2", "--cycles=7", "--fail-text=at 3"]
        lanes = self.agree(words, status=1)
        self.assertEqual((lanes[0]["cycles"], lanes[0]["outputs"]["a"]), (4, "00000004"))

    def test_reading_in_every_cycle_needs_no_window_for_each(self):
        self.write("in.txt", "".join(f"{i:x}\n" for i in range(1001)))
        words = [self.write("tb.sv", EVERY_CYCLE.replace("%s", "sum")), "--cycles=1000"]
        for backend in set(backends()) - {"interp"}:
            (lane,) = self.lanes(*words, "--backend", backend, "--window=500", "--timeline=t.json")
            self.assertEqual(int(lane["outputs"]["sum"], 16), sum(range(1000)))
            events = json.loads(self.text("t.json"))["traceEvents"]
            self.assertIn(sum(event["name"] == "kernel" for event in events), range(2, 8))

    def test_a_call_on_the_clock_takes_no_step_of_events(self):
        self.write("in.txt", "1\n" * 1001)
        large = " ^ ".join(f"(late + sum) * {2 * i + 3}" for i in range(200))
        text = EVERY_CYCLE.replace("%s", large).replace("late & 0", "late")
        words = [self.write("tb.sv", text), "--cycles=1000", "--backend=cpu", "--profile"]
        done = self.taro(*words)
        rows = [line for line in (done.stdout + done.stderr).splitlines() if "% " in line]
        cycle = sum(float(row.split("%")[0]) for row in rows if "each cycle" in row)
        others = [row for row in rows if "each cycle" not in row and "a process" not in row]
        self.assertGreater(cycle, 10)
        self.assertLess(sum(float(row.split("%")[0]) for row in others), 2)

    def test_a_fork_that_follows_a_call_starts(self):
        self.write("in.txt", "8")
        text = """module tb(input clk); int fd, v, w; string s; initial fd = $fopen("in.txt", "r");
            always @(posedge clk) begin v += $ferror(fd, s);
              fork begin w = $fgetc(fd); if (w == "8") $fatal(1, "eight"); end join end endmodule"""
        (lane,) = self.agree([self.write("tb.sv", text), "--cycles=20"], status=1)
        self.assertIn("eight", lane["message"])

    def test_a_large_process_that_calls_and_waits_at_a_join(self):
        self.write("in.txt", "a\nb\nc\n")
        text = """module tb(input clk, output int v, w); int fd; bit [8*64-1:0] line;
            initial fd = $fopen("in.txt", "r");
            always @(posedge clk) begin repeat ($urandom & 3) v += $ftell(fd);
              fork void'($fgets(line, fd)); join w += $ftell(fd) + v + $countones(line); end
            endmodule"""
        lanes = self.agree([self.write("tb.sv", text), "--cycles=5", "--lanes=3"])
        self.assertEqual([lane["cycles"] for lane in lanes], [5, 5, 5])

    def test_processes_that_call_on_one_edge_each_get_their_own_reply(self):
        self.write("a.txt", "abcdefgh")
        self.write("b.txt", "01234567")
        text = """module tb(input clk); int a, b, q[$], x, y, z;
            initial begin a = $fopen("a.txt", "r"); b = $fopen("b.txt", "r"); end
            always @(posedge clk) begin q.push_back(1); z = q.sum(); x = $fgetc(a); end
            always @(posedge clk) y = $fgetc(b);
            always @(negedge clk) if (z) $write("%c%c%0d ", x, y, z); endmodule"""
        words = [self.write("tb.sv", text), "--cycles=4"]
        self.agree(words)
        self.assertEqual(self.taro(*words).stdout.split(), ["a01", "b12", "c23"])
