"""Files that an earlier release wrote still open, whole."""

import json
import shutil
from pathlib import Path

from sources import SourceCase

RUN = ["design.json", "--tests=tests.json", "--replays=0"]


def in_order(lanes):
    return sorted(lanes, key=lambda lane: (lane["test"], lane["seed"]))


class FirstFormats(SourceCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).parent / "released", self.folder, dirs_exist_ok=True)
        self.shards = [json.loads(self.text(f"shard{i}.json")) for i in range(2)]
        self.stored = in_order(self.shards[0]["lanes"] + self.shards[1]["lanes"])

    def test_a_design_gives_the_same_lanes_without_its_sources(self):
        for name in "tb.sv", "table.hex":
            (self.folder / name).unlink()
        for backend in "interp", "cpu":
            report = self.report(*RUN, f"--backend={backend}", status=1)
            self.assertEqual(in_order(report["lanes"]), self.stored)
            self.assertEqual(report["design_hash"], self.shards[0]["design_hash"])

    def origins(self, *words):
        self.taro("import", *words, "-o", "again.json")
        design = json.loads(self.text("again.json"))
        items = design["states"] + design["memories"]
        return {item["name"]: (item.get("origin"), item.get("awaited")) for item in items}

    def test_origins_are_inferred_as_an_import_gives_them(self):
        inferred = self.origins("origins.json")
        self.assertEqual(inferred, self.origins("origins.sv", "--top=tb"))
        for name, origin in [
            ("tb.key", None),
            ("tb.clk$before", "edge"),
            ("$point@origins.sv:18", "thread"),
            ("$size@origins.sv:4", "helper"),
            ("tb.queue", "container"),
            ("tb.counted", "container"),
            ("tb.counted$generations", "helper"),
            ("tb.sparse", None),
        ]:
            self.assertEqual(inferred[name], (origin, None))
        self.assertEqual(inferred["tb.awaited"], (None, True))
        report = self.report("origins.json", "--backend=interp")
        self.assertEqual(report["design_hash"], "0c4cbb8c9cb334b4853816937f5a4852")

    def test_first_values_make_no_edge_in_any_format(self):
        (self.folder / "t.sv").write_text(
            """module t(input clk); logic r; int edges = 0;
            always @(posedge clk) begin r <= r; $display("%0d edges", edges); $finish; end
            always @(posedge r) edges <= edges + 1; endmodule"""
        )
        self.taro("import", "t.sv", "-o", "t.json")
        design = json.loads(self.text("t.json"))
        for number in 3, 2, 1:
            (self.folder / "t.json").write_text(json.dumps(design | {"format": number}))
            done = self.taro("t.json", "--init=ones", "--backend=interp")
            self.assertEqual(done.stdout, "0 edges\n")
            for state in design["states"]:
                state.pop("origin", None)

    def test_shards_merge(self):
        report = self.report("merge", "shard0.json", "shard1.json", status=1)
        self.assertEqual(in_order(report["lanes"]), self.stored)
        self.assertIn("last lines | sum 5", self.last.stderr)

    def test_failed_lanes_run_again(self):
        lanes = self.lanes(*RUN, "--backend=interp", "--rerun-failed=shard1.json", status=1)
        self.assertEqual(lanes, [lane for lane in self.stored if lane["seed"] == 3])
