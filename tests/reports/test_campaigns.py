"""The results files of campaigns, their sums and summaries, and the merging of their shards."""

import copy
import json
import os
import subprocess

from findings import ALU, HOSTILE, campaign, fault, few_faults, few_mutants, mutant, shard, site
from support import ROOT, SIM, Case

REPLAY = "taro-sim 'my design.sv' --tests=t.json"
LAST_SEED = r"'--test=sort\[\*]' --seed=9007199254740991 --lanes=1 --cycles=300"


class Merging(Case):
    def saved(self, *documents):
        return [self.write(f"{i}.json", json.dumps(each)) for i, each in enumerate(documents)]

    def merged(self, *documents, status=0):
        return self.report("merge", *self.saved(*documents), status=status)

    def printed(self, document, *options):
        done = self.taro("merge", *self.saved(document), *options, encoding="utf-8")
        return done.stderr.splitlines()


class Faults(Merging):
    def test_rows_and_sites_come_back_as_they_were(self):
        given = few_faults()
        for document in given, dict(sorted(given.items())):
            written = self.merged(document)
            self.assertEqual({key: written[key] for key in given}, given)
        self.assertEqual(list(written["faults"][0]), list(given["faults"][0]))

    def test_sums(self):
        sums = self.merged(few_faults())["summary"]
        expected = {
            "detected": 4,
            "hung": 1,
            "silent": 2,
            "masked": 3,
            "observed_diagnosed": 3,
            "observed_undiagnosed": 3,
            "unobserved_diagnosed": 1,
            "unobserved_undiagnosed": 3,
            "diagnostic_coverage": 0.5,
            "vulnerability": 0.3,
            "time_to_detect": {"median": 2, "p95": 40, "most": 40},
        }
        self.assertEqual({key: sums[key] for key in expected}, expected)
        self.assertNotIn("vulnerability_interval", sums)
        self.assertEqual(
            {i["instance"]: (i["faults"], i["own"]["faults"]) for i in sums["instances"]},
            {"top": (10, 0), "top.cpu": (7, 5), "top.cpu.alu": (2, 2), "top.ram": (3, 3)},
        )
        self.assertEqual([each["silent"] for each in sums["sites"]], [1, 0, 1, 0, 0])

    def test_a_sample_has_wilson_intervals(self):
        low, high = self.merged(few_faults(population=99))["summary"]["vulnerability_interval"]
        self.assertEqual((round(low, 4), round(high, 4)), (0.1078, 0.6032))
        self.assertIn("vulnerability: 30.00% (10.78% to 60.32%)", self.last.stderr)
        self.assertIn("sample: 10 of 99 faults", self.last.stderr)

    def test_nothing_observed(self):
        masked = [fault("t.r", 1, "masked")]
        sums = self.merged(campaign("faults", 1, sites=[site("t", "r")], faults=masked))["summary"]
        self.assertEqual((sums["diagnostic_coverage"], sums["time_to_detect"]), (None, None))
        self.assertIn("diagnostic coverage: none observed", self.last.stderr)
        empty = campaign("faults", 0, faults=[], references=[])
        self.assertEqual(self.printed(empty), ["0 faults: 0 detected, 0 hung, 0 silent, 0 masked"])

    def test_summary(self):
        compare = REPLAY.replace("sim", "sim compare")
        hung = "--test=boot --seed=1 --lanes=1 --cycles=200 --fault 'top.cpu.pc[7]:flip@13'"
        self.assertEqual(
            self.printed(few_faults()),
            [
                "10 faults: 4 detected, 1 hung, 2 silent, 3 masked",
                "observed: 3 diagnosed, 3 undiagnosed; not observed: 1 diagnosed, 3 undiagnosed",
                "diagnostic coverage: 50.00%",
                "vulnerability: 30.00% silent or hung",
                "time to detect, in cycles: median 2, 95th percentile 40, most 40",
                "most vulnerable instances, without their children:",
                "   50.00%  1 of 2  top.cpu.alu",
                "   40.00%  2 of 5  top.cpu",
                "most vulnerable sites:",
                "   66.67%  2 of 3  top.cpu.pc",
                "   50.00%  1 of 2  top.cpu.alu.carry",
                "first SILENT: top.cpu.pc[3]:flip@12, observed in cycle 15",
                f"  replay     {REPLAY} {LAST_SEED} --fault 'top.cpu.pc[3]:flip@12'",
                f"  Verilator  {compare} {LAST_SEED} --fault 'top.cpu.pc[3]:flip@12'",
                "first HUNG: top.cpu.pc[7]:flip@13",
                f"  replay     {REPLAY} {hung}",
                f"  Verilator  {compare} {hung}",
            ],
        )
        self.assertIn("    0.00%  0 of 3  top.ram.mem", self.printed(few_faults(), "--verbose"))
        self.assertEqual(self.printed(few_faults(), "--quiet"), [])

    def test_names_stay_text(self):
        sites = [site("t", f"{HOSTILE}{i}") for i in range(12)]
        faults = [fault(f"t.{each['name']}", "stuck1", "silent", 0) for each in sites]
        lines = self.printed(campaign("faults", 12, sites=sites, faults=faults))
        self.assertIn("  and 2 more, which --verbose lists", lines)
        self.assertNotIn("\x1b", "".join(lines))
        last_word = self.tool("bash", "-c", f'set -- {lines[-1]}; printf %s "${{@: -1}}"')
        self.assertEqual(last_word, f"t.{HOSTILE}0:stuck1")


class Mutants(Merging):
    def test_the_schemas_members(self):
        given = few_mutants()
        written = self.merged(given)
        self.assertEqual((written["schemaVersion"], written["summary"]["score"]), ("1", 0.25))
        self.assertEqual(
            written["testFiles"]["top"]["tests"][0], {"id": "0", "name": "boot seed 1"}
        )
        alu = written["files"]["rtl/alu.sv"]
        self.assertEqual((alu["source"], alu["summary"]["Survived"]), (ALU, 3))
        for before, after in zip(
            given["files"]["rtl/alu.sv"]["mutants"], alu["mutants"], strict=True
        ):
            self.assertEqual({key: after[key] for key in before}, before)
        first, killed = alu["mutants"][:2]
        self.assertEqual(
            first["statusReason"], "it changed an output or the printed text in cycle 7"
        )
        self.assertEqual((killed["killedBy"], killed["statusReason"]), (["0"], "tb.sv:4: wrong"))

    def test_any_bytes_give_valid_utf8(self):
        self.write("m.json", json.dumps(few_mutants()).encode().replace(b"rare", b"r\xff\xc3e"))
        self.taro("merge", "m.json", "--results=out.json")
        written = json.loads((self.folder / "out.json").read_bytes().decode("utf-8"))
        self.assertIn("(r\xff\xc3e)", written["files"]["rtl/alu.sv"]["source"])

    def test_summary(self):
        self.assertEqual(
            self.printed(few_mutants()),
            [
                "8 mutants: 1 killed, 1 timed out, 3 survived, 3 not covered",
                "mutation score: 25.00%",
                "SURVIVED:",
                "  rtl/alu.sv:2:31: `+` became `-`  "
                "[mutant 1: it changed an output or the printed text in cycle 7]",
                "  rtl/alu.sv:4:25: `begin x = 1; y = 2; end` became ``  "
                "[mutant 3: no cycle ended with a changed signal]",
                "  rtl/alu.sv:8:16: `&` became `|`  "
                "[mutant 6: it changed a signal in cycle 0, but no output or printed text]",
                "NOT COVERED by any test:",
                "  rtl/alu.sv: 3, at lines 5-6, 9",
                "to see one, such as mutant 1:",
                f"  replay     {REPLAY} {LAST_SEED} --mutant 1",
                f"  Verilator  {REPLAY.replace(' ', ' compare ', 1)} {LAST_SEED} --mutant 1",
                "  patch      taro-sim mutants 'my design.sv' --patch 1",
            ],
        )
        self.assertIn(
            "  rtl/alu.sv:6:9: `2` became `3`  [mutant 5]", self.printed(few_mutants(), "--verbose")
        )

    def test_a_long_edit_shows_where_it_differs(self):
        source = "a" * 100 + "+" + "é" * 100
        edit = mutant(1, source, source, source.replace("+", "\x1b"), "Survived", spread="none")
        lines = self.printed(
            campaign("mutants", 1, files={"f": {"source": source, "mutants": [edit]}})
        )
        before, after = "..." + "a" * 12, "é" * 27 + "..."
        self.assertIn(f"f:1:1: `{before}+{after}` became `{before}\\x1b{after}`  [", lines[3])


class Shards(Merging):
    def test_they_add_up_to_the_whole(self):
        for whole, rows in (few_faults(), "faults"), (few_mutants(), "files"):
            expected, summary = self.merged(whole), self.last.stderr
            merged = self.merged(*(shard(whole, i, 3) for i in (2, 0, 1)))
            self.assertEqual((merged[rows], merged["complete"]), (expected[rows], True))
            self.assertEqual((merged["lane_cycles"], self.last.stderr), (3000, summary))

    def test_missing_and_cut_ones(self):
        whole = few_faults()
        cut = {**shard(whole, 0, 3), "complete": False, "cut": "SIGINT"}
        del cut["faults"][1]
        cut["faults"][1] = {**cut["faults"][1], "position": 6}
        merged = self.merged(cut, shard(whole, 2, 3), status=2)
        gaps = "of 3 shards, missing: 1; cut short: 0"
        self.assertEqual((merged["complete"], merged["cut"]), (False, gaps))
        self.assertIn(f"CUT after 6 of 10 faults: {gaps}", self.last.stderr)
        positions = [row.get("position") for row in merged["faults"]]
        self.assertEqual(positions, [None, 2, 5, None, 8, None])
        self.assertEqual(self.merged(merged, status=2), merged)
        self.merged(few_faults(complete=False, cut="a\x1bb"), status=2)
        self.assertIn("the campaign is incomplete: a b\n", self.last.stderr)
        self.merged(few_mutants(planned=9, sampled=9), status=2)
        self.assertIn("fewer mutants than were planned", self.last.stderr)

    def test_refusals(self):
        first, second = (shard(few_faults(), i, 2) for i in (0, 1))
        moved = [{**second["faults"][0], "position": 0}, *second["faults"][1:]]
        for other, phrase in [
            (first, "overlaps"),
            (shard(few_faults(), 1, 3), "overlaps"),
            ({**second, "run_hash": "5"}, "another run"),
            ({**second, "faults": moved}, "two faults have the position 0"),
            ({**second, "faults": [], "planned": 0}, "list 5 faults, but the campaign has 10"),
            (shard(few_mutants(), 1, 2), "1.json holds mutants, and 0.json holds faults"),
        ]:
            self.refused(["merge", *self.saved(first, other), "--results=r.json"], phrase)
        for option in "--junit=j", "--coverage=c", "--allow-limit":
            self.refused(["merge", "0.json", option], option.split("=")[0], "for a regression")
        for option in "--results", "--html":
            self.refused(["merge", "0.json", option, "./0.json"], "the shard 0.json")
        self.refused(["merge", "0.json", "--results=x", "--html=x"], "same file")
        self.assertEqual(sorted(os.listdir(self.folder)), ["0.json", "1.json"])
        self.report(ROOT / "netlists/lfsr/design.json", "--cycles=1")
        for paths in ["0.json", "results.json"], ["results.json", "0.json"]:
            self.refused(["merge", *paths], "results.json holds the results of a regression")

    def test_slurm(self):
        """Its sbatch runs each job at once, and its shards are copies of files."""
        self.saved(*(shard(few_faults(), i, 2) for i in (0, 1)))
        scripts = {
            "sbatch": "for i in 0 1; do (while [[ $1 == --* ]]; do shift; done;"
            ' SLURM_ARRAY_TASK_ID=$i "$@"); done; echo 1',
            "sim": f'[[ $1 == merge ]] && exec "{SIM}" "$@"; echo "$@" >words;'
            " cp ${4%/2}.json $7",
        }
        for name, text in scripts.items():
            (self.folder / self.write(f"bin/{name}", f"#!/bin/bash\n{text}\n")).chmod(0o755)
        env = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        words = ["2", "night", "sim", "faults", "d.sv"]
        self.tool(ROOT / "scripts/slurm.sh", *words, env=env)
        self.assertIn("faults d.sv --shard 1/2 --resume --results", self.text("words"))
        self.assertEqual(
            json.loads(self.text("night/results.json"))["faults"], few_faults()["faults"]
        )
        left = ["report.html", "results.json", "shard-0.json", "shard-1.json"]
        self.assertEqual(sorted(os.listdir(self.folder / "night")), left)
        command = [ROOT / "scripts/slurm.sh", "--coverage", *words]
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        self.assertEqual(
            (done.returncode, done.stderr), (2, "slurm.sh: faults takes no --coverage\n")
        )


class Damage(Merging):
    def test_an_error_names_the_place(self):
        for change, phrase in [
            ({"site": "top.cpu.pc[8]"}, "faults[0]: its site is no bit"),
            ({"seed": 5}, 'faults[0]: none of the "references"'),
            ({"status": "fine"}, 'faults[0]: "status"'),
            ({"cycle": None}, 'faults[0]: "cycle"'),
        ]:
            document = few_faults()
            document["faults"][0].update(change)
            self.refused(["merge", *self.saved(document)], f"0.json: {phrase}")
        self.write("0.json", json.dumps(few_mutants())[:-30])
        self.refused(["merge", "0.json"], "truncated")

    def test_no_value_in_any_member_crashes(self):
        def members(node, path=()):
            keys = (
                list(node)
                if isinstance(node, dict)
                else [0]
                if isinstance(node, list) and node
                else []
            )
            for key in keys:
                yield (*path, key)
                yield from members(node[key], (*path, key))

        memory_first = few_faults()
        memory_first["sites"].insert(0, memory_first["sites"].pop(3))
        for whole in memory_first, few_mutants():
            for *path, key in members(whole):
                for value in None, 0, 2**31 - 1, 1e300, "", {}:
                    node = document = copy.deepcopy(whole)
                    for step in path:
                        node = node[step]
                    node[key] = value
                    words = [SIM, "merge", *self.saved(document), "--results=/dev/null"]
                    done = subprocess.run(words, cwd=self.folder, capture_output=True, timeout=60)
                    self.assertIn(done.returncode, (0, 2), (path, key, value, done.stderr))
