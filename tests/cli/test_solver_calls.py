"""The solver's calls in design.json, from set-up, a process and a final block."""

import json
import re

from support import Case, backends, design

CALLS = {
    "BEGIN": "constrain:arg 64;begin 1;unknown 32 0;const 32 2;ltu 1 3 2;hard 0 4 5:large;none",
    "FINISH": "solve b32 b32:unknown 32 0;arg 32;ltu 1 1 2;hard 0 3 5:small;list 1;solve",
    "FETCH": "solve b32 b32:unknown 32 0;list 1;none",
}
WARNING = (
    "%Warning: solver_calls.sv:16: randomize has no solution: "
    "these constraints conflict: large, small\n"
)


class SolverCalls(Case):
    def patched(self, **changes):
        made = json.loads(design("solver_calls").read_text())
        for effect in made["effects"]:
            for word, text in {**CALLS, **changes}.items():
                if word in effect["format"]:
                    effect["format"] = text
                    effect["kind"] = "call" if effect["kind"] == "print" else "request"
        made["folder"] = str(design("solver_calls").parent / made["folder"])
        return self.write("design.json", json.dumps(made))

    def test_solutions(self):
        text = self.taro(self.patched(), "--cycles=10").stdout
        first = int(re.search(r"set-up 1 (\d+)\n", text)[1])
        self.assertIn(first, range(3, 50))
        self.assertIn(f"kept 1 {first}\n", text)
        solved = re.findall(r"below (\d+): 1 (\d+)", text)
        self.assertEqual([int(limit) for limit, _ in solved], list(range(12, 3, -1)))
        for limit, value in solved:
            self.assertIn(int(value), range(3, int(limit)))
        self.assertIn(WARNING + "below 3: 0", text)
        self.assertRegex(text, r"final 1 [34]\n")

    def test_results_are_the_same_everywhere(self):
        words = [self.patched(), "--cycles=10", "--lanes=40"]
        ways = [[f"--backend={name}"] for name in backends()]
        ways += [["--batch=7", "--threads=3"], ["--keep=failed", "--out=out"]]
        runs = [[lane["signature"] for lane in self.lanes(*words, *way)] for way in ways]
        self.assertEqual(runs, [runs[0]] * len(ways))
        self.assertGreater(len(set(runs[0])), 30)

    def test_the_warning_is_no_part_of_the_signature(self):
        renamed = CALLS["FINISH"].replace("small", "other")
        usual = self.lanes(self.patched(), "--cycles=10")
        other = self.lanes(self.patched(FINISH=renamed), "--cycles=10")
        self.assertIn("large, other", self.last.stdout)
        self.assertEqual(usual[0]["signature"], other[0]["signature"])

    def test_a_failed_lane_keeps_the_warning(self):
        words = ["--cycles=12", "--lanes=3", "--fail-text=^below 2", "--keep=failed", "--out=out"]
        self.taro(self.patched(), *words, status=1)
        log = next((self.folder / "out").rglob("*.log"))
        self.assertIn(WARNING + "below 3: 0", log.read_text())

    def test_giving_up_fails_the_lane(self):
        reads = "solve b32 b32:unknown 32 0;read 1 1 0;hard 0 2;list 1;solve"
        (lane,) = self.lanes(self.patched(FETCH=reads), "--cycles=3", status=1)
        self.assertRegex(lane["message"], "solver_calls.sv:12: randomize has given up: .* index")

    def test_a_campaign_takes_shortcuts(self):
        words = ["faults", self.patched(), "--cycles=150", "--inject=flip", "--sites=*"]
        words.append("--sample=200")
        quick, slow = self.report(*words), self.report(*words, "--no-shortcuts")
        self.assertEqual(quick["faults"], slow["faults"])
        self.assertLess(quick["lane_cycles"], slow["lane_cycles"])

    def test_damage_is_refused_before_the_run(self):
        for word, text, phrase in [
            ("FETCH", "solve b32 b32:unknown 32 0;list 2;none", "line 2 of its constraints"),
            ("FETCH", "solve b32 b8:unknown 32 0;list 1;none", "its targets do not fit"),
            ("FETCH", "solve b32 b32:arg 9;unknown 32 0;list 2;none", "its arguments do not fit"),
            ("FETCH", "constrain:none", "names no call"),
            ("BEGIN", "constrain:solve", "need a reply"),
            ("BEGIN", "solve b32:solve", "names no call"),
        ]:
            self.refused([self.patched(**{word: text}), "--cycles=3"], phrase)
