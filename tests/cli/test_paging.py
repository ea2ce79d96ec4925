"""Memories that are far larger than a lane could hold."""

from support import M32, Case, backends, design


def expected_sum(seed, pages):
    total = 0
    for turn in range(pages):
        total = total * 3 + seed * 1000 + turn & M32
    return f"{total:08x}"


class Paging(Case):
    def sums(self, *words):
        lanes = self.lanes(design("sparse"), "--set=seed=seed", *words)
        self.assertEqual({lane["status"] for lane in lanes}, {"pass"})
        return [lane["outputs"]["sum"] for lane in lanes]

    def test_each_lane_reads_its_own_scattered_pages(self):
        for backend in backends():
            with self.subTest(backend):
                sums = self.sums("--lanes=70", "--batch=32", f"--backend={backend}")
                self.assertEqual(sums, [expected_sum(seed, 100) for seed in range(1, 71)])

    def test_memory_does_not_grow_with_the_lanes(self):
        """Together they touch 1.6 GB."""
        words = [design("sparse"), "--set=seed=seed", "--backend=cpu", "--threads=2"]
        self.assertLess(self.peak_kibibytes(*words, "--lanes=16384", "--page-pool=128"), 400_000)

    def test_a_full_pool_grows(self):
        for backend in backends()[1:]:
            with self.subTest(backend):
                sums = self.sums("--lanes=3", "+pages=300", "--page-pool=1", f"--backend={backend}")
                self.assertEqual(sums, [expected_sum(seed, 300) for seed in (1, 2, 3)])
