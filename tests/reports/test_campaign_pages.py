"""The pages of fault and mutation campaigns, in a browser."""

import json

from browser import PageCase
from findings import (
    HOSTILE,
    SHOWN,
    campaign,
    fault,
    few_faults,
    few_mutants,
    many_faults,
    mutant,
    shard,
    site,
)


class CampaignCase(PageCase):
    def show_document(self, document, status=0):
        self.show("merge", self.write("found.json", json.dumps(document)), status=status)

    def assert_commands_were_printed(self):
        commands = self.page.texts(".command code")
        self.assertGreaterEqual(len(commands), 2)
        for command in commands:
            self.assertIn(f"  {command}\n", self.last.stderr)


class Faults(CampaignCase):
    def test_overview(self):
        self.show_document(few_faults(population=99))
        expected = {
            "Faults": "10",
            "Diagnostic coverage": "50.00%",
            "Vulnerability": "30.00%",
            "Time to detect": "2 cycles",
        }
        self.assertEqual(self.figures(), expected)
        self.assertIn("10.78% to 60.32%", self.page.texts(".figure span"))
        self.assertEqual(
            self.page.texts(".iso td"), ["3 (30.0%)", "3 (30.0%)", "1 (10.0%)", "3 (30.0%)"]
        )
        bars = self.page.run(f"{self.page.find('.plot div')}.map((bar) => bar.title)")
        self.assertLessEqual({"12\n1 silent", "13\n1 hung", "40\n1 detected"}, set(bars))
        self.assertNotEqual(self.page.pixels("light"), self.page.pixels("dark"))

    def test_the_map_leads_to_a_sites_faults(self):
        self.show_document(few_faults())
        self.page.click(".map button", "cpu")
        self.assertEqual(self.page.texts(".crumbs button"), ["top", "cpu"])
        self.assertCountEqual(
            self.page.texts(".map .leaf"), ["pc66.7%", "regs[3]0.0%", "carry50.0%"]
        )
        sizes = "[node.firstChild.textContent, node.offsetWidth * node.offsetHeight]"
        areas = dict(self.page.run(f"{self.page.find('.leaf')}.map((node) => {sizes})"))
        self.assertAlmostEqual(areas["pc"] / areas["regs[3]"], 3 / 2, delta=0.02)
        self.page.click(".map button", "regs[3]")
        self.assertEqual(
            [row[0] for row in self.page.rows()], ["top.cpu.regs[3][-2]", "top.cpu.regs[3][1]"]
        )
        self.page.click(".chip")
        self.assertEqual(
            [row[0] for row in self.page.rows()], [each["site"] for each in few_faults()["faults"]]
        )

    def test_sums_sort(self):
        self.show_document(few_faults())
        self.page.click("nav button", "Instances")
        self.assertEqual(
            self.page.rows()[1], ["top.cpu", "7", "2", "1", "3", "1", "42.9%", "40.0%", ""]
        )
        self.page.click("input[type=checkbox]")
        self.assertEqual(self.page.rows()[1][:2], ["top.cpu", "5"])
        self.page.click("nav button", "Sites")
        names = sorted(f"{each['instance']}.{each['name']}" for each in few_faults()["sites"])
        for expected in names, names[::-1]:
            self.page.click("th button", "site")
            self.assertEqual([row[0] for row in self.page.rows()], expected)

    def test_the_list_filters_and_replays(self):
        self.show_document(few_faults())
        self.page.click("nav button", "Faults")
        self.page.search("MEM[-4")
        self.assertEqual([row[0] for row in self.page.rows()], ["top.ram.mem[-4][3]"])
        self.page.search("")
        self.page.choose("silent")
        first = ["top.cpu.pc[3]", "flip", "12", "silent", "15", "–", "sort[*]", str(2**53 - 1)]
        second = ["top.cpu.alu.carry", "stuck1", "–", "silent", "0", "–", "boot", "1"]
        self.assertEqual(self.page.rows(), [first, second])
        self.page.click(".list tbody tr")
        self.assert_commands_were_printed()
        self.page.act(
            ".list", "node.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown'}))"
        )
        self.assertIn("--fault top.cpu.alu.carry:stuck1", self.page.texts(".command code")[0])

    def test_names_stay_text(self):
        rows = [fault(f"{HOSTILE}.{HOSTILE}", 1, "silent", 1)]
        sites = [site(HOSTILE, HOSTILE, file=HOSTILE, line=1)]
        self.show_document(campaign("faults", 1, top=HOSTILE, sites=sites, faults=rows))
        self.assertEqual(self.page.texts("h1"), [f"{HOSTILE} fault campaign"])
        self.assertEqual(self.page.texts(".leaf :first-child"), [SHOWN])
        self.page.click(".leaf")
        self.page.click(".list tbody tr")
        self.assertEqual(self.page.rows()[0][0], f"{SHOWN}.{SHOWN}")
        self.assert_commands_were_printed()

    def test_the_page_may_fetch_nothing(self):
        self.show_document(few_faults())
        self.assertFalse(self.page.run("fetch('data:,').then(() => true, () => false)"))
        self.page.run("new Promise((done) => setTimeout(done, 100))")
        self.assertIn("Content Security Policy", str(self.page.complaints))
        self.page.complaints.clear()

    def test_incomplete_and_empty(self):
        self.show_document(shard(few_faults(), 1, 2), status=2)
        self.assertEqual(self.page.texts(".alert"), ["Incomplete: of 2 shards, missing: 0"])
        self.show_document(campaign("faults", 0, faults=[]))
        self.assertEqual(self.figures()["Diagnostic coverage"], "none observed")
        for tab in "Instances", "Sites", "Faults":
            self.page.click("nav button", tab)
            self.assertEqual(self.page.rows(), [])

    def test_a_million_faults_in_50000_sites(self):
        self.show("merge", self.write("found.json", many_faults(10**6, 50000)))
        self.assertEqual(self.figures()["Faults"], "1,000,000")
        self.assertLess(self.page.run("document.querySelectorAll('*').length"), 10000)
        self.page.click(".map button", "flat")
        self.page.click(".map .leaf")
        self.assertEqual(len(self.page.texts(".crumbs button")), 3)
        self.page.click("nav button", "Faults")
        self.page.act(".list", "node.scrollTop = node.scrollHeight")
        self.assertEqual(self.page.rows()[-1][0], "top.flat.r49999[19]")
        self.page.click("th button", "cycle")
        self.assertEqual(self.page.rows()[0][2], "9,999")
        self.page.choose("silent")
        self.assertEqual(self.page.texts(".count"), ["333,334 of 1,000,000 faults"])


class Mutants(CampaignCase):
    def test_overview(self):
        self.show_document(few_mutants())
        self.assertEqual(
            self.figures(),
            {"Mutation score": "25.00%", "Mutants": "8", "Survived": "3", "Not covered": "3"},
        )
        self.assertEqual(self.page.rows()[0], ["rtl/alu.sv", "7", "3", "3", "0", "1", "14.3%", ""])
        survivors = self.page.rows("section:last-child")
        self.assertEqual([row[0] for row in survivors], ["1", "3", "6"])
        self.assertEqual(
            survivors[0][1:], ["rtl/alu.sv:2", "+ → -", "Operator", "survived", "an output or text"]
        )
        self.page.click("section:last-child tbody tr")
        self.assert_commands_were_printed()
        self.page.click(".next")
        self.assertIn(
            "no cycle ended with a changed signal", self.page.texts("details[open] summary")[0]
        )

    def test_the_source_has_its_survivors_marked(self):
        self.show_document(few_mutants())
        self.page.click("nav button", "Source")
        self.assertEqual(
            self.page.texts(".line"), few_mutants()["files"]["rtl/alu.sv"]["source"].splitlines()
        )
        self.assertEqual(self.page.texts("mark"), ["+", "begin", "x = 1;", "y = 2;", "end", "&"])
        self.page.click("input[name=Killed]")
        self.assertEqual(self.page.texts("mark.Killed"), ["<"])
        self.assertIn("tb.sv:4: wrong", self.page.texts("details.Killed")[0])
        self.page.choose("top.sv")
        self.page.click("input[name=Timeout]")
        self.assertEqual(self.page.texts("mark"), ["=="])

    def test_sources_stay_text(self):
        edit = mutant(
            1, HOSTILE, "<u>", HOSTILE * 2, "Survived", spread="none", mutatorName=HOSTILE
        )
        document = campaign(
            "mutants", 1, files={HOSTILE: {"source": f"{HOSTILE}BAD", "mutants": [edit]}}
        )
        self.show(
            "merge",
            self.write("found.json", json.dumps(document).encode().replace(b"BAD", b"\xff")),
        )
        self.page.click("section:last-child tbody tr")
        self.assertEqual(
            (self.page.texts(".line"), self.page.texts("mark")), ([f"{SHOWN}\xff"], ["<u>"])
        )
        self.assertEqual(self.page.texts("pre"), [f"- <u>\n+ {SHOWN * 2}"])

    def test_no_mutants(self):
        self.show_document(campaign("mutants", 0, files={}))
        self.assertEqual(
            (self.figures()["Mutants"], self.page.texts("nav button")), ("0", ["Overview"])
        )
