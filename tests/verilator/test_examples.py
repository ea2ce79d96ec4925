"""The examples in netlists/ are up to date, do what they say, and agree with Verilator."""

import shutil
import struct
import zlib

from support import ROOT, TARO_SIM, Case

NETLISTS = ROOT / "netlists"
LOCKSTEP = [
    *(NETLISTS / "lockstep" / name for name in ("lockstep.sv", "model.c")),
    *(NETLISTS / "riscv" / name for name in ("soc.sv", "core.sv")),
    *("--top", "lockstep", "--reset", "rst=1:2", "--set", "seed=seed"),
]


def sorted_table_crc(seed):
    """What netlists/riscv/program.c computes."""
    state, table = seed ^ 0x9E3779B9, []
    for _ in range(48):
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        table.append((state & 0x7FFF) - (state & 0x8000))
    return zlib.crc32(struct.pack("<48h", *sorted(table)))


class Examples(Case):
    def test_each_design_json_is_what_import_makes(self):
        copy = self.folder / "netlists"
        shutil.copytree(NETLISTS, copy, ignore=shutil.ignore_patterns("design.json"))
        self.command(copy / "regenerate.sh", TARO_SIM)
        made = sorted(path.relative_to(copy) for path in copy.glob("*/design.json"))
        kept = sorted(path.relative_to(NETLISTS) for path in NETLISTS.glob("*/design.json"))
        self.assertEqual(made, kept)
        self.assertTrue(made)
        for name in made:
            same = (copy / name).read_bytes() == (NETLISTS / name).read_bytes()
            self.assertTrue(same, f"netlists/{name} is stale: run netlists/regenerate.sh")

    def test_each_agrees_with_verilator(self):
        for design in NETLISTS.glob("*/design.json"):
            with self.subTest(design.parent.name):
                self.assert_agrees(design, "--lanes", 40, "--backend", "cpu")

    def test_the_riscv_program_prints_the_right_crc(self):
        design = NETLISTS / "riscv" / "design.json"
        done = self.taro(design, "--lanes", 20, "--seed", 7, "--results", "riscv.json")
        crc = sorted_table_crc(7)
        self.assertEqual(done.stdout, f"seed 0x00000007: sorted 48 numbers, CRC 0x{crc:08x}\n")
        lanes = self.read_json("riscv.json")["lanes"]
        self.assertEqual(
            [(lane["status"], int(lane["outputs"]["result"], 16)) for lane in lanes],
            [("pass", sorted_table_crc(seed)) for seed in range(7, 27)],
        )

    def test_some_seeds_find_the_fifos_planted_fault(self):
        source = [NETLISTS / "fifo" / "fifo.sv", "--top", "fifo_tb", "--reset", "rst=1:2"]
        self.taro(*source, "-GBUG=1", "--lanes", 200, "--results", "fifo.json", status=1)
        verdicts = {lane["status"] for lane in self.read_json("fifo.json")["lanes"]}
        self.assertEqual(verdicts, {"pass", "fail"})

    def test_the_filter_agrees_with_verilator_where_its_bug_shows_too(self):
        source = [*sorted(NETLISTS.glob("filter/*.sv")), "--top", "filter_tb", "--signals", "all"]
        self.assert_agrees(*source, "--seed", 24137, "--lanes", 2, "--backend", "interp")

    def test_the_core_agrees_with_its_model(self):
        done = self.taro(*LOCKSTEP, "--lanes", 64, "--seed", 192)
        crc = sorted_table_crc(192)
        self.assertEqual(done.stdout, f"seed 0x000000c0: sorted 48 numbers, CRC 0x{crc:08x}\n")
        self.assertIn("64 lanes: 64 pass, 0 fail, 0 limit", done.stderr)

    def test_the_model_finds_the_cores_planted_bug_in_one_seed(self):
        done = self.taro(*LOCKSTEP, "-GBUG=1", "--lanes", 256, status=1)
        shown = (ROOT / "docs/examples.md").read_text().split("-GBUG=1\n")[1].split("```")[0]
        self.assertIn("255 pass, 1 fail", shown)
        self.assertIn(shown, done.stderr)
