"""The checks of `unique case` in combinational logic hold, and cost no rounds of settling."""

from support import Case, backends, design


class UniqueCase(Case):
    def test_a_step_is_still_a_cycle(self):
        self.assertRegex(self.taro("info", design("decoders")).stdout, r"step +one cycle")

    def test_only_an_overlap_fails(self):
        for backend in backends():
            with self.subTest(backend=backend):
                words = [design("decoders"), f"--backend={backend}"]
                [lane] = self.lanes(*words)
                self.assertEqual((lane["status"], lane["cycles"]), ("pass", 101))
                [lane] = self.lanes(*words, "+two", status=1)
                self.assertEqual((lane["status"], lane["cycles"]), ("fail", 21))
                self.assertIn("decoders.g[0]: unique case, but multiple matches", lane["message"])
