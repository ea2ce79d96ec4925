"""`randomize`, from the sources to the values, against a search through every assignment.

TARO_SEEDS=100:600 python3 -m unittest test_constraints    # other problems than the usual"""

import math
import os
import re
from collections import Counter

from constraint_problems import DRAWS, Problem, Variable
from support import Case

SEEDS = range(*map(int, os.environ.get("TARO_SEEDS", "0:80").split(":")))

# A right distribution exceeds this many standard deviations once in 10^9 tests.
DEVIATIONS = 6
LEAST_EXPECTED = 10


def deviation(seen, chances):
    """Chi-squared as a normal deviate, by Wilson and Hilferty. Rare neighbours share a bin."""
    draws, bins = sum(seen.values()), [[0, 0]]
    for value in sorted(chances):
        if bins[-1][1] >= LEAST_EXPECTED:
            bins.append([0, 0])
        bins[-1][0] += seen[value]
        bins[-1][1] += chances[value] * draws
    if len(bins) > 1 and bins[-1][1] < LEAST_EXPECTED:
        bins[-2:] = [[a + b for a, b in zip(*bins[-2:], strict=True)]]
    freedom = len(bins) - 1
    if not freedom:
        return 0
    mean = sum((count - expected) ** 2 / expected for count, expected in bins) / freedom
    return (mean ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))


def marginal(weights, key):
    sums = Counter()
    for value, weight in weights.items():
        sums[key(value)] += weight
    return sums


class RandomProblems(Case):
    def check_distribution(self, problem, seen, chances):
        keys = {"the solutions": lambda s: s}
        for i, v in enumerate(problem.variables):
            keys[v.name] = lambda s, i=i: s[i]
            if v.is_sized:
                keys[f"{v.name}.size()"] = lambda s, i=i: len(s[i])
        for name, key in keys.items():
            counts, expected = marginal(seen, key), marginal(chances, key)
            table = {v: (counts[v], round(expected[v] * DRAWS)) for v in sorted(expected)[:32]}
            self.assertLess(
                deviation(counts, expected), DEVIATIONS, f"{name}, seen and due: {table}"
            )

    def check_failure(self, problem, scene, calls, warning):
        before = tuple(scene.values[v.name] for v in problem.variables)
        self.assertEqual(calls, [(0, before)], "there is no solution")
        self.assertIn("randomize has no solution", warning)
        # With arrays of random size, it names what conflicts with the last sizes that were tried.
        if not problem.is_std and not problem.blocks["sizes"]:
            named = re.findall(r"(\w+) \(top.sv:\d+\)", warning)
            self.assertFalse(problem.solutions(scene, named), warning)

    def check_scene(self, problem, scene, calls, warning):
        solutions = problem.solutions(scene)
        if not solutions:
            self.check_failure(problem, scene, calls, warning)
            return
        self.assertFalse([ok for ok, _ in calls if ok != 1], f"{solutions[0]} is a solution")
        self.assertEqual(len(calls), DRAWS)
        seen = Counter(values for _, values in calls)
        allowed = problem.allowed(scene, solutions)
        self.assertFalse(sorted(set(seen) - allowed)[:3], "these are no solutions")
        chances = problem.chances(scene, allowed)
        if chances and allowed == set(problem.preferred(scene, solutions)):
            self.check_distribution(problem, seen, chances)

    def check(self, problem):
        text = self.taro(
            self.write("top.sv", problem.source()), "-Wno-fatal", "--backend=interp"
        ).stdout
        calls, warnings, warning = [[] for _ in problem.scenes], {}, ""
        for line in text.splitlines():
            if line.startswith("= "):
                scene, ok, *words = line.split()[1:]
                values = tuple(map(Variable.parse, problem.variables, words))
                calls[int(scene)].append((int(ok), values))
                warnings[int(scene)] = warning
            warning = line
        for i, scene in enumerate(problem.scenes):
            try:
                self.check_scene(problem, scene, calls[i], warnings.get(i))
            except AssertionError as error:
                raise AssertionError(f"scene {i}: {error}") from None

    def test_against_brute_force(self):
        for seed in SEEDS:
            problem = Problem(seed)
            with self.subTest(seed=seed):
                try:
                    self.check(problem)
                except AssertionError as error:
                    self.fail(f"TARO_SEEDS={seed}:{seed + 1}: {error}\n{problem.source()}")
