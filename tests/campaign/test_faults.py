"""Which faults a campaign has, and their classes."""

import shutil
import unittest
from collections import Counter

import oracle
from campaigns import REDUNDANT, SCRATCH, TALLY, TIMED, Case, engines
from support import ROOT

TALLY_PORTS = "logic [3:0] out; logic mark, error; tally tally (.rst(cycle < 1), .*);"


class Faults(Case):
    def faults(self, *words):
        return self.report("faults", *words)["faults"]

    def statuses(self, *words):
        return Counter(fault["status"] for fault in self.faults(*words))

    def sites(self, *words):
        return sorted({fault["site"] for fault in self.faults(*words)})


class BesideVerilator(Faults):
    def check(self, words, instance, sample, statuses):
        results = self.report("faults", *words, "--sites=*")
        theirs, ours = oracle.judge_faults(self.folder, instance, sample, words[:1], results)
        self.assertEqual(ours, theirs)
        self.assertEqual({status for status, _, _ in ours.values()}, set(statuses.split()))

    def test_every_flip(self):
        words = [*TALLY, "--alarm=error", "--inject=flip"]
        self.check(words, TALLY_PORTS, "{out, mark}, error", "detected silent masked")

    def test_every_stuck_bit(self):
        words = [*TALLY, "--alarm=error", "--inject=stuck"]
        self.check(words, TALLY_PORTS, "{out, mark}, error", "detected hung silent masked")

    def test_flips_in_a_memory(self):
        words = [*SCRATCH, "--cycles=100", "--inject=flip", "--sample=400"]
        self.check(words, "logic [2:0] out; scratch scratch (.*);", "out, 1'b0", "silent masked")


class Sameness(Faults):
    def check(self, *words):
        expected = self.faults(*words)
        self.assertGreater(len({fault["status"] for fault in expected}), 1)
        for engine in engines():
            with self.subTest(engine):
                self.assertEqual(self.faults(*words, *engine), expected)
        self.assertEqual(self.in_shards(3, "faults", *words)["faults"], expected)

    def test_flips_under_delays(self):
        self.check(*TIMED, "--inject=flip", "--alarm=error", "--cycles=40")

    def test_stuck_wires(self):
        self.check(*TALLY, "--inject=stuck", "--sites=*", "--alarm=error", "--cycles=40")

    def test_flips_in_a_memory(self):
        self.check(*SCRATCH, "--cycles=90", "--inject=flip", "--sites=*", "--sample=1500")

    def test_flips_in_a_paged_memory(self):
        self.write("scratch.sv", self.text("scratch.sv").replace("100:199", "100:1000099"))
        sites = [f"--sites=words[{word}]" for word in (100, 119, 139, 150, 900000)]
        self.check(*SCRATCH, "--cycles=90", "--inject=flip", *sites, "--sample=200")

    def test_random_inputs_and_several_seeds(self):
        self.check(REDUNDANT, "--inject=flip", "--alarm=parity_error", "--lanes=3", "--cycles=9")

    def test_flips_that_wait_unread_run_as_one(self):
        words = ["faults", *SCRATCH, "--cycles=2000", "--inject=flip", "--sites=spare[2]"]
        quick, slow = self.report(*words), self.report(*words, "--no-shortcuts")
        self.assertEqual(quick["faults"], slow["faults"])
        self.assertLess(quick["lane_cycles"], slow["lane_cycles"] / 10)


class Redundancy(Faults):
    FLIPS = (REDUNDANT, "--inject=flip", "--alarm=parity_error")

    def test_each_protection(self):
        self.assertEqual(self.statuses(*self.FLIPS, "--sites=bare"), {"silent": 800})
        self.assertEqual(self.statuses(*self.FLIPS, "--sites=parity"), {"detected": 900})
        self.assertEqual(self.statuses(*self.FLIPS, "--sites=tmr"), {"masked": 2400})

    def test_two_flips_outvote_the_third_copy(self):
        def outputs(*faults):
            lane = self.lanes(REDUNDANT, *(f"--fault=tmr.{fault}" for fault in faults))[0]
            return lane["outputs"]

        self.assertEqual(outputs("a[3]:flip@20"), outputs())
        self.assertEqual(outputs("a[3]:flip@20", "b[3]:flip@21"), outputs())
        self.assertNotEqual(outputs("a[3]:flip@20", "b[3]:flip@20"), outputs())

    @unittest.skipUnless(shutil.which("yosys"), "Yosys is not installed")
    def test_gates(self):
        source = REDUNDANT.parent / "redundant.sv"
        script = f"read_verilog -sv {source}; hierarchy -top redundant; proc; techmap"
        self.tool("yosys", "-p", f"{script}; write_json gates.json")
        words = ["--reset=rst=1:1", "--cycles=30", "--alarm=parity_error"]
        for kind in (["--inject=flip"], ["--inject=stuck", "--sites=*.next", "--sites=tmr.b"]):
            gates, plain = (
                sorted(str(fault) for fault in self.faults(design, *words, *kind))
                for design in ("gates.json", REDUNDANT)
            )
            self.assertEqual(gates, plain)
        self.assertNotIn(
            "Verilator", self.taro("faults", "gates.json", *words, "--inject=flip").stderr
        )
        self.write("k.v", "module k (input a, output [2:0] y); assign y = {1'b0, a, !a}; endmodule")
        self.tool("yosys", "-p", "read_verilog k.v; prep -top k; write_json k.json")
        nets = self.sites("k.json", "--cycles=9", "--inject=stuck", "--sites=*")
        self.assertEqual(nets, ["k.a", "k.y[0]"])
        by_alias = self.statuses("gates.json", *words, "--inject=flip", "--sites=bare_out")
        self.assertEqual(
            by_alias, self.statuses("gates.json", *words, "--inject=flip", "--sites=bare*")
        )
        names_of_one_net = self.sites("gates.json", *words, "--inject=stuck", "--sites=*data")
        self.assertEqual(names_of_one_net, [f"redundant.data[{i}]" for i in range(8)])


class Choice(Faults):
    def test_sites(self):
        def bits(name, *indices):
            return [f"tally.{name}[{i}]" for i in indices]

        flips, stuck = ([*TALLY, f"--inject={kind}"] for kind in ("flip", "stuck"))
        adder = ["tally.adder.parity", *bits("adder.sum", 0, 1, 2, 3)]
        self.assertEqual(self.sites(*flips, "--sites=adder"), adder)
        self.assertEqual(self.sites(*stuck, "--sites=tally.adder"), adder)
        self.assertEqual(self.sites(*stuck, "--sites=*.next"), bits("adder.next", 0, 1, 2, 3))
        self.assertEqual(self.sites(*flips, "--sites=off*"), bits("offset", 5, 6))
        self.assertEqual(self.sites(*flips, "--sites=rising[0]"), bits("rising", 0))

    def test_a_memory_is_no_site_by_default(self):
        sites = self.sites(*SCRATCH, "--cycles=2", "--inject=flip")
        self.assertEqual(
            {site[:-3] for site in sites}, {f"scratch.{n}" for n in ("at", "spare", "out")}
        )

    def test_a_register_that_is_a_port_has_its_name(self):
        ports = [f"to_{to}.q" for to in "whole port low high pair held".split()]
        ports += ["g[0].to_element.q", "g[1].to_element.q", "members.b"]
        names = [f"ports.{port}[{i}]" for port in ports for i in (0, 1)] + ["ports.members.a"]
        words = ["ports.sv", "--top=ports", "--cycles=6", "--set=en=0", "--init=random"]
        for kind in ("flip", "stuck"):
            faults = self.faults(*words, f"--inject={kind}")
            silent = {fault["site"] for fault in faults if fault["status"] == "silent"}
            self.assertEqual((silent, {fault["site"] for fault in faults}), (set(names),) * 2)

    def test_registers_that_are_easy_to_miss(self):
        self.write(
            "t.sv",
            """module bank (input clk, input [0:1] d, output logic [0:1] q[70]);
              always @(posedge clk) for (int i = 0; i < 70; i++) q[i] <= d;
            endmodule
            module store (input clk, input [3:0] at, output logic [1:0] words[16]);
              always @(posedge clk) words[at] <= at[1:0];
            endmodule
            module passive (output reg q); endmodule
            module t (input clk, d, input [3:0] at, output [0:1] y, word,
                      output far, near, output [1:0] half);
              logic [0:1] all[70]; logic [1:0] words[16];
              reg sticky = 0, counted;
              bank bank (clk, {d, d}, all); passive passive (far); store store (clk, at, words);
              task count; reg n; n = !n; counted <= n; endtask
              always @(posedge clk) begin passive.q <= d; count; if (d) sticky = 1; end
              assign {y, near, half[0], word} = {all[9], counted, d, words[3]};
            endmodule""",
        )
        names = [
            "bank.q[9][0]",
            "bank.q[9][1]",
            "count__Vstatic__n",
            "counted",
            "passive.q",
            "sticky",
        ]
        words = ["t.sv", "--top=t", "--cycles=4", "--init=random"]
        for kind in ("flip", "stuck"):
            self.assertEqual(
                self.sites(*words, f"--inject={kind}"), [f"t.{name}" for name in names]
            )
        lane = self.lanes(*words, "--set=d=0", "--fault=bank.q[9][0]:flip@3")[0]
        self.assertEqual(int(lane["outputs"]["y"], 16), 2)

    def test_a_temporary_is_no_register(self):
        self.write(
            "t.v",
            """module t (input clk, d, output reg [3:0] q, output reg seen);
            integer i; reg next, kept, last;
            always @(posedge clk) begin
              next = d ^ kept; kept = last; last = d; seen = next;
              q[0] <= next;
              for (i = 1; i < 4; i = i + 1) q[i] <= q[i-1];
            end endmodule""",
        )
        registers = ["t.kept", "t.last", "t.q[0]", "t.q[1]", "t.q[2]", "t.q[3]", "t.seen"]
        for kind in ("flip", "stuck"):
            self.assertEqual(self.sites("t.v", "--cycles=9", f"--inject={kind}"), registers)
        self.assertEqual(
            self.statuses("t.v", "--cycles=20", "--inject=stuck", "--sites=next"), {"silent": 2}
        )

    def test_an_alarm_with_a_value(self):
        words = [*TALLY, "--inject=flip", "--sites=step", "--at=8:8", "--alarm=step=4'hf"]
        self.assertEqual(self.statuses(*words), {"silent": 4})
        words = [*TALLY, "--inject=flip", "--sites=step", "--at=7:7", "--alarm=step=4'hf"]
        self.assertEqual([fault["detected_at"] for fault in self.faults(*words)], [None] * 3 + [7])

    def test_a_design_of_the_first_format(self):
        released = ROOT / "tests/regress/released"
        words = ["--inject=flip", "--at=0:0", "--cycles=3"]
        now = self.sites(released / "origins.sv", *words)
        self.assertEqual(self.sites(released / "origins.json", *words), now)

    def test_at_includes_both_ends(self):
        faults = self.faults(*TALLY, "--inject=flip", "--sites=tied", "--at=3:5")
        self.assertEqual([fault["cycle"] for fault in faults], [3, 4, 5])

    def test_a_sample_is_part_of_the_whole(self):
        words = [*TALLY, "--inject=flip"]
        whole, sample = self.faults(*words), self.report("faults", *words, "--sample=50")
        self.assertEqual((sample["population"], sample["sampled"]), (len(whole), 50))
        self.assertEqual([fault for fault in whole if fault in sample["faults"]], sample["faults"])
        self.assertIn("confidence", self.last.stderr)

    def test_observed_signals(self):
        words = [*TALLY, "--inject=flip", "--sites=unused", "--at=4:4"]
        self.assertEqual(self.statuses(*words), {"masked": 2})
        self.assertEqual(self.statuses(*words, "--observe=unu*"), {"silent": 2})
        self.assertEqual(self.statuses(*words, "--observe=*"), {"silent": 2})
        words = [*TALLY, "--inject=flip", "--sites=store[2]", "--at=4:4"]
        self.assertEqual(self.statuses(*words, "--observe=out"), {"masked": 3})
        self.assertEqual(self.statuses(*words, "--observe=$display"), {"silent": 3})

    def test_a_pattern_fails_a_lane(self):
        words = [*TALLY, "--inject=flip", "--sites=store[2]", "--at=4:4"]
        wanted = self.taro(*TALLY).stdout.split("second ")[1][0]
        faults = self.faults(*words, f"--fail-text=second [^{wanted}]")
        self.assertEqual({(f["status"], f["detected_at"]) for f in faults}, {("detected", 8)})


class Refusals(Faults):
    def check(self, words, *phrases):
        self.refused(["faults", *words, "--results=r.json", "--quiet"], *phrases)
        self.assertEqual(list(self.folder.glob("r.json*")), [])

    def test_names(self):
        flips = [*TALLY, "--inject=flip"]
        self.check([*flips, "--sites=step", "--sites=nois"], "--sites nois", "noise")
        self.check([*flips, "--sites=is_last"], "a flip needs a register or a memory")
        self.check([*flips, "--alarm=eror"], "--alarm eror", "error")
        self.check([*flips, "--observe=z*"], "--observe", "no signal matches")

    def test_options(self):
        self.check(TALLY, "--inject")
        self.check([*TALLY, "--inject=stuck", "--at=1:2"], "--at", "--inject flip")
        self.check([*TALLY, "--inject=flip", "--at=50:60"], "--at", "ends after 14")

    def test_references(self):
        flips = [*TALLY, "--inject=flip"]
        self.check([*flips, "--fail=step=5"], "without a fault, seed 1 fails")
        self.check([*flips, "--alarm=is_last"], "raises the alarm tally.is_last in cycle 12")

    def test_changed_sources(self):
        self.taro("import", *TALLY, "-o", "tally.json")
        self.write("tally.sv", self.text("tally.sv").replace("= 12", "= 11"))
        self.check(["tally.json", "--inject=stuck", "--sites=is_last"], "tally.sv", "changed")
