"""Programs and lists of tests for designs/machine.sv."""

import functools
import json
import struct

from support import ROOT, Case, design

DESIGNS = ROOT / "tests/regress/designs"
STORES = ROOT / "netlists/stores/design.json"
ADD, PRINT, FLAG, FINISH, FATAL, LINGER, BYTE, WAIT, NOISE, ERROR = (n << 24 for n in range(1, 11))
imported = functools.partial(design, folder=DESIGNS)


def machine():
    return imported("machine", "--reset=rst=1:1", "--set=mode=0", "--cover=line,toggle")


def say(text):
    return [PRINT | byte for byte in text]


def binary(words):
    return struct.pack(f"<{len(words)}I", *words)


def elf(bits, *segments, order="<"):
    """Each segment is an address, its bytes, and how many zeros follow them."""
    word = "I" if bits == 32 else "Q"
    head, entry = (52, 32) if bits == 32 else (64, 56)
    file = b"\x7fELF" + bytes([bits // 32, 1 + (order == ">"), 1]) + bytes(9)
    fields = [2, 243, 1, 0, head, 0, 0, head, entry, len(segments), 0, 0, 0]
    file += struct.pack(f"{order}HHI3{word}I6H", *fields)
    offset = head + entry * len(segments)
    for address, data, zeros in segments:
        place = [offset, address, address, len(data), len(data) + zeros]
        fields = [1, *place, 7, 4] if bits == 32 else [1, 7, *place, 4]
        file += struct.pack(order + ("8I" if bits == 32 else "II6Q"), *fields)
        offset += len(data)
    return file + b"".join(data for _, data, _ in segments)


class MachineCase(Case):
    def listed(self, *tests):
        """The words that run these tests. A test's "program" is a list of words for the ROM."""
        for number, test in enumerate(tests):
            if "program" in test:
                name = self.write(f"programs/{number}.bin", binary(test.pop("program")))
                test["load"] = [{"memory": "rom", "file": name}]
        self.write("tests.json", json.dumps({"format": 1, "tests": tests}))
        return [machine(), "--tests=tests.json"]

    def mixed(self, seeds):
        """Tests of unequal length that end in every way, and print."""
        noisy = [NOISE, LINGER | 15]
        return self.listed(
            {"name": "finish", "seeds": seeds, "program": [*noisy, *say(b"hi\n"), FINISH]},
            {"name": "fatal", "seeds": seeds, "program": [*noisy, *say(b"a"), FATAL | 3, FINISH]},
            {"name": "limit", "seeds": [9, 2, 5], "cycles": 20, "program": noisy},
            {
                "name": "flag",
                "seeds": seeds,
                "set": {"mode": "seed"},
                "pass": {"signal": "flag", "equals": 1},
                "program": [*noisy, ADD, FLAG | 1],
            },
            {
                "name": "text",
                "seeds": seeds,
                "pass_text": "^ok$",
                "program": [*noisy, *say(b"ok\n"), NOISE, BYTE, *say(b"late\n"), FATAL],
            },
        )

    def logs(self, folder):
        return {path.name: path.read_bytes() for path in (self.folder / folder).glob("*.log")}
