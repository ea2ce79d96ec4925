"""Yosys JSON modules of single cells with random shapes, all on slices of one input."""

import itertools

INPUT_BITS = 256
UNARY = """not pos neg reduce_and reduce_or reduce_xor reduce_xnor reduce_bool logic_not""".split()
BINARY = """and or xor xnor add sub mul div mod divfloor modfloor lt le eq ne eqx nex ge gt
    logic_and logic_or""".split()
SHIFTS = "shl shr sshl sshr shift shiftx".split()
GATES = {
    "A": "BUF NOT",
    "AB": "AND NAND OR NOR XOR XNOR ANDNOT ORNOT",
    "ABS": "MUX NMUX",
    "ABC": "AOI3 OAI3",
    "ABCD": "AOI4 OAI4",
    "ABCDST": "MUX4",
    "ABCDEFGHSTU": "MUX8",
    "ABCDEFGHIJKLMNOPSTUV": "MUX16",
}
# A gate's family, its ports, and what each letter of its name may be.
STORAGE_GATES = [
    ("DFF", "CD", "P"),
    ("DFF", "CRD", "PP0"),
    ("DFFE", "CED", "PP"),
    ("DFFE", "CRED", "PP0P"),
    ("ALDFF", ["C", "L", "AD", "D"], "PP"),
    ("ALDFFE", ["C", "L", "E", "AD", "D"], "PPP"),
    ("DFFSR", "CSRD", "PPP"),
    ("DFFSRE", "CSRED", "PPPP"),
    ("SDFF", "CRD", "PP0"),
    ("SDFFE", "CRED", "PP0P"),
    ("SDFFCE", "CRED", "PP0P"),
    ("DLATCH", "ED", "P"),
    ("DLATCH", "ERD", "PP0"),
    ("DLATCHSR", "ESRD", "PPP"),
    ("SR", "SR", "PP"),
]
STORAGE_WORDS = {
    "dff": "CLK D",
    "dffe": "CLK EN D",
    "adff": "CLK ARST D",
    "adffe": "CLK ARST EN D",
    "aldff": "CLK ALOAD AD D",
    "aldffe": "CLK ALOAD AD EN D",
    "dffsr": "CLK SET CLR D",
    "dffsre": "CLK SET CLR EN D",
    "sdff": "CLK SRST D",
    "sdffe": "CLK SRST EN D",
    "sdffce": "CLK SRST EN D",
    "dlatch": "EN D",
    "adlatch": "EN ARST D",
    "dlatchsr": "EN SET CLR D",
    "sr": "SET CLR",
}


class Module:
    """Net 2 is the input `clk`, and the nets after it are the input `in`."""

    def __init__(self, dice):
        self.dice = dice
        self.inputs = list(range(3, 3 + INPUT_BITS))
        self.nets = itertools.count(3 + INPUT_BITS)
        self.cells = {}
        self.ports = {
            "clk": {"direction": "input", "bits": [2]},
            "in": {"direction": "input", "bits": self.inputs},
        }

    def width(self):
        return self.dice.choice([1, 2, 3, 4, 5, 8, 31, 33, 40])

    def bits(self, width):
        return f"{self.dice.getrandbits(width):0{width}b}"

    def add(self, kind, inputs, outputs, **parameters):
        """Inputs and outputs map a port to its width."""
        name = f"{kind.strip('$_')}_{len(self.cells)}"
        connections = {}
        for port, width in inputs.items():
            start = self.dice.randint(0, INPUT_BITS - width)
            connections[port] = self.inputs[start : start + width]
        for port, width in outputs.items():
            connections[port] = [next(self.nets) for _ in range(width)]
            self.ports[f"{name}_{port}"] = {"direction": "output", "bits": connections[port]}
        self.cells[name] = {"type": kind, "parameters": parameters, "connections": connections}
        return connections

    def add_operator(self, kind, signs, widths, extra=None, outputs="Y"):
        width = self.width()
        parameters = {f"{port}_WIDTH": bits for port, bits in {**widths, "Y": width}.items()}
        parameters |= {f"{port}_SIGNED": sign for port, sign in zip(widths, signs, strict=True)}
        self.add(kind, widths | (extra or {}), dict.fromkeys(outputs.split(), width), **parameters)

    def add_operators(self):
        sign = self.dice.getrandbits(1)
        for kind in UNARY:
            self.add_operator(f"${kind}", [sign], {"A": self.width()})
        for kind in BINARY:
            self.add_operator(f"${kind}", [sign, sign], {"A": self.width(), "B": self.width()})
        for kind in SHIFTS:
            signs = [sign * (kind != "shiftx"), self.dice.getrandbits(1) * (kind in SHIFTS[4:])]
            self.add_operator(f"${kind}", signs, {"A": self.width(), "B": self.dice.randint(1, 6)})
        self.add_operator("$pow", [sign, sign], {"A": self.width(), "B": self.dice.randint(1, 6)})
        widths = {"A": self.width(), "B": self.width()}
        self.add_operator("$alu", [sign, sign], widths, {"CI": 1, "BI": 1}, "X Y CO")

    def add_selectors(self):
        w, s = self.dice.randint(1, 9), self.dice.randint(1, 3)
        self.add("$mux", {"A": w, "B": w, "S": 1}, {"Y": w}, WIDTH=w)
        self.add("$pmux", {"A": w, "B": w * s, "S": s}, {"Y": w}, WIDTH=w, S_WIDTH=s)
        self.add("$bmux", {"A": w << s, "S": s}, {"Y": w}, WIDTH=w, S_WIDTH=s)
        self.add("$demux", {"A": w, "S": s}, {"Y": w << s}, WIDTH=w, S_WIDTH=s)
        self.add("$lut", {"A": s + 3}, {"Y": 1}, WIDTH=s + 3, LUT=self.bits(8 << s))
        table = "".join(self.dice.choice(["00", "01", "10"]) for _ in range(4 * s))
        self.add("$sop", {"A": 4}, {"Y": 1}, WIDTH=4, DEPTH=s, TABLE=table)
        self.add("$fa", dict.fromkeys("ABC", w), dict.fromkeys("XY", w), WIDTH=w)
        self.add("$lcu", {"P": w, "G": w, "CI": 1}, {"CO": w}, WIDTH=w)
        self.add("$slice", {"A": w + s}, {"Y": w}, OFFSET=s - 1, A_WIDTH=w + s, Y_WIDTH=w)
        self.add("$concat", {"A": w, "B": s}, {"Y": w + s}, A_WIDTH=w, B_WIDTH=s)

    def add_gates(self):
        for ports, kinds in GATES.items():
            for kind in kinds.split():
                self.add(f"$_{kind}_", dict.fromkeys(ports, 1), {"Y": 1})

    def add_storage_gates(self):
        for family, ports, letters in STORAGE_GATES:
            for ending in itertools.product(*("NP" if x == "P" else "01" for x in letters)):
                pins = self.add(f"$_{family}_{''.join(ending)}_", {}, {"Q": 1})
                pins |= self.controls(dict.fromkeys(ports, 1))

    def add_storage_words(self):
        for kind, ports in STORAGE_WORDS.items():
            width = self.dice.randint(1, 5)
            widths = {p: width if p in ("D", "AD", "SET", "CLR") else 1 for p in ports.split()}
            parameters = {f"{p}_POLARITY": self.bits(1) for p in widths if p not in ("D", "AD")}
            parameters |= {f"{p}_VALUE": self.bits(width) for p in widths if p.endswith("RST")}
            pins = self.add(f"${kind}", {}, {"Q": width}, WIDTH=width, **parameters)
            pins |= self.controls(widths)

    def controls(self, widths):
        """Each port on inputs of its own, but for the clock."""
        free = iter(self.dice.sample(self.inputs, sum(widths.values())))
        pins = {port: list(itertools.islice(free, width)) for port, width in widths.items()}
        return pins | {port: [2] for port in widths if port in ("C", "CLK")}

    def json(self):
        return {"modules": {"top": {"ports": self.ports, "cells": self.cells}}}
