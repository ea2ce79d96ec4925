"""Both forms give the interpreter's results, and `info` explains them."""

import re

from support import Case, backends, design

FORMS = [
    ["--form=word"],
    ["--form=sliced"],
    ["--form=sliced", "--partition-size=300", "--tile-lanes=64"],
    ["--form=sliced", "--window=7", "--batch=100", "--tile-lanes=128"],
    ["--form=sliced", "--tile-spread=12"],
]


class Forms(Case):
    def agree(self, name):
        """On more lanes than a tile has on any back end."""
        run = [design(name), "--cycles=400", "--allow-limit"]
        last = self.lanes(*run, "--backend=interp", "--seed=511", "--lanes=20")
        first = None
        for backend in backends()[1:]:
            for form in FORMS:
                with self.subTest(backend=backend, form=form):
                    report = self.report(*run, f"--backend={backend}", "--lanes=530", *form)
                    first = first or report["lanes"]
                    self.assertEqual(report["form"], form[0].removeprefix("--form="))
                    self.assertEqual(report["lanes"], first)
                    self.assertEqual(report["lanes"][510:], last)
        self.assertGreater(len({lane["cycles"] for lane in first}), 50)

    def test_lanes_that_reset_print_and_end_apart(self):
        self.agree("banks")

    def test_the_same_under_a_timed_testbench(self):
        self.agree("banks_timed")

    def test_masks_that_pass_for_resets(self):
        """Two come from one read of a memory, and one keeps an address in bounds."""
        self.assertIn("in reset", self.info(design("masks"), "--form=sliced"))
        run = [design("masks"), "--cycles=200", "--lanes=3"]
        expected = self.lanes(*run, "--backend=interp")
        for backend in backends()[1:]:
            self.assertEqual(self.lanes(*run, f"--backend={backend}", "--form=sliced"), expected)

    def info(self, *words):
        return self.taro("info", *words).stdout

    def test_a_reset_and_the_events_each_have_a_path(self):
        text = self.info(design("banks_timed"), "--form=sliced", "--schedule")
        loops = re.findall(r"^    for each (.*)", text, re.MULTILINE)
        self.assertEqual(loops[-1], "small event")
        self.assertEqual(loops[0], loops[1] + ", while no reset is active")
        luts = [int(re.search(rf"^{row} +(\d+)", text, re.M)[1]) for row in ("LUTs", "in reset")]
        self.assertLess(*luts)

    def test_only_a_small_memory_becomes_flops(self):
        text = self.info(design("banks"), "--form=sliced", "--schedule")
        self.assertRegex(text, r"words: 64 words in each lane\n")
        self.assertRegex(text, r"few: 32 words in each lane, as flops\n")

    def test_a_small_design_stays_in_words(self):
        self.assertRegex(self.info(design("banks")), r"form +word: the step is small")

    def test_the_graph_has_the_partitions_and_the_critical_path(self):
        for form in ("word", "sliced"):
            with self.subTest(form):
                words = [design("banks"), f"--form={form}", "--partition-size=100", "--dot=a.dot"]
                count = int(re.search(r"partitions +(\d+)", self.info(*words))[1])
                graph = (self.folder / "a.dot").read_text()
                self.assertGreater(count, 1)
                self.assertEqual(graph.count('label="partition '), count)
                self.assertRegex(graph, r"p\d+ -> p\d+")
                self.assertRegex(graph, r"critical path: [1-9]")
                self.assertRegex(graph, r"c1 -> c0")

    def test_a_bad_form_or_tile_is_refused(self):
        self.refused([design("banks"), "--form=bits"], "--form", "auto, word or sliced")
        self.refused([design("banks"), "--tile-lanes=96"], "--tile-lanes", "32, 64 or 128")
