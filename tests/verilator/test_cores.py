"""The cores of bench/cores run their programs, and agree with Verilator in every cycle."""

import sys
import unittest

from support import ROOT, SKIPPED, TARO_SIM, Case

CORES = ("ibex", "cv32e40p")
DESIGNS = ("testbench_ez", *CORES, "cv32e40p_latches")
WORD = 0xFFFFFFFF


def sort_outputs(seed, rounds):
    """Every value that bench/socs/sort.c writes to its port in that many rounds."""
    state, total = (seed * 2654435761 | 1) & WORD, 0
    for _ in range(rounds):
        numbers = []
        for _ in range(8 + (state >> 7 & 15)):
            state ^= state << 13 & WORD
            state ^= state >> 17
            state ^= state << 5 & WORD
            numbers.append(state)
        numbers.sort()
        memory = b"".join(number.to_bytes(4, "little") for number in numbers)
        for number, byte in zip(numbers, memory, strict=False):
            total = total * 31 + number & WORD
            total ^= byte if total & 4 else 0
            yield total


class Cores(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        prepare = ROOT / "bench/cores/prepare.sh"
        cls.command(prepare, cls.folder, *DESIGNS, env={"TARO_SIM": TARO_SIM})

    def lanes_of(self, design):
        return self.report(f"{design}.json", "--lanes", 17)["lanes"]

    def test_cores_agree_with_verilator(self):
        for core in CORES:
            with self.subTest(core):
                signals = ["--signals", "all"] * (core == "ibex")
                report = self.assert_agrees(f"{core}.json", "--lanes", 17, *signals)
                self.assertNotIn("not compared", report)

    def test_cores_compute_what_the_program_says(self):
        for core in CORES:
            for lane in self.lanes_of(core):
                with self.subTest(core, seed=lane["seed"]):
                    written = list(sort_outputs(lane["seed"], 20))
                    self.assertIn(int(lane["outputs"]["out"], 16), written[30:])

    def test_register_file_of_latches_changes_nothing(self):
        self.assertEqual(self.lanes_of("cv32e40p_latches"), self.lanes_of("cv32e40p"))

    def test_picorv32_under_its_own_testbench(self):
        self.assert_agrees("testbench_ez.json")
        self.assertIn("write  0x000003fc: 0x0000002c", self.taro("testbench_ez.json").stdout)


if __name__ == "__main__":
    if not all((ROOT / ".deps" / core).exists() for core in ("picorv32", *CORES)):
        print("skipped: fetch the cores, as scripts/test.sh does")
        sys.exit(SKIPPED)
    unittest.main()
