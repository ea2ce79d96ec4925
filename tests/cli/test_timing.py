"""Clocks that a design makes, and flops with a delay: what they cost, and where they end."""

import json
import re
import unittest

from support import ROOT, Case, backends
from vcd import read

COUNTER = """`timescale 1ns / 1ps
module tb(output logic [7:0] n = 0);
  {}
  always @(posedge clk) n <= n + 1;
endmodule
"""

CHAIN = """`timescale 1ns / 1ps
module tb(input clk, input rst_n, input [31:0] a, output [31:0] o);
  logic [31:0] q[41];
  assign o = q[40];
  always @(posedge clk) q[0] <= {delay} a;
  for (genvar i = 0; i < 40; i++) begin : stage
    always @(posedge clk or negedge rst_n)
      if (!rst_n) q[i + 1] <= {delay} i; else if (a[i % 32]) q[i + 1] <= {delay} q[i] + q[i + 1];
  end
endmodule
"""


class Timing(Case):
    def test_a_negative_constant_delay_never_ends(self):
        (self.folder / "tb.sv").write_text(
            "module tb; localparam signed [3:0] HALF = 3;"
            " initial #(HALF - 4'sd5) $fatal; initial #100 $finish; endmodule"
        )
        self.taro("tb.sv", "--top=tb")

    def imported(self, source):
        self.taro("import", self.write("tb.sv", source), "--top=tb", "-Wno-lint", "-o", "d.json")
        return json.loads(self.text("d.json"))

    def live_bits(self, *words):
        text = self.taro("info", "d.json", "--form=word", *words).stdout
        return int(re.search(r"live state +(\d+) bits", text)[1])

    def test_a_process_that_only_makes_a_clock_leaves_nothing_to_run(self):
        for clock in (
            "logic clk = 0; always #5 clk <= !clk;",
            "logic clk = 0; always begin clk <= 0; #5; clk <= 1; #5; end",
            "logic clk; initial clk = 0; always @(clk) clk <= #5 ~clk;",
            "wire clk; assign #5 clk = ~clk;",
            'logic clk; initial begin $display("go"); clk = 0; end always #5 clk = clk + 1;',
            "logic clk = 0; int p; real h; initial begin p = 10; h = p / 2.0; end"
            " initial #0 while (1) #h clk = clk === 0;",
            "logic [1:0] c = 0; wire clk = c[0]; always #5 c[0] = c[0] ^ 1;",
        ):
            with self.subTest(clock):
                stored = self.imported(COUNTER.format(clock))
                self.assertEqual([(i["high"], i["low"]) for i in stored["inputs"]], [(5000, 5000)])
                self.assertNotIn("wake", stored)
                self.assertEqual(len(stored["updates"]), 2)
                lane = self.lanes("d.json", "--cycles=20", "--backend=interp")[0]
                self.assertEqual(lane["outputs"], {"n": "14"})

    def test_every_spelling_of_the_case_is_a_clock(self):
        source = (ROOT / "tests/cases/events/clock_spellings.sv").read_text()
        names = {port["name"] for port in self.imported(source)["inputs"]}
        self.assertEqual(names, {f"tb.{name}" for name in [*"abcdefghk", "pair[0]", "pair[1]"]})

    def test_what_is_no_fixed_waveform_stays_a_process(self):
        for clock in (
            "logic clk = 0; initial repeat (9) #5 clk = ~clk;",
            "logic clk = 0; always #5 if (n < 3) clk = ~clk;",
            "logic clk = 0; int h = 5; always #h clk = ~clk; initial #50 h = 7;",
            'logic clk = 0; int h = 5; initial void\'($value$plusargs("h=%d", h));'
            " always #h clk = ~clk;",
            "logic clk = 0; always #5 clk = ~clk; initial #52 clk = 1;",
            "logic clk = 0; always begin #5 clk = 1; #5 clk = 0; #3 clk = 1; #5 clk = 0; end",
            "logic clk = 0; initial begin fork forever #5 clk = ~clk; join_none"
            " #50 disable fork; end",
            "logic clk = 0; always @(clk) clk <= #5 ~clk;",
        ):
            with self.subTest(clock):
                self.assertEqual(self.imported(COUNTER.format(clock))["inputs"], [])

    def test_a_delay_on_every_flop_keeps_few_more_bits(self):
        self.imported(CHAIN.format(delay=""))
        plain = self.live_bits("--reset=rst_n=0:2")
        self.imported(CHAIN.format(delay="#1"))
        self.assertLess(self.live_bits("--reset=rst_n=0:2"), plain + 20 * 32)

    def test_gated_clocks_share_the_delay_of_their_source(self):
        gates = [
            "always_latch if (!clk) open = a[i];",
            "always @(clk or a) if (!clk) open <= a[i];",
            "always @(negedge clk) open <= a[i];",
        ]
        for gate in gates:
            source = f"""`timescale 1ns / 1ps
            module tb(input clk, input [31:0] a, output [31:0] o);
              logic [31:0] q[41];
              always @(posedge clk) q[0] <= DELAY a;
              always @(negedge clk) o <= q[40];
              for (genvar k = 0; k < 40; k++) begin : stage
                localparam i = k % 8;
                logic open;
                wire gated = clk & open;
                {gate}
                always @(posedge gated) q[k + 1] <= DELAY q[k + 1] + q[k];
              end
            endmodule""".replace("output [", "output logic [")
            results = []
            for delay in ("", "#1"):
                stored = self.imported(source.replace("DELAY", delay))
                lane = self.lanes("d.json", "--cycles=200", "--backend=cpu")[0]
                results.append((lane["signature"], self.live_bits()))
            with self.subTest(gate):
                self.assertEqual(sum(s["name"].startswith("$wake") for s in stored["states"]), 1)
                self.assertEqual(results[0][0], results[1][0])
                self.assertLess(results[1][1], results[0][1] + 20 * 32)

    def test_waves_and_conditions_see_the_delay(self):
        self.imported(COUNTER.format("logic clk = 0; always #5 clk = ~clk;").replace("<=", "<= #1"))
        for backend in backends():
            lane = self.lanes("d.json", "--pass=n=3", "--cycles=9", f"--backend={backend}")[0]
            self.assertEqual((lane["status"], lane["cycles"]), ("pass", 4))
        self.taro("d.json", "--cycles=3", "--vcd=w.vcd")
        changes = read(self.text("w.vcd"))[1]["tb.n"].changes
        self.assertEqual(changes, [(0, 0), (6000, 1), (16000, 2)])

    def test_a_synchronised_reset_has_its_edge_at_time_zero(self):
        self.imported(
            """`timescale 1ns / 1ps
            module tb(input clk, input rst_n, input run, output logic [3:0] q);
              logic synced;
              wire gated = clk & run;
              always @(posedge clk or negedge rst_n)
                if (!rst_n) synced <= #1 0; else synced <= #1 1;
              always @(posedge gated or negedge synced) if (!synced) q <= #1 9; else q <= #1 q + 1;
            endmodule"""
        )
        words = ["--clock=clk", "--reset=rst_n=0:2", "--set=run=0", "--cycles=4"]
        self.assertEqual(self.lanes("d.json", *words, "--backend=interp")[0]["outputs"], {"q": "9"})

    def test_an_edge_inside_the_delay_fails_the_lane(self):
        self.imported(CHAIN.format(delay="#1"))
        words = ["d.json", "--clock=clk:0.8", "--set=rst_n=1", "--cycles=5", "--backend=interp"]
        self.assertIn("tb.sv:5", self.lanes(*words, status=1)[0]["message"])

    def test_a_delay_longer_than_a_known_period_is_a_pipeline(self):
        clock = "logic clk = 0; always #0.25 clk = ~clk;"
        self.imported(COUNTER.format(clock).replace("<= n + 1", "<= #1.1 $rtoi($realtime * 4)"))
        lane = self.lanes("d.json", "--cycles=10", "--backend=interp")[0]
        self.assertEqual(lane["outputs"], {"n": "0d"})


if __name__ == "__main__":
    unittest.main()


class EndlessLoop(Case):
    def test_time_does_not_pass_it(self):
        self.write(
            "t.sv",
            """module t (input clk); logic [3:0] n = 0, step = 1; int i;
            always @(posedge clk) begin i = 0; while (i < 4) i = i + step; end
            always @(posedge clk) begin n <= n + 1; step <= n != 5; if (n == 9) $finish; end
            endmodule""",
        )
        lane = self.lanes("t.sv", "--backend=cpu", status=1)[0]
        self.assertIn("does not settle", lane["message"])
        self.assertIn("$endless_loop", lane["message"])
