"""The layers of docs/architecture.md: includes and calls point one way, and folders stay small."""

import graphlib
import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TARO_BUILD", ROOT / "build"))
MODULES = re.search(r"foreach\(folder ([^)]*)", (ROOT / "CMakeLists.txt").read_text())[1].split()
MOST_FILES = 36

# What a folder's own files may not include, though the order of the modules would allow it.
FORBIDDEN = {
    "sim/netlist": r"sim/netlist/file/",
    "sim/engine": r"sim/(options|host|stimulus|replay|regress|run|batch)/|waves/|taro/testbench\.h",
}


def rank(path):
    """The place in MODULES of the innermost one that holds the file, or None."""
    inner_first = map(str, Path(path).parents)
    return next((MODULES.index(folder) for folder in inner_first if folder in MODULES), None)


def includes():
    """Each source of the project with each file that it includes, as paths from the root."""
    for top in {Path(module).parts[0] for module in MODULES}:
        for source in (ROOT / top).rglob("*"):
            if source.suffix in (".c", ".h", ".cpp", ".cu", ".cuh", ".inc"):
                for name in re.findall(r'(?m)^ *# *include ["<](.*?)[">]', source.read_text()):
                    beside = (source.parent / name).resolve()
                    name = beside.relative_to(ROOT) if beside.is_file() else name
                    yield source.relative_to(ROOT), str(name)


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        wrong, pairs = set(), list(includes())
        for source, name in pairs:
            forbidden = FORBIDDEN.get(str(source.parent))
            if rank(source) is None:
                wrong.add(f"{source.parent} is not in the list of the top CMakeLists.txt")
            elif (rank(name) or 0) > rank(source) or (forbidden and re.match(forbidden, name)):
                wrong.add(f"{source} includes {name}")
        self.assertTrue(any(rank(name) for _, name in pairs))
        self.assertFalse(wrong, "\n" + "\n".join(sorted(wrong)))

    def test_folders_are_small(self):
        sizes = {folder: len(list(folder.glob("*.[ch]"))) for folder in ROOT.glob("sim/**/")}
        self.assertEqual({folder: size for folder, size in sizes.items() if size > MOST_FILES}, {})

    def test_no_cycle_of_calls_joins_the_files_of_a_run(self):
        defined, used = {}, {}
        for module in "bind", "engine", "stimulus", "replay", "run":
            words = ["nm", "-AP", BUILD / f"sim/{module}/libtaro_{module}.a"]
            listing = subprocess.check_output(words, text=True)
            for file, symbol, kind in re.findall(r"\[(\S+)\.o\]: (\S+) ([TU])", listing):
                if kind == "T":
                    defined[symbol] = f"{module}/{file}"
                else:
                    used.setdefault(f"{module}/{file}", set()).add(symbol)
        calls = {file: {defined[s] for s in used[file] if s in defined} for file in used}
        self.assertTrue(any(calls.values()))
        try:
            graphlib.TopologicalSorter(calls).prepare()
        except graphlib.CycleError as error:
            self.fail("each calls the next: " + " -> ".join(reversed(error.args[1])))
