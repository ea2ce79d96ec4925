"""--html on a regression and on its merge, in a browser."""

import json
import os
import re

from browser import PageCase
from findings import HOSTILE, SHOWN
from machine import FATAL, FINISH, STORES, MachineCase, say
from support import ROOT


class Regression(PageCase, MachineCase):
    def commands(self):
        return re.findall(r"(?m)^  (?:replay   |Verilator)  (.*)", self.last.stderr)

    def test_a_run(self):
        self.show(
            *self.mixed(4), "--backend=interp", "--results=r.json", "--coverage=c.dat", status=1
        )
        report = json.loads(self.text("r.json"))
        failed = [lane for lane in report["lanes"] if "message" in lane]
        figures = self.figures()
        self.assertEqual(
            [figures[key] for key in ("Lanes", "Failed", "Tests")], ["19", str(len(failed)), "5"]
        )
        self.assertIn(["limit", "3", "0", "0", "3", "0", "100.0%", ""], self.page.rows())
        self.assertEqual(
            self.page.texts(".cause h2"), [cause["message"] for cause in report["causes"]]
        )
        self.assertEqual(self.page.texts(".command code"), self.commands())

        hit, points = re.search(r"coverage: line (\d+)/(\d+)", self.last.stderr).groups()
        self.assertIn(f"{hit} of {points} points", self.page.texts(".figure span"))
        self.page.click("nav button", "Coverage")
        self.page.choose("line")
        missed = self.page.rows("section:last-child")
        self.assertEqual(len(missed), int(points) - int(hit))
        self.assertRegex(missed[0][0], r"machine\.sv:\d+$")

        self.page.click("nav button", "Lanes")
        expected = [
            [lane["test"], str(lane["seed"]), str(lane["cycles"]), lane.get("message", "")]
            for lane in report["lanes"]
        ]
        self.assertEqual([row[:2] + row[3:] for row in self.page.rows()], expected[:16])
        self.page.click("nav button", "Overview")
        self.page.click(".cause p button")
        self.assertEqual(len(self.page.rows()), report["causes"][0]["count"])

    def test_covergroups(self):
        name = self.write(
            "<u>.sv",
            """module top;
              covergroup pairs with function sample(bit x, bit [1:0] y);
                coverpoint x;
                coverpoint y { bins low = {0}; bins high[] = {[1:2]}; ignore_bins top = {3}; }
                cross x, y;
              endgroup
              covergroup full with function sample(bit x); coverpoint x; endgroup
              pairs p = new;
              full f = new;
              initial begin
                p.sample(0, 0); p.sample(1, 0); p.sample(1, 1); f.sample(0); f.sample(1); $finish;
              end
            endmodule""",
        )
        words = [name, "--top=top", "--cover=user", "--backend=interp", "--lanes=3"]
        self.show(*words, "--coverage=c.dat")
        self.assertIn("coverage: covergroup 9/13", self.last.stderr)
        self.assertIn("9 of 13 bins", self.page.texts(".figure span"))
        self.assertEqual(self.page.texts("nav button"), ["Overview", "Covergroups", "Lanes"])
        self.page.click("nav button", "Covergroups")
        groups, items, bins = (f"section:nth-child({n}) .list" for n in (1, 2, 3))
        self.assertEqual(
            [row[:5] for row in self.page.rows(groups)],
            [["pairs", name, "11", "4", "63.6%"], ["full", name, "2", "0", "100.0%"]],
        )
        holes = ["auto_0_x_high[0]", "auto_0_x_high[1]", "auto_1_x_high[1]"]
        self.assertEqual([row[1] for row in self.page.rows(bins)], ["high[1]", *holes])
        self.page.click(f"{items} tbody tr", "pairs(cross at line 5)")
        self.assertEqual([row[1] for row in self.page.rows(bins)], holes)
        self.assertEqual([len(self.page.texts(f".cross td.{x}")) for x in ("good", "bad")], [3, 3])
        self.page.click(f"{groups} tbody tr", "full")
        self.assertEqual([row[1] for row in self.page.rows(items)], ["x"])
        self.assertEqual([row[2::2] for row in self.page.rows(bins)], [["hit", "3"]] * 2)
        self.page.click(".chip")
        self.page.choose("ignore")
        self.assertEqual([row[:2] for row in self.page.rows(bins)], [["pairs.y", "top"]])

    def test_a_merge_has_the_runs_commands(self):
        words = [*self.mixed(4), "--backend=interp"]
        self.show(*words, "--coverage=c.dat", status=1)
        commands, figures = self.commands(), self.figures()
        for i in 0, 1:
            self.taro(
                *words, f"--shard={i}/2", f"--results={i}.json", f"--coverage={i}.dat", status=1
            )
        self.show("merge", "0.json", "1.json", "--coverage=all.dat", status=1)
        self.assertEqual((self.page.texts(".command code"), self.figures()), (commands, figures))

        older = json.loads(self.text("0.json"))
        del older["replay"]
        self.show("merge", self.write("0.json", json.dumps(older)), status=2)
        self.assertEqual(self.page.texts(".alert"), ["Incomplete: of 2 shards, missing: 1"])
        self.assertTrue(self.page.texts(".cause"))
        self.assertEqual(self.page.texts(".command"), [])

    def test_names_and_lines_stay_text(self):
        test = {"name": HOSTILE, "program": [*say(b"</script><u>\xff\n"), FATAL, FINISH]}
        self.show(*self.listed(test), "--backend=interp", "--lanes=2", status=1)
        self.assertEqual(self.page.rows()[0][0], SHOWN)
        self.assertIn("</script><u>\xff", self.page.texts(".cause pre")[0])
        self.page.click(".list tbody tr")
        self.page.click(".list tbody tr")
        self.assertIn("</script><u>\xff", self.page.texts(".detail pre")[0])
        self.assertEqual(self.page.texts(".command code"), self.commands())

    def test_it_changes_no_verdict(self):
        words = [STORES, "--cycles=2", "--lanes=3", "--backend=interp"]
        self.taro(*words, "--junit=/dev/null", "--replays=0", status=1)
        self.show(*words, "--resume")
        self.assertEqual((self.figures()["Failed"], self.page.rows()[0][5]), ("0", "3"))
        self.assertEqual(os.listdir(self.folder), ["page.html"])
        self.refused([*words, "--html=absent/page.html"], "cannot write absent/page.html")

    def test_a_million_lanes(self):
        self.show(ROOT / "netlists/lfsr/design.json", "--cycles=1", "--lanes=1e6")
        self.assertEqual(self.figures()["Lanes"], "1,000,000")
        self.page.click("nav button", "Lanes")
        self.page.act(".list", "node.scrollTop = node.scrollHeight")
        self.assertEqual(self.page.rows()[-1], ["default", "1000000", "limit", "1", ""])
        self.page.search("777777")
        self.assertEqual([row[1] for row in self.page.rows()], ["777777"])
