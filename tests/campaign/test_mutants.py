"""The verdicts of mutants."""

import json
import re
from collections import Counter

import oracle
from campaigns import CHECKED, Case, engines


def listed(results):
    return {int(m["id"]): m for file in results["files"].values() for m in file["mutants"]}


class Mutants(Case):
    def mutants(self, *words):
        return listed(self.report("mutants", *words))

    def patched(self, number):
        """The source with that mutant's patch, and modules of its own."""
        original = self.text("checked.sv")
        patch = self.taro("mutants", *CHECKED, "--patch", number).stdout
        self.tool("patch", "-p1", input=patch)
        text = self.text("checked.sv")
        self.assertNotEqual(text, original)
        self.write("checked.sv", original)
        return re.sub(r"(?m)^(module|) +(unit|checked) ", rf"\1 \g<2>{number} ", text)

    def test_patches_fare_alike_in_verilator(self):
        results = self.report("mutants", *CHECKED)
        mutants = listed(results)
        self.assertGreaterEqual(len(mutants), 100)
        self.write("all.sv", "".join(map(self.patched, mutants)))
        body = [
            f"logic [7:0] peaks[{max(mutants) + 1}];",
            "checked plain (.clk(clk && choice == 0), .peak(peaks[0]));",
        ]
        body += [
            f"checked{i} m{i} (.clk(clk && choice == {i}), .peak(peaks[{i}]));" for i in mutants
        ]
        body += ['always @(posedge sample) $display("@@%h 0", peaks[choice]);']
        model = oracle.Model(self.folder, "\n".join(body), ["checked.sv", "all.sv"])
        limit = results["references"][0]["limit"]
        reference = model.run(0, -1, limit)
        verdicts = {"detected": "Killed", "hung": "Timeout", "silent": "output", "masked": "quiet"}
        theirs = {
            i: verdicts[oracle.classify(model.run(i, -1, limit), reference)[0]] for i in mutants
        }
        ours = {i: m.get("spread", m["status"]) for i, m in mutants.items()}
        quiet = {"none", "signal", "NoCoverage"}
        self.assertEqual({i: "quiet" if v in quiet else v for i, v in ours.items()}, theirs)
        self.assertEqual(set(ours.values()), {"Killed", "Timeout", "output", *quiet})

    def test_how_far_a_survivor_got(self):
        found = {
            (m["location"]["start"]["line"], m["replacement"]): m.get("spread", m["status"])
            for m in self.mutants(*CHECKED).values()
        }
        self.assertEqual(found[36, ">"], "none")
        self.assertEqual(found[31, "&"], "signal")
        self.assertEqual(found[8, "<="], "output")
        self.assertEqual(found[37, "-"], "NoCoverage")
        line = "checked.sv:31:18: `|` became `&`  [mutant 55: it changed a signal in cycle 1,"
        self.assertIn(line, self.last.stderr)

    def test_the_same_on_every_engine_and_in_shards(self):
        words = [*CHECKED, "--cycles=40"]
        expected = self.mutants(*words)
        for engine in engines():
            with self.subTest(engine):
                self.assertEqual(self.mutants(*words, *engine), expected)
        self.assertEqual(listed(self.in_shards(3, "mutants", *words)), expected)

    def test_each_test_kills_what_it_reaches(self):
        self.write(
            "dut.sv",
            """module dut (input clk, which, input [3:0] x, output logic [3:0] y);
            always @(negedge clk) if (which) y <= x + x;
              else y <= x | 4'd6;
            endmodule""",
        )
        self.write(
            "tb.sv",
            """module tb (input clk); logic which; wire [3:0] y;
            initial which = $test$plusargs("add");
            dut dut (clk, which, 4'd3, y);
            always @(posedge clk) if ($time < 10);
              else if (y == (which ? 6 : 7)) $finish; else $fatal;
            endmodule""",
        )
        tests = [{"name": "add", "plusargs": ["+add"]}, {"name": "or"}]
        self.write("tests.json", json.dumps({"format": 1, "tests": tests}))
        words = ["tb.sv", "dut.sv", "--top=tb", "--files=dut.sv", "--tests=tests.json"]
        mutants = self.mutants(*words)
        by_text = {m["original"]: m for m in mutants.values()}
        for text, test in (("+", "0"), ("|", "1")):
            self.assertEqual(
                (by_text[text]["coveredBy"], by_text[text]["killedBy"]), ([test], [test])
            )
        self.assertEqual(self.mutants(*words, "--no-shortcuts"), mutants)
        by_text = {m["original"]: m for m in self.mutants(*words, "--test=or").values()}
        self.assertEqual(by_text["+"]["status"], "NoCoverage")

    def test_a_sample_is_part_of_the_whole(self):
        whole, sample = self.mutants(*CHECKED), self.mutants(*CHECKED, "--sample=20")
        self.assertEqual(len(sample), 20)
        self.assertEqual({i: whole[i] for i in sample}, sample)
        self.assertGreater(len(Counter(m["status"] for m in sample.values())), 1)

    def test_files_and_patches_from_another_folder(self):
        self.write("rtl/unit.sv", self.text("checked.sv").split("module checked")[0])
        self.write(
            "sim/tb.sv", "module checked" + self.text("checked.sv").split("module checked")[1]
        )
        self.folder /= "sim"
        words = ["../rtl/unit.sv", "tb.sv", "--top=checked"]
        for files in ("unit.sv", "../rtl", "./../rtl/*.sv", self.folder.parent / "rtl/unit.sv"):
            results = self.report("mutants", *words, "--sample=3", f"--files={files}")
            self.assertEqual(list(results["files"]), ["../rtl/unit.sv"])
        patch = self.taro("mutants", *words, "--patch=55").stdout
        self.tool(*patch.splitlines()[0].removeprefix("Apply with: ").split(), input=patch)
        self.assertIn("spare <= a & b", self.text("../rtl/unit.sv"))

    def test_refusals(self):
        words = ["mutants", *CHECKED, "--quiet"]
        self.refused([*words, "--files=nothing*"], "--files", "nothing*")
        self.refused([*words, "--patch=9999"], "9999")
        self.write("checked.sv", self.text("checked.sv").replace("wanted = 17", "wanted = 18"))
        self.refused(words, "without a mutant, seed 1 fails", "the result is 17")
