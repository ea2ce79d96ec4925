"""How long launches are, and what `--backend auto` does about a GPU that fails."""

import re

from node import NVRTC_12, NodeCase, machine, needs_12, node
from support import design

LOOPING = """module looping (input clk, input [7:0] a, output reg [7:0] q);
  always begin
    @(posedge clk);
    repeat (1000) #1 q = q + a;
  end
endmodule
"""


@needs_12
class Launches(NodeCase):
    def launches(self, env, *words):
        """The cycles and the nanoseconds of each, and whether it continues the one before."""
        found = re.findall(r"launch of (\d+) cycles, for (\d+) ns(.*)", self.on_gpu(env, *words))
        return [(int(cycles), int(limit), bool(rest)) for cycles, limit, rest in found]

    def first(self, *words):
        return self.launches(node(), *words)[0][0]

    def test_the_first_shrinks_with_the_work_of_a_cycle(self):
        self.assertEqual(self.first(*self.chain(1), "--lanes=64"), 256)
        self.assertIn(self.first(*self.chain(300), "--lanes=16384", "--batch=16384"), range(2, 64))
        self.assertEqual(self.first(*self.chain(300), "--lanes=1e6", "--batch=1e6"), 1)

    def test_the_first_is_one_cycle_if_that_has_no_bound(self):
        (self.folder / "looping.sv").write_text(LOOPING)
        self.assertEqual(self.first("looping.sv", "--top=looping", "--cycles=1000"), 1)

    def test_a_watchdog_gives_each_a_deadline(self):
        words = design("adder"), "--cycles=50", "--window=50"
        in_turns = [(50, 10**8, False), (50, 10**8, True), (50, 10**8, True)]
        self.assertEqual(self.launches(node(), *words), [(50, 0, False)])
        for form in "word", "sliced":
            self.assertEqual(self.launches(node(MOCK_WATCHDOG=1), *words, "--form", form), in_turns)
        self.assertIn("100 ms", self.doctor(node(MOCK_WATCHDOG=1))["GPU"][1])

    def test_spread_tiles_that_do_not_all_fit_take_turns(self):
        def blocks(spread, **gpu):
            words = design("adder"), "--cycles=5", "--form=sliced", "--lanes=160", "--batch=160"
            text = self.on_gpu(
                node(**{"MOCK_PROCESSORS": 7, **gpu}), *words, f"--tile-spread={spread}"
            )
            return " ".join(re.findall(r"(\d+) blocks together", text)), re.findall(
                r"tile (\d+)", text
            )

        self.assertEqual(blocks(3), ("6 6 3", ["0", "2", "4"]))
        self.assertEqual(blocks(32)[0], "7 7 7 7 7")
        self.assertEqual(blocks(1), ("", []))
        self.assertEqual(blocks(3, MOCK_PROCESSORS=15), ("", []))
        self.assertEqual(blocks(3, MOCK_NO_COOPERATION=1), ("", []))

    def test_small_batches_run_side_by_side_despite_a_final_block(self):
        source = (
            "module tb(input clk); int n; always @(posedge clk) n++; final $display(n); endmodule"
        )
        words = self.write("tb.sv", source), "--top=tb", "--cycles=5", "--lanes=256", "--batch=64"
        self.assertIn("4 batches of 64", self.on_gpu(node(), *words, "--verbose"))

    def test_the_user_sets_the_deadline(self):
        words = design("adder"), "--cycles=50"
        self.assertEqual(self.launches(node(TARO_LAUNCH_MS=0.5), *words)[0][1], 500_000)
        self.assertEqual(self.launches(node(TARO_LAUNCH_MS=0, MOCK_WATCHDOG=1), *words)[0][1], 0)
        for text in "soon", "-1", "nan", "5ms":
            message = self.on_gpu(node(TARO_LAUNCH_MS=text), *words, status=2)
            self.assertIn(f'milliseconds, or 0 for no limit, not "{text}"', message)


@needs_12
class Auto(NodeCase):
    def run_large(self, env, status=0):
        """Its limit makes the GPU the choice, but its lanes end at once."""
        (self.folder / "brief.sv").write_text(
            "module brief (input clk); always @(posedge clk) $finish; endmodule\n"
        )
        words = "brief.sv", "--top=brief", "--lanes=4096", "--cycles=1e12", "--threads=1"
        return self.taro(*words, env=env, status=status).stderr

    def test_a_broken_gpu_is_named(self):
        ways = [
            (node(MOCK_FAILS="cuInit"), "cannot start"),
            (node(MOCK_FAILS="cuDevicePrimaryCtxRetain"), "cannot open GPU 0"),
            (node(MOCK_FAILS="cuModuleLoadData"), "load a kernel"),
            (node(TARO_NVRTC=self.folder / "gone.so"), "gone.so"),
            (node(61, TARO_NVRTC=NVRTC_12), "too old"),
        ]
        for env, cause in ways:
            self.assertRegex(self.run_large(env), f"warning: the GPU does not work.*{cause}")

    def test_a_failed_launch_ends_the_run(self):
        self.assertIn("cuLaunchKernel", self.run_large(node(MOCK_FAILS="cuLaunchKernel"), status=3))

    def test_a_missing_gpu_is_no_fault(self):
        for env in machine(CUDA_VISIBLE_DEVICES=""), node(MOCK_FAILS="cuInit", MOCK_ERROR=100):
            self.assertNotIn("does not work", self.run_large(env))
