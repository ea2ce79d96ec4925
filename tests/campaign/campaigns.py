"""What the tests of campaigns share."""

import shutil
from pathlib import Path

import support

DESIGNS = Path(__file__).resolve().parent / "designs"
REDUNDANT = support.ROOT / "netlists/redundant/design.json"
TALLY = ["tally.sv", "--top=tally", "--reset=rst=1:1"]
TIMED = ["tally_tb.sv", "tally.sv", "--top=tally_tb"]
SCRATCH = ["scratch.sv", "--top=scratch"]
CHECKED = ["checked.sv", "--top=checked"]


def engines():
    """Options that must change no finding."""
    ways = [["--no-shortcuts"], ["--batch=5", "--window=3"]]
    for backend in support.backends():
        forms = [[]] if backend == "interp" else [["--form=word"], ["--form=sliced"]]
        ways += [[f"--backend={backend}", "--window=2", *form] for form in forms]
    return ways


class Case(support.Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(DESIGNS, self.folder, dirs_exist_ok=True)

    def in_shards(self, count, *words):
        names = [f"shard{i}.json" for i in range(count)]
        for i, name in enumerate(names):
            self.taro(*words, f"--shard={i}/{count}", f"--results={name}")
        return self.report("merge", *names)
