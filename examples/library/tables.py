"""Has the RISC-V example sort NumPy's tables in the place of its own, one in each lane.

Usage: tables.py LIBTARO DESIGN [BACKEND]
For example: tables.py libtaro.so.0 netlists/riscv/design.json
"""

import ctypes as c
import os
import sys
import zlib
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES, RAM_WORDS, TABLE_WORDS = 1000, 256, 24
GET_AND_SET = 1


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 8192))


class Sources(c.Structure):
    _fields_ = (
        ("arguments", c.POINTER(c.c_char_p)),
        ("count", c.c_size_t),
        ("top", c.c_char_p),
        ("cover", c.c_char_p),
        ("any_version", c.c_bool),
        ("notes", c.c_void_p),
        ("rooms", c.POINTER(c.c_char_p)),
    )


class BatchRequest(c.Structure):
    _fields_ = (("lanes", c.c_uint64), ("seeds", c.c_void_p), ("keep_text", c.c_bool))


HANDLE, NAME, U64 = c.c_void_p, c.c_char_p, c.c_uint64
LIMBS = (np.ctypeslib.ndpointer(np.uint32, flags="C_CONTIGUOUS"), c.c_size_t)

# What each function returns, and what it takes before the error.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "design_open": (HANDLE, c.POINTER(Sources)),
    "options_create": (HANDLE, HANDLE),
    "options_set": (c.c_bool, HANDLE, NAME, NAME),
    "sim_create": (HANDLE, HANDLE, HANDLE),
    "sim_expose": (c.c_bool, HANDLE, NAME, c.c_int, c.c_void_p),
    "batch_create": (HANDLE, HANDLE, c.POINTER(BatchRequest)),
    "batch_run": (c.c_bool, HANDLE, U64),
    "batch_get": (c.c_bool, HANDLE, NAME, *LIMBS),
    "batch_read": (c.c_bool, HANDLE, NAME, U64, U64, *LIMBS),
    "batch_write": (c.c_bool, HANDLE, NAME, U64, U64, *LIMBS),
    "batch_fork": (c.c_bool, HANDLE, HANDLE, U64, c.c_void_p, c.c_size_t),
    "batch_snapshot": (HANDLE, HANDLE),
    "batch_restore": (c.c_bool, HANDLE, HANDLE),
}


class Taro(ExitStack):
    """The library. Its errors become exceptions, and its objects are destroyed in reverse order."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.library = c.CDLL(path)

    def call(self, name: str, *arguments: object) -> Any:
        function = self.library[f"taro_{name}"]
        function.restype, *taken = FUNCTIONS[name]
        function.argtypes = [*taken, c.POINTER(Error)]
        error = Error()
        result = function(*arguments, error)
        if not result:
            raise RuntimeError(os.fsdecode(error.message))
        if function.restype is HANDLE:
            kind = "snapshot" if name == "batch_snapshot" else name.split("_")[0]
            self.callback(self.library[f"taro_{kind}_destroy"], HANDLE(result))
        return result


def own_table(seed: int) -> NDArray[np.uint32]:
    """What netlists/riscv/program.c draws."""
    state, table = seed ^ 0x9E3779B9, []
    for _ in range(2 * TABLE_WORDS):
        state ^= state << 13 & 0xFFFFFFFF
        state ^= state >> 17
        state ^= state << 5 & 0xFFFFFFFF
        table.append(state & 0xFFFF)
    return np.array(table, np.uint16).view(np.uint32)


def run_until_drawn(taro: Taro, boot: int) -> int:
    """Steps one lane until its table is in RAM and not yet sorted. Returns the table's address."""
    ram, wanted = np.zeros(RAM_WORDS, np.uint32), own_table(1).tobytes()
    for _ in range(10_000):
        taro.call("batch_run", boot, 1)
        taro.call("batch_read", boot, b"ram", 0, RAM_WORDS, ram, ram.size)
        if wanted in ram.tobytes():
            return ram.tobytes().index(wanted) // 4
    raise RuntimeError("the program drew no table")


def main(library: str, path: str, backend: str = "auto") -> None:
    with Taro(library) as taro:
        design = taro.call("design_open", Sources((NAME * 1)(os.fsencode(path)), 1))
        options = taro.call("options_create", design)
        taro.call("options_set", options, b"backend", backend.encode())
        sim = taro.call("sim_create", design, options)
        taro.call("sim_expose", sim, b"ram", GET_AND_SET, None)

        batch = taro.call("batch_create", sim, BatchRequest(LANES))
        boot = taro.call("batch_create", sim, BatchRequest(1))
        address = run_until_drawn(taro, boot)
        taro.call("batch_fork", batch, boot, 0, None, 0)
        booted = taro.call("batch_snapshot", batch)

        random = np.random.default_rng(1)
        for bound in (4, 32768):
            tables = random.integers(-bound, bound, (LANES, 2 * TABLE_WORDS), np.int16)
            words, results = tables.view(np.uint32), np.zeros(LANES, np.uint32)
            taro.call("batch_restore", batch, booted)
            taro.call("batch_write", batch, b"ram", address, TABLE_WORDS, words, words.size)
            taro.call("batch_run", batch, 100_000)
            taro.call("batch_get", batch, b"result", results, results.size)
            right = np.sum(results == [zlib.crc32(row.tobytes()) for row in np.sort(tables)])
            print(f"numbers below {bound}: {right} of {LANES} lanes agree with NumPy and zlib")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
