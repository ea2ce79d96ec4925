"""A lane that outgrows a string, a queue or a fork runs again, as if it had had the room."""

import shutil
import subprocess

from support import SIM, OwnCacheCase, backends

# With +odd=N, about one lane in N needs more of each room, and each in another cycle.
MIXED = """module tb;
  bit clk; always #5 clk = !clk;
  int odd = 1, q[$], copy[$], log, sum, cycle; string s;
  initial begin
    void'($value$plusargs("odd=%d", odd));
    log = $fopen("log.txt", "a");
    $display("begin"); $fdisplay(log, "begin");
    @(posedge clk) if ($urandom % odd == 0) begin
      for (int i = 0; i < 4100 + cycle % 4; i++) q.push_back($urandom);
      copy = q;
    end
    $display("queue %0d %0h", copy.size(), copy[$]);
    @(posedge clk) repeat ($urandom % odd == 0 ? 30 : 3) s = {s, "0123456789"};
    if (s == {30{"0123456789"}}) $display("long");
    $fdisplay(log, "%s", s);
    repeat ($urandom % odd == 0 ? 20 : 2) begin
      fork #100 sum = 3 * sum + $urandom; join_none
      #1;
    end
    wait fork;
    $display("sum %0h", sum);
    if ($test$plusargs("strict") && s.len() > 256) $fatal(1, "too long");
    $finish;
  end
  always @(posedge clk) cycle <= cycle + 1;
endmodule
"""
AMPLE = ["--room=string=1024", "--room=queue=65536", "--room=fork=64"]
INTERP = "--backend=interp"
NOTE = "outgrew their room"


def filler(size, start="#1"):
    return f"""module tb; int q[$], n = {size};
      initial begin $display("begin"); {start} repeat (n) q.push_back(1);
      $display("%0d", q.size()); $finish; end endmodule"""


class RoomCase(OwnCacheCase):
    def forget(self):
        shutil.rmtree(self.folder / "cache/rooms", ignore_errors=True)

    def files(self, name):
        top = self.folder / name
        return {str(p.relative_to(top)): p.read_text() for p in top.rglob("*") if p.is_file()}


class Runs(RoomCase):
    def outcome(self, out, *words, status=0):
        lanes = self.lanes(*words, f"--out={out}", f"--coverage={out}.dat", status=status)
        return lanes, self.last.stdout, self.files(out), self.text(f"{out}.dat")

    def test_all_is_as_with_ample_room(self):
        words = [self.write("tb.sv", MIXED), "--cover=line,toggle", INTERP, "--threads=2"]
        for i, more in enumerate(
            [["+odd=9", "--lanes=18"], ["--lanes=3", "--batch=1", "--init=random"]]
        ):
            expected = self.outcome(f"ample{i}", *words, *more, *AMPLE)
            self.assertNotIn(NOTE, self.last.stderr)
            for start in ["cold", "warm"]:
                with self.subTest(start=start, more=more):
                    self.assertEqual(self.outcome(f"{start}{i}", *words, *more), expected)
                    self.assertRegex(self.last.stderr, "string=1024 .*tb.q=65536 .*fork:tb.sv:17")

    def test_every_back_end(self):
        self.write("tb.sv", filler("4090", "#1 n += $urandom % 16;"))
        expected = self.lanes("tb.sv", "--lanes=40", INTERP, "--room=queue:tb.q=5000")
        for backend in backends():
            self.forget()
            self.assertEqual(self.lanes("tb.sv", "--lanes=40", f"--backend={backend}"), expected)
            self.assertIn(NOTE, self.last.stderr)

    def test_set_up_logic_and_final_blocks(self):
        for body in [
            'initial begin $write("a"); s = {300{"x"}}; $display(s.len()); $finish; end',
            'initial begin $write("a"); #1 $finish; end final begin s = {n{"x"}};'
            " $display(s.len()); end",
            'string half; always_comb s = {half, half}; initial begin $write("a");'
            ' #1 half = {150{"x"}}; @(s) $display(s.len()); $finish; end',
        ]:
            self.write("tb.sv", f"module tb; string s; int n = 300; {body} endmodule")
            self.assertEqual(self.taro("tb.sv", INTERP).stdout.split(), ["a", "300"], body)

    def test_lanes_are_not_started_small_once_many_have_outgrown(self):
        count = self.folder / "starts"
        self.write("tb.sv", filler(4097, f'#1 void\'($system("echo >>{count}"));'))
        for most in [28, 20]:
            self.taro("tb.sv", INTERP, "--lanes=20", "--batch=2", "--threads=2", "--out=out")
            self.assertIn(len(count.read_text()), range(20, most + 1))
            count.unlink()

    def test_standard_input_is_read_again(self):
        body = """module tb; string s; initial begin #1 void'($fgets(s, 32'h8000_0000));
          $display("%0d", s.len()); $finish; end endmodule"""
        done = self.taro(self.write("tb.sv", body), INTERP, input="x" * 999 + "\n")
        self.assertEqual(done.stdout, "1000\n")

    def test_c_code_serves_any_room(self):
        self.write(
            "tb.sv",
            """module tb; import "DPI-C" function string twice(string s); string s = "ab";
            initial begin repeat (8) #1 s = twice(s);
            $display("%0d %s", s.len(), s.substr(509, 511));
            $finish; end endmodule""",
        )
        code = """#include <stdio.h>
            #include <unistd.h>
            const char *twice(const char *s) {
              static char t[999]; MORE sprintf(t, "%s%s", s, s); return t; }"""
        for more in ["", "alarm(0);"]:
            source = code.replace("MORE", more)
            self.taro("import", "tb.sv", self.write("code.c", source), "-o", "tb.json")
            self.forget()
            done = self.taro("tb.json", "--host-code=tb.so", INTERP)
            self.assertEqual(done.stdout, "512 bab\n")
        self.assertIn("a process of its own", done.stderr)

    def test_the_limit_fails_the_lane(self):
        for size, phrase in [(1 << 24, None), ((1 << 24) + 1, "16777216 elements, which is the")]:
            body = f"""module tb; int d[], n = {size}; initial begin #1 d = new[n];
              d[n - 1] = 7; $display("%0d", d[n - 1]); $finish; end endmodule"""
            lane = self.lanes(self.write("tb.sv", body), INTERP, status=bool(phrase))[0]
            if phrase:
                self.assertEqual(
                    lane["message"], f"tb.sv:1: tb.d would have more than {phrase} limit"
                )
            else:
                self.assertEqual(self.last.stdout, "7\n")


class Replays(RoomCase):
    def setUp(self):
        super().setUp()
        self.words = [self.write("tb.sv", MIXED), INTERP]

    def test_waves(self):
        ample = self.taro(*self.words, *AMPLE, "--vcd=ample.vcd", "--show=sum")
        grown = self.taro(*self.words, "--vcd=grown.vcd", "--show=sum")
        self.assertEqual(self.text("grown.vcd"), self.text("ample.vcd"))
        view = ample.stderr[ample.stderr.index("seed 1:\n") : ample.stderr.index("back end")]
        self.assertEqual(grown.stderr.count(view), 1)

    def test_dumpvars_after_the_room_is_outgrown(self):
        self.write("tb.sv", filler(4097).replace("$finish", "$dumpvars; #1 n++; #1 $finish"))
        self.taro(*self.words, *AMPLE)
        expected = self.text("dump.vcd")
        (self.folder / "dump.vcd").unlink()
        self.assertEqual(self.taro(*self.words).stderr.count("are in dump.vcd"), 1)
        self.assertEqual(self.text("dump.vcd"), expected)

    def test_files_and_waves_of_failures(self):
        words = [*self.words, "+odd=3", "+strict", "--lanes=6", "--keep=failed"]
        expected = self.lanes(*words, *AMPLE, "--out=ample", status=1)
        self.assertEqual(self.lanes(*words, "--out=grown", status=1), expected)
        self.assertEqual(self.files("grown"), self.files("ample"))
        # The resumed run has only the replay to learn from.
        self.forget()
        (waves,) = self.folder.glob("grown/*.vcd")
        waves.unlink()
        self.taro(*words, "--out=grown", "--results=results.json", "--resume", status=1)
        self.assertEqual(self.files("grown"), self.files("ample"))

    def test_waves_of_a_lane_that_was_resumed(self):
        self.taro(*self.words, *AMPLE, "--vcd=ample.vcd")
        self.report(*self.words)
        self.forget()
        self.report(*self.words, "--resume", "--vcd=grown.vcd")
        self.assertIn("resumed: 1 of 1", self.last.stderr)
        self.assertEqual(self.text("grown.vcd"), self.text("ample.vcd"))

    def test_resuming_and_shards(self):
        words = [*self.words, "--cover=line", "+odd=3", "+strict", "--lanes=10", "--replays=0"]
        expected = self.lanes(*words, *AMPLE, "--coverage=ample.dat", status=1)
        cut = [*words, "--coverage=grown.dat", "--batch=1", "--threads=1"]
        self.assertLess(len(self.lanes(*cut, "--max-failures=1", status=1)), 10)
        self.forget()
        self.assertEqual(self.lanes(*cut, "--resume", status=1), expected)
        self.assertIn("resumed: ", self.last.stderr)
        self.assertEqual(self.text("grown.dat"), self.text("ample.dat"))
        for shard in range(2):
            command = [SIM, *words, f"--shard={shard}/2", f"--results={shard}.json"]
            subprocess.run(command, cwd=self.folder, capture_output=True)
        self.assertEqual(self.lanes("merge", "0.json", "1.json", status=1), expected)


class StoredDesigns(RoomCase):
    def test_it_grows_while_its_sources_are_there(self):
        self.write("src/tb.sv", filler(5000))
        self.tool(SIM, "import", "src/tb.sv", "-o", "small.json")
        self.tool(SIM, "import", "src/tb.sv", "-o", "large.json", "--room", "queue:tb.q=5000")
        (self.folder / "elsewhere").mkdir()
        done = subprocess.run(
            [SIM, "../small.json", INTERP, "--vcd=w.vcd"],
            cwd=self.folder / "elsewhere",
            capture_output=True,
        )
        self.assertEqual(done.stdout, b"begin\n5000\n")
        self.assertEqual(list(self.folder.rglob("w.vcd")), [self.folder / "elsewhere/w.vcd"])
        self.write("src/tb.sv", filler(1))
        self.assertEqual(
            self.lanes("small.json", INTERP, status=1)[0]["message"],
            "tb.sv:2: tb.q would have more than 4096 elements: import the design with "
            "--room queue:tb.q=65536",
        )
        self.assertEqual(self.last.stdout, "begin\n")
        self.assertRegex(self.last.stderr, "cannot be given more room: .*tb.sv has changed")
        self.assertEqual(self.taro("large.json", INTERP).stdout, "begin\n5000\n")

    def test_bad_rooms_are_refused(self):
        self.taro("import", self.write("tb.sv", filler(1)), "-o", "tb.json")
        self.refused(["tb.json", "--room=queue=9"], "needs the sources")
        for value, phrase in {
            "heap=1": "expected KIND=SIZE",
            "queue": "expected KIND=SIZE",
            "queue=0": "from 1 to 16777216",
            "string=16385": "from 1 to 16384",
            "string:tb.s=300": "all strings have one size",
        }.items():
            self.refused(["tb.sv", f"--room={value}"], phrase)
        self.assertIn("no queue named tb.p", self.taro("tb.sv", "--room=queue:tb.p=9").stderr)
        text = self.text("tb.json")
        for old, new in [('"room":1', '"room":2'), ('"size":4096', '"size":0')]:
            self.refused([self.write("bad.json", text.replace(old, new))], "room")


# `step` items go into the queue in each of 6 cycles. The test checks only `total`.
FEEDER = """module tb(input clk);
  int q[$], cycle, total; bit [12:0] step = STEP; string name = "tb";
  always @(posedge clk) begin
    for (int i = 0; i < step; i++) q.push_back(i);
    total <= total + q.size();
    step <= step;
    cycle <= cycle + 1;
    if (cycle == 6) begin $display("%s %0d", name, total); $finish; end
  end
endmodule
"""


class Campaigns(RoomCase):
    def findings(self, *words, status=0):
        return self.report(*words, status=status)["faults"]

    def test_faults(self):
        for step, note in [(2, False), (700, True)]:
            self.write("tb.sv", FEEDER.replace("STEP", str(step)))
            words = ["faults", "tb.sv", "--inject=flip", "--sites=step", "--at=3"]
            expected = self.findings(*words, "--room=queue=65536")
            self.assertEqual(self.findings(*words), expected)
            self.assertEqual("starts again with --room queue:tb.q" in self.last.stderr, note)

    def test_a_trial_that_cannot_grow_is_not_classed(self):
        self.taro("import", self.write("tb.sv", FEEDER.replace("STEP", "2")), "-o", "tb.json")
        (self.folder / "tb.sv").unlink()
        words = ["faults", "tb.json", "--inject=flip", "--sites=step", "--at=3"]
        self.assertEqual(len(self.findings(*words, status=3)), 11)
        self.assertRegex(self.last.stderr, "incomplete: .*--room queue:tb.q=65536")

    def test_a_mutant_that_outgrows_the_limit_is_a_timeout(self):
        body = """module sizer(input clk, input int a, b, output int size);
          always @(posedge clk) size <= a - b;
        endmodule
        module tb; bit clk; always #5 clk = !clk;
          int d[], a = HALF + 1, b = HALF, size; sizer dut(.*);
          initial begin @(negedge clk) d = new[size]; if (size > 9999) $fatal; $finish; end
        endmodule"""
        for half, status in [(4000, "Survived"), (40000, "Killed"), (1 << 24, "Timeout")]:
            self.write("tb.sv", body.replace("HALF", str(half)))
            mutants = self.report("mutants", "tb.sv", INTERP)["files"]["tb.sv"]["mutants"]
            self.assertEqual([m["status"] for m in mutants if m["original"] == "-"], [status])
