#!/usr/bin/env python3
"""Usage: programs.py FOLDER COUNT SHORTEST LONGEST

Writes COUNT self-checking programs for pico_soc, as FOLDER/pNNNN.bin. Each draws its length in
cycles from the seed, evenly from SHORTEST to LONGEST, so that nothing outside it knows the length.
Until then it scrambles a value by a random chain of steps, undoes them, and compares. It writes 1
to `out` if all came back, and 2 if not.
"""

import random
import struct
import sys
from pathlib import Path

ZERO, IO, RAM, END, VALUE, WORK, KEY, TEMP = range(8)
OPERATIONS = {"add": (0, 0), "sub": (0, 32), "xor": (4, 0), "or": (6, 0), "mul": (0, 1)}
OPERATIONS |= {"mulhu": (3, 1)}
STEPS = 10
OVERRUN = 145  # cycles by which a program outlasts its target, on average


def op(name: str, to: int, a: int, b: int) -> list[int]:
    funct3, funct7 = OPERATIONS[name]
    return [funct7 << 25 | b << 20 | a << 15 | funct3 << 12 | to << 7 | 0x33]


def immediate(funct3: int, to: int, a: int, value: int, opcode: int = 0x13) -> list[int]:
    return [(value & 0xFFF) << 20 | a << 15 | funct3 << 12 | to << 7 | opcode]


def constant(to: int, value: int) -> list[int]:
    return [(value + 0x800) & 0xFFFFF000 | to << 7 | 0x37, *immediate(0, to, to, value)]


def load(to: int, base: int, offset: int) -> list[int]:
    return immediate(2, to, base, offset, 0x03)


def store(source: int, base: int, offset: int) -> list[int]:
    return [offset >> 5 << 25 | source << 20 | base << 15 | 2 << 12 | (offset & 31) << 7 | 0x23]


def branch(funct3: int, a: int, b: int, words: int) -> list[int]:
    by = 4 * words
    high = (by >> 12 & 1) << 31 | (by >> 5 & 63) << 25
    low = (by >> 1 & 15) << 8 | (by >> 11 & 1) << 7
    return [high | b << 20 | a << 15 | funct3 << 12 | low | 0x63]


def rotate(by: int) -> list[int]:
    shifts = immediate(1, TEMP, WORK, by) + immediate(5, WORK, WORK, 32 - by)
    return shifts + op("or", WORK, WORK, TEMP)


def multiply(by: int) -> list[int]:
    return constant(TEMP, by) + op("mul", WORK, WORK, TEMP)


def step(dice: random.Random) -> tuple[list[int], list[int]]:
    """Code that changes WORK, and code that changes it back."""
    by, odd, place = dice.randrange(1, 32), dice.getrandbits(32) | 1, 4 * dice.randrange(256)
    through_ram = store(WORK, RAM, place) + load(WORK, RAM, place)
    if_negative = branch(5, VALUE, ZERO, 2)
    return dice.choice(
        [
            (op("add", WORK, WORK, KEY), op("sub", WORK, WORK, KEY)),
            (if_negative + op("xor", WORK, WORK, KEY), if_negative + op("xor", WORK, WORK, KEY)),
            (rotate(by), rotate(32 - by)),
            (multiply(odd), multiply(pow(odd, -1, 2**32))),
            (through_ram, through_ram),
        ]
    )


def stir(dice: random.Random) -> list[int]:
    shifted = immediate(5, TEMP, VALUE, 15) + op("xor", VALUE, VALUE, TEMP)
    return shifted + constant(TEMP, dice.getrandbits(32) | 1) + op("mul", VALUE, VALUE, TEMP)


def report(verdict: int) -> list[int]:
    return immediate(0, TEMP, ZERO, verdict) + store(TEMP, IO, 4) + branch(0, ZERO, ZERO, 0)


def program(dice: random.Random, shortest: int, longest: int) -> bytes:
    code = constant(IO, 0x80000000) + constant(RAM, 0x10000) + constant(KEY, dice.getrandbits(32))
    code += load(VALUE, IO, 0) + op("add", VALUE, VALUE, KEY) + stir(dice) + stir(dice)
    code += constant(END, longest - shortest) + op("mulhu", END, END, VALUE)
    code += constant(TEMP, max(shortest - OVERRUN, 0)) + op("add", END, END, TEMP)
    steps = [step(dice) for _ in range(STEPS)]
    loop = stir(dice) + op("add", VALUE, VALUE, KEY) + op("add", WORK, VALUE, ZERO)
    loop += [word for forward, _ in steps for word in forward]
    loop += [word for _, back in reversed(steps) for word in back]
    loop += branch(1, WORK, VALUE, 3 + len(report(1)))
    loop += immediate(2, TEMP, ZERO, 0xC00, 0x73)  # rdcycle
    code += loop + branch(6, TEMP, END, -len(loop)) + report(1) + report(2)
    return struct.pack(f"<{len(code)}I", *code)


def write_programs(folder: Path, count: int, shortest: int, longest: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        (folder / f"p{index:04}.bin").write_bytes(program(random.Random(index), shortest, longest))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    write_programs(Path(sys.argv[1]), *map(int, sys.argv[2:]))
