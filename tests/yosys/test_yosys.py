"""Yosys netlists as designs. The references are Yosys's own evaluation and Verilog."""

import json
import os
import random
import re
import shutil
import sys
import unittest
from pathlib import Path

import support
from cells import INPUT_BITS, Module

SEED = int(os.environ.get("TARO_TEST_SEED", 1))
HERE = Path(__file__).resolve().parent


class Case(support.Case):
    def write(self, name, content):
        super().write(name, content if isinstance(content, str) else json.dumps(content))

    def taro(self, options, status=0):
        return super().taro("--backend=interp", *options.split(), status=status, encoding="utf-8")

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
        return self.tool("yosys", "-p", script)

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
        self.tool(support.SIM, "import", "machine.json", "-o", "design.json")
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
        for bad in "{4:^ 5du}", "{4:> 5d}", "{4:> 5qu}", "{4:>\u00e95du}", "{4:> 9999999du}":
            printer = cell("$print", {"FORMAT": bad}, EN=["1"], ARGS=[3, 4, 5, 6])
            self.assert_refused(netlist({"u": printer}), f"the format {bad} is not supported")

    def printed(self, text, bits):
        parameters = {"FORMAT": text, "TRG_ENABLE": 1}
        self.write("talk.json", netlist({"u": cell("$print", parameters, EN=["1"], ARGS=bits)}))
        return self.taro("talk.json --cycles 1").stdout

    def test_every_format_of_a_number(self):
        """Yosys's formats are Python's, which Amaranth passes on, but for the prefix 0d."""
        dice = random.Random(SEED)
        text, bits, want = "", [], ""
        for _ in range(2000):
            side, fill, letter, sign = map(dice.choice, ["<>=", " 00*%{}'7", "bodhH", "-+ "])
            width, groups = dice.choice(["", "1", "5", "8", "13"]), dice.choice(["", "_"])
            base = dice.choice(["", "#"]) if letter != "d" else ""
            size, signed = dice.choice([1, 4, 13, 70]), dice.random() < 0.5
            value = dice.getrandbits(size)
            bits += f"{value:0{size}b}"[::-1]
            value -= (signed and value >> size - 1) << size
            text += f"{{{size}:{side}{fill}{width}{letter}{sign}{base}{groups}{'us'[signed]}}}\n"
            letter = {"h": "x", "H": "X"}.get(letter, letter)
            want += format(value, f"{fill}{side}{sign}{base}{width}{groups}{letter}") + "\n"
        self.assertEqual(self.printed(text, bits).split("\n"), want.split("\n"))

    def test_formats_of_text_and_time(self):
        ab = list(f"{0x6162:024b}"[::-1])
        text = "{24:>*5c}|{24:<05c}|{0:=04t}|{0:<.3r}|{4:> 5d#s}|\uffffFFC3\uffffFFA9"
        self.assertEqual(
            self.printed(text, ab + ab + list("0011")), "***ab|ab000|0000|0..| -0d4|\u00e9"
        )

    def outputs_for(self, cells, values, **modules):
        """y for each value of a."""
        self.write("n.json", netlist(cells, **modules))
        runs = (self.lanes(f"n.json --top top --cycles 1 --set a={a}") for a in values)
        return "".join(lanes[0]["outputs"]["y"] for lanes in runs)

    def test_x_and_z_are_not_zero_to_an_exact_comparison(self):
        signed = {"A_SIGNED": 1, "B_SIGNED": 1}
        for kind, parameters, a, b, want in [
            ("$eqx", {}, [3, 4], "xx", "00"),
            ("$nex", {}, [3, 4], "0z", "11"),
            ("$eqx", {}, [3, "x"], "1x", "01"),
            ("$eqx", {}, [3, "x"], "1z", "00"),
            ("$eqx", {}, [3, "z"], "1zz", "00"),
            ("$eqx", signed, [3, "z"], "1zz", "01"),
            ("$bweqx", {}, [3], "x", "00"),
            ("$eq", {}, [3, 4], "0x", "10"),
        ]:
            with self.subTest((kind, a, b)):
                cells = {"u": cell(kind, parameters, A=a, B=list(b), Y=[7])}
                self.assertEqual(self.outputs_for(cells, [0, 1]), want)
        for y, want in ([7, 8], "10"), ([8, 7], "00"):
            cells = {"u": cell("$bweqx", A=[3, 4], B=["0", "x"], Y=y)}
            self.assertEqual(self.outputs_for(cells, [0, 1]), want)
        item = {"$procmux$8_CMP0": cell("$eq", A=[3, 4], B=["0", "x"], Y=[7])}
        self.assertEqual(self.outputs_for(item, [0, 1]), "00")
        sub = netlist({"u": cell("$eqx", A=[3, 4, 5, 6], B=["0", "0", "0", "x"], Y=[7])})
        for last, want in ("x", "10"), ("z", "00"), ("0", "00"):
            cells = {"s": cell("sub", a=[3, 4, 5, last], y=[7])}
            self.assertEqual(self.outputs_for(cells, [0, 1], sub=sub["modules"]["top"]), want)

    def test_a_bus_is_z_while_nothing_drives_it(self):
        """Bits 0 and 1 of a enable the drivers of bits 2 and 3."""
        drivers = {
            "t": cell("$tribuf", EN=[3], A=[5], Y=[8]),
            "m": cell("$mux", S=[4], A=["z"], B=[6], Y=[9]),
            "b": cell("$buf", A=[9], Y=[8]),
        }
        values = [0b1100, 0b0101, 0b1001, 0b1010, 0b0110]
        for digit, want in ("z", "10000"), ("1", "01010"), ("0", "00101"), ("x", "00000"):
            cells = {"u": cell("$eqx", A=[8], B=[digit], Y=[7]), **drivers}
            self.assertEqual(self.outputs_for(cells, values), want)
        flop = cell("$_DFF_P_", C=[2], D=[8], Q=[10])
        cells = {"u": cell("$eqx", A=[10], B=["z"], Y=[7]), "f": flop, **drivers}
        self.assert_refused(netlist(cells), "top.u: comparing z with a z that a flip-flop")

    def test_only_tristate_drivers_share_a_net(self):
        lets_go = cell("$pmux", S=[3, 4], A=["z"], B=[5, 6], Y=[7])
        self.assertEqual(self.outputs_for(dict.fromkeys("uvw", lets_go), [12, 5, 10]), "011")
        for other in [
            cell("$mux", S=[3], A=[4], B=[5], Y=[7]),
            cell("$mux", S=[3], A=["x"], B=[5], Y=[7]),
            cell("$mux", S=[3], A=["z", "0"], B=[5, 6], Y=[8, 7]),
            cell("$_MUX_", S=["z"], A=[4], B=[5], Y=[7]),
            cell("$_DFF_P_", C=[2], D=["z"], Q=[7]),
        ]:
            for cells in [other, other], [other, lets_go, lets_go], [lets_go, lets_go, other]:
                named = {f"u{i}": each for i, each in enumerate(cells)}
                self.assert_refused(netlist(named), "and so does top.")
        self.assert_refused(netlist({"u": cell("$_NOT_", A=[3], Y=["0"])}), "also tied to 0")
        shorted = {"a": {"direction": "input", "bits": [2, 2]}}
        self.assert_refused(netlist({}, shorted), "two bits of the input a drive one net")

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
