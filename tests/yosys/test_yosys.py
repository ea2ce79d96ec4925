"""Yosys netlists as designs. The references are Yosys's own evaluation and Verilog."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from cells import INPUT_BITS, Module

TARO_SIM = os.environ["TARO_SIM"]
SEED = int(os.environ.get("TARO_TEST_SEED", 1))
HERE = Path(__file__).resolve().parent


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def command(self, *words, status=0):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout[-2000:] + done.stderr)
        return done

    def write(self, name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (self.folder / name).write_text(text)

    def taro(self, options, status=0):
        return self.command(TARO_SIM, "--backend", "interp", *options.split(), status=status)

    def lanes(self, options):
        self.taro(f"{options} --results results.json")
        return json.loads((self.folder / "results.json").read_text())["lanes"]

    def assert_same_runs(self, first, second, options):
        want, got = (self.lanes(f"{design} {options}") for design in (first, second))
        for theirs, ours in zip(want, got, strict=True):
            self.assertEqual(ours["outputs"], theirs["outputs"])
            self.assertEqual(ours["signature"], theirs["signature"])


@unittest.skipUnless(shutil.which("yosys"), "Yosys is not installed")
class AgainstYosys(Case):
    def yosys(self, script):
        return self.command("yosys", "-p", script).stdout

    def assert_evaluates_alike(self, module, dice, preparation=""):
        """A bit that Yosys finds unknown may be anything."""
        self.write("cells.json", module.json())
        vectors = [0, (1 << INPUT_BITS) - 1] + [dice.getrandbits(INPUT_BITS) for _ in range(6)]
        for vector in vectors:
            value = f"{INPUT_BITS}'h{vector:x}"
            log = self.yosys(f"read_json cells.json; {preparation} eval -set in {value}")
            found = dict(re.findall(r"Eval result: \\(\w+) = (?:\d+')?([01xz]+|\d+)\.", log))
            outputs = self.lanes(f"cells.json --cycles 1 --set in={vector:#x}")[0]["outputs"]
            self.assertEqual(found.keys(), outputs.keys())
            for name, bits in found.items():
                width = len(module.ports[name]["bits"])
                if width == 32 and len(bits) < 32:
                    bits = f"{int(bits):032b}"
                pattern = re.sub("[xz]", ".", bits.rjust(width, bits[0]))
                cell = module.cells[name.rsplit("_", 1)[0]]
                self.assertRegex(f"{int(outputs[name], 16):0{width}b}", pattern, cell)

    def test_word_cells(self):
        dice = random.Random(SEED)
        module = Module(dice)
        for _ in range(12):
            module.add_operators()
            module.add_selectors()
        self.assert_evaluates_alike(module, dice)

    def test_gates(self):
        dice = random.Random(SEED)
        module = Module(dice)
        for _ in range(6):
            module.add_gates()
        self.assert_evaluates_alike(module, dice, "techmap -map +/simcells.v; opt_clean;")

    def test_every_flip_flop_and_latch(self):
        module = Module(random.Random(SEED))
        module.add_storage_gates()
        for _ in range(4):
            module.add_storage_words()
        self.write("cells.json", module.json())
        self.yosys("read_json cells.json; write_verilog cells.v")
        self.assert_same_runs(
            "cells.v --top top", "cells.json", "--clock clk --cycles 30 --lanes 8"
        )

    def test_each_flow_keeps_the_meaning_of_the_source(self):
        shutil.copy(HERE / "machine.v", self.folder)
        flat = "hierarchy -top machine; proc; flatten; tribuf -logic"
        flows = [
            "hierarchy -top machine; proc",
            "hierarchy -top machine; proc; tribuf; memory_dff; opt; memory_share",
            f"{flat}; prep -rdff; opt -full; alumacc",
            f"{flat}; synth -noabc",
            f"{flat}; synth -noabc -lut 4",
        ]
        for flow in flows:
            with self.subTest(flow):
                self.yosys(f"read_verilog machine.v; {flow}; write_json machine.json")
                options = "--reset rst=1:2 --cycles 100 --lanes 3"
                self.assert_same_runs("machine.v --top machine", "machine.json", options)
        self.command(TARO_SIM, "import", "machine.json", "-o", "design.json")
        self.assert_same_runs("machine.json", "design.json", options)


def netlist(cells, ports=None, **modules):
    """A module `top` with the inputs clk (net 2) and a (3 to 6), and the output y (7)."""
    ports = ports or {
        "clk": {"direction": "input", "bits": [2]},
        "a": {"direction": "input", "bits": [3, 4, 5, 6]},
        "y": {"direction": "output", "bits": [7]},
    }
    return {"modules": {"top": {"ports": ports, "cells": cells}, **modules}}


def cell(kind, parameters=None, **connections):
    place = {"src": "top.v:12.3-12.9"}
    return {
        "type": kind,
        "parameters": parameters or {},
        "connections": connections,
        "attributes": place,
    }


class WithoutYosys(Case):
    def assert_refused(self, content, *reasons, options=""):
        self.write("bad.json", content)
        message = self.taro(f"bad.json --cycles 1 {options}", status=2).stderr
        for reason in reasons:
            self.assertIn(reason, message)

    def test_printing_and_assertions(self):
        clocked = {"TRG_ENABLE": "1", "TRG_POLARITY": "1"}
        first = {"FORMAT": "{4:> 3d-s} {4:>02h-u} {{100%}} ", "PRIORITY": -1, **clocked}
        second = {"FORMAT": "at {0:> t}\n", "PRIORITY": -2, **clocked}
        check = {"FORMAT": "a={4:> d-u}", "FLAVOR": "assert", "PRIORITY": -3, **clocked}
        a = [3, 4, 5, 6]
        cells = {
            "check": cell("$check", check, A=[3], EN=["1"], TRG=[2], ARGS=a),
            "second": cell("$print", second, EN=["1"], TRG=[2], ARGS=[]),
            "first": cell("$print", first, EN=["1"], TRG=[2], ARGS=a + a),
            "start": cell("$print", {"FORMAT": "go\n", "TRG_ENABLE": "1"}, EN=["1"], TRG=[]),
        }
        self.write("talk.json", netlist(cells))
        printed = self.taro("talk.json --cycles 2 --set a=15").stdout
        self.assertEqual(printed, "go\n -1 0f {100%} at 5\n -1 0f {100%} at 15\n")
        failed = self.taro("talk.json --cycles 2 --set a=6", status=1)
        self.assertIn("top.v:12: assertion failed: a=6", failed.stderr)

    def test_formats_that_verilog_lacks(self):
        text = "a\u00e9\u20ac\U0001f600"
        points = [bit for character in text for bit in f"{ord(character):021b}"[::-1]]
        parameters = {
            "FORMAT": "{21:U}" * 4 + "|{4:> 3h-u}|{4:=06b#u}|{4:< 4h#u}|",
            "TRG_ENABLE": 1,
        }
        arguments = points + [3, 4, 5, 6] * 3
        self.write(
            "talk.json", netlist({"u": cell("$print", parameters, EN=["1"], ARGS=arguments)})
        )
        printed = self.taro("talk.json --cycles 1 --set a=5").stdout
        self.assertEqual(printed, f"{text}|  5|0b0101|0x5 |")
        grouped = cell("$print", {"FORMAT": "{4:> d_u}"}, EN=["1"], ARGS=[3, 4, 5, 6])
        self.assert_refused(netlist({"u": grouped}), "the format {4:> d_u} is not supported")

    def test_a_true_loop_settles_or_is_named(self):
        self.write("ring.json", netlist({"ring": cell("$_NAND_", A=[3], B=[7], Y=[7])}))
        self.assertEqual(self.lanes("ring.json --cycles 2 --set a=0")[0]["outputs"], {"y": "1"})
        self.assertIn("top.ring", self.taro("ring.json --cycles 2 --set a=1", status=1).stderr)

    def test_all_unsupported_cells_are_listed(self):
        cells = {"u": cell("SB_LUT4"), "v": cell("$fsm"), "w": cell("$anyseq", Y=[7])}
        self.assert_refused(
            netlist(cells, SB_LUT4={"attributes": {"blackbox": 1}}),
            "top.v:12: top.u: the module SB_LUT4 is missing, or a black box",
            "top.v: the cell type $fsm is not supported: run fsm_map",
            "$anyseq",
        )

    def test_faults_are_named(self):
        inverter = cell("$_NOT_", A=[3], Y=[7])
        self.assert_refused(netlist({"u": inverter, "v": inverter}), "and so does top.u")
        self.assert_refused(netlist({"u": cell("$_NOT_", A=[4], Y=[3])}), "input a is also driven")
        self.assert_refused(netlist({"u": cell("$and", A=[3], Y=[7])}), "has no port B")
        self.assert_refused(netlist({"u": cell("$_NOT_", A=[None], Y=[7])}), "neither a net")
        self.assert_refused(netlist({"u": cell("$memrd", DATA=[7])}), "declares no memory")
        self.assert_refused(netlist({"u": cell("top")}), "contains itself", options="--top top")
        self.assert_refused(netlist({"u": cell("sub", {"N": 1})}, sub={}), "run hierarchy")
        self.assert_refused(netlist({}, other={}), "--top: top, other")
        self.assert_refused(netlist({}), "there is no module tip", options="--top tip")


if __name__ == "__main__":
    print(f"TARO_TEST_SEED={SEED}", file=sys.stderr)
    unittest.main()
