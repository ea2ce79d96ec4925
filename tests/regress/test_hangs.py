"""Lanes that never end, alone and beside lanes that do."""

from sources import SourceCase
from support import backends

IDLE = "nothing was left to happen, and it had not passed"
LIMIT = "it reached its limit of cycles without passing"

# Seeds 5 and 7 never set `done`.
HANDSHAKE = """logic done = 0; event never;
initial begin #100; if (id != 5 && id != 7) done = 1; end
initial begin $display("waiting"); wait (done); $finish; end
initial if (id == 7) @never;"""
CLOCK = "\nlogic clk = 0; always #5 clk = ~clk;"
AT_LIMIT = {
    5: f"{LIMIT}; processes wait at tb.sv:4",
    7: f"{LIMIT}; processes wait at tb.sv:4, tb.sv:5",
}


class Hangs(SourceCase):
    def handshake(self, clock=""):
        return [*self.source(HANDSHAKE + clock, ports="(input [31:0] id)"), "--set=id=seed"]

    def failures(self, *words, status=1):
        lanes = self.lanes(*words, status=status)
        return {lane["seed"]: lane["message"] for lane in lanes if "message" in lane}


class Idle(Hangs):
    def test_it_fails_and_says_where_on_every_back_end(self):
        expected = {seed: text.replace(LIMIT, IDLE) for seed, text in AT_LIMIT.items()}
        shapes = [["--backend=interp"], ["--batch=3", "--allow-limit"]]
        for backend in backends()[1:]:
            shapes += [[f"--backend={backend}", f"--form={form}"] for form in ("word", "sliced")]
        for shape in shapes:
            with self.subTest(shape):
                report = self.report(*self.handshake(), "--lanes=600", *shape, status=1)
                failed = [lane for lane in report["lanes"] if lane["status"] != "pass"]
                self.assertEqual({lane["seed"]: lane["message"] for lane in failed}, expected)
                self.assertEqual({lane["status"] for lane in failed}, {"fail"})
                self.assertEqual(len(report["causes"]), 2)
                self.assertIn("HUNG: 2 lanes, seeds 5, 7\n", self.last.stderr)

    def test_its_waves_are_replayed(self):
        self.taro(*self.handshake(), "--lanes=6", "--replays=1", status=1)
        self.assertIn("done", self.text("taro-out/default-5.vcd"))

    def test_a_finish_that_can_never_be_reached(self):
        for wait in ["#10 wait (done);", "wait (done);", "@(posedge done);", "#1 @(e) #1;"]:
            words = self.source(f"logic done = 0; event e; initial begin {wait} $finish; end")
            self.assertEqual(self.messages(*words), [f"{IDLE}; processes wait at tb.sv:2"])

    def test_a_design_of_the_first_format(self):
        self.handshake()
        self.taro("import", "tb.sv", "--top=tb", "--set=id=seed", "-o", "d.json")
        self.edit_json("d.json", lambda design: (design.pop("waits"), design.update(format=1)))
        self.assertEqual(self.failures("d.json", "--lanes=6", "--backend=interp"), {5: IDLE})

    def test_a_finish_at_time_zero_counts_and_a_final_one_does_not(self):
        words = self.source('initial if ($test$plusargs("go")) $finish;')
        self.assertEqual(self.messages(*words), [IDLE])
        self.assertEqual(self.messages(*words, "+go", status=0), [None])
        words = self.source("initial #1 $display(1); final $finish;")
        self.assertEqual(self.messages(*words, "--junit=j.xml", status=0), [None])

    def test_a_design_without_finish_may_run_out(self):
        words = self.source("int a; initial #1 a = 1; always begin @(a) #1 $display(a); end")
        self.assertEqual(self.messages(*words, "--junit=j.xml", status=0), [None])


class Limit(Hangs):
    def setUp(self):
        super().setUp()
        self.words = [*self.handshake(CLOCK), "--cycles=30"]

    def test_beside_a_lane_that_finishes(self):
        for backend in backends():
            report = self.report(*self.words, "--lanes=8", f"--backend={backend}", status=1)
            hung = [lane for lane in report["lanes"] if "message" in lane]
            self.assertEqual({lane["seed"]: lane["message"] for lane in hung}, AT_LIMIT)
            self.assertEqual({lane["status"] for lane in hung}, {"limit"})
            self.assertEqual([(c["seed"], c["count"]) for c in report["causes"]], [(5, 2)])
        summary = self.taro(*self.words, "--lanes=8", status=1).stderr
        self.assertIn("6 pass, 0 fail, 2 limit\nHUNG: 2 lanes, seeds 5, 7\n", summary)
        self.assertIn("last lines | waiting", summary)

    def test_a_look_at_the_first_cycles(self):
        self.assertEqual(self.failures(*self.words, "--lanes=8", "--cycles=3", status=0), {})
        self.assertNotIn("HUNG", self.last.stderr)

    def test_under_junit(self):
        self.taro(*self.words, "--lanes=30", "--cycles=3", "--junit=j.xml", status=1)
        self.assertEqual({case.result[0].type for case in self.cases("j.xml")}, {"limit"})
        self.assertEqual(self.cases("j.xml")[0].system_out, "waiting\n")

    def test_allow_limit(self):
        words = [*self.words, "--lanes=8", "--junit=j.xml", "--allow-limit"]
        self.assertEqual(self.failures(*words, status=0), {})
        self.assertFalse(any(case.result for case in self.cases("j.xml")))

    def test_a_design_that_cannot_finish_is_meant_to_reach_its_limit(self):
        words = self.source(CLOCK + " always @(posedge clk) assert ($time < 500);")
        self.assertEqual(self.failures(*words, "--cycles=9", "--junit=j.xml", status=0), {})

    def shards(self, *words):
        for i in range(8):
            self.taro(*self.words, "--lanes=8", *words, f"--shard={i}/8", f"--results={i}.json")
        return [f"{i}.json" for i in range(8)]

    def test_across_shards(self):
        shards = self.shards()
        whole = self.lanes(*self.words, "--lanes=8", status=1)
        self.assertEqual(self.lanes("merge", *shards, "--junit=j.xml", status=1), whole)
        self.assertIn("HUNG: 2 lanes, seeds 5, 7\n", self.last.stderr)
        outputs = [case.system_out for case in self.cases("j.xml") if case.result]
        self.assertEqual(outputs, ["waiting\n"] * 2)
        self.assertEqual(self.failures("merge", *shards, "--allow-limit", status=0), {})
        self.taro("merge", *self.shards("--allow-limit"), "--junit=j.xml")

    def test_shards_in_which_no_lane_finishes(self):
        shards = self.shards("--cycles=3")
        self.assertEqual(self.failures("merge", *shards, status=0), {})
        self.assertEqual(len(self.failures("merge", *shards, "--junit=j.xml")), 8)

    def test_lanes_that_are_run_again_still_hang(self):
        self.taro(*self.words, "--lanes=8", "--results=first.json", status=1)
        self.assertEqual(self.failures(*self.words, "--rerun-failed=first.json"), AT_LIMIT)
        for option in "--rerun-failed", "--only":
            (self.folder / "results.json").replace(self.folder / "last.json")
            self.assertEqual(self.failures(*self.words, f"{option}=last.json"), AT_LIMIT)

    def test_a_failure_that_becomes_a_hang_is_not_cleared(self):
        words = self.source(
            'initial begin #1 if ($test$plusargs("bad")) $fatal;'
            ' if ($test$plusargs("good")) $finish; end' + CLOCK
        )
        self.taro(*words, "--cycles=9", "+bad", "--results=first.json", status=1)
        again = [*words, "--cycles=9", "--rerun-failed=first.json"]
        self.assertIn(LIMIT, self.messages(*again)[0])
        self.taro(*again, "+good")
        self.taro(*again, "--allow-limit")
        self.source('initial #1 if ($test$plusargs("bad")) $fatal;' + CLOCK)
        self.taro(*again)  # a design that cannot finish ends well at its limit

    def test_running_again_from_one_shard(self):
        self.shards()
        again = [*self.words, "--lanes=8", "--rerun-failed=4.json"]
        self.refused(again, "4.json", "one shard of 8", "merged results")
        self.taro(*again, "--allow-limit")
        self.taro(*self.words, "--lanes=8", "--rerun-failed=0.json")

    def test_resuming(self):
        words = [*self.words, "--seed=5", "--lanes=40", "--batch=1", "--threads=1"]
        self.assertFalse(self.report(*words, "--max-failures=1", status=1)["complete"])
        for _ in ["from the journal", "from the results"]:
            self.assertEqual(self.failures(*words, "--resume"), AT_LIMIT)
            self.assertIn("resumed: ", self.last.stderr)

    def test_resuming_a_complete_run_writes_its_waves(self):
        self.taro(*self.words, "--vcd=first.vcd", "--results=r.json")
        done = self.taro(*self.words, "--vcd=w.vcd", "--results=r.json", "--resume")
        self.assertIn("resumed: 1 of 1", done.stderr)
        changes = [self.text(name).split("$enddefinitions")[1] for name in ("first.vcd", "w.vcd")]
        self.assertEqual(*changes)

    def test_resuming_a_look_under_junit(self):
        words = [*self.words, "--lanes=2", "--cycles=3", "--resume"]
        self.assertEqual(self.failures(*words, status=0), {})
        self.assertEqual(self.failures(*words, "--junit=j.xml"), {1: LIMIT, 2: LIMIT})


class Stop(Hangs):
    def test_only_a_plain_stop_passes(self):
        body = """initial begin #1;
          if (id == 2) $error("x: $stop");
          if (id == 3) $fatal;
          assert (id != 4);
          if (id != 5) begin $stop; $fatal(1, "never reached"); end
        end
        final $display("final");"""
        for text in [body, body.replace("#1;", "")]:
            words = [*self.source(text, ports="(input [31:0] id)"), "--set=id=seed", "--lanes=4"]
            self.assertEqual(self.messages(*words)[0], "tb.sv:6: $stop")
            lanes = self.lanes(*words, "--stop-passes", status=1)
            self.assertEqual([lane["status"] for lane in lanes], ["pass"] + ["fail"] * 3)
            self.assertEqual(self.last.stdout, "final\n")

    def test_it_counts_as_a_finish(self):
        words = self.source(
            "logic go; initial begin wait (go); $stop; end initial #1 go = 1 > $urandom;"
        )
        self.assertEqual(self.messages(*words, status=0), [None])
        self.assertEqual(
            self.messages(*words, "--stop-passes"), [f"{IDLE}; processes wait at tb.sv:2"]
        )
        words = [*self.source("initial #1 $stop;"), "--stop-passes", "--pass-text=OK"]
        self.assertIn("without the pass condition", self.messages(*words)[0])
