"""A lane's result is the documented function of the design and its seed, however it is run."""

from support import M32, Case, backends, design, draw, signature

ADDER = ["--reset=rst=1:2", "--set=wide=70'h3f_00000001_00000002"]


def adder_lane(seed, cycles):
    total, limbs = 0, []
    for cycle in range(cycles):
        total = 0 if cycle < 2 else total + draw(seed, "a", 0, cycle) & M32
        limbs += [total, 2, 1, 0x3F]
    return {
        "test": "default",
        "seed": seed,
        "status": "limit",
        "cycles": cycles,
        "outputs": {"sum": f"{total:08x}", "echo": "3f0000000100000002"},
        "signature": signature(limbs, "", "limit", cycles),
    }


def chatty_lane(seed, limit):
    """Its text, status, cycles and signature."""
    text, status, count = "start\n", "limit", 0
    while count < limit and status == "limit":
        a = draw(seed, "a", 0, count) & 0xFFFF
        text += f"{count} {a:04x}\n"
        count += 1
        status = "pass" if a < 300 else "fail" if a < 400 else "limit"
    text += "" if status == "fail" else f"end {count}\n"
    return text, status, count, signature(range(1, count + 1), text, status, count)


class Results(Case):
    def test_lane_counts(self):
        for backend in backends():
            for count in [1, 33, 70001]:
                with self.subTest(backend=backend, lanes=count):
                    words = [*ADDER, "--cycles=5", f"--lanes={count}", f"--backend={backend}"]
                    lanes = self.lanes(design("adder"), *words)
                    self.assertEqual([lane["seed"] for lane in lanes], list(range(1, count + 1)))
                    for lane in lanes[:70] + lanes[::997] + lanes[-70:]:
                        self.assertEqual(lane, adder_lane(lane["seed"], 5))

    def test_replay_by_seed(self):
        words = [design("adder"), *ADDER, "--cycles=1e2"]
        lanes = self.lanes(*words, "--lanes=40", "--seed", 2**40)
        self.assertEqual(self.lanes(*words, "--seed", 2**40 + 37), [lanes[37]])
        self.assertEqual(lanes[37], adder_lane(2**40 + 37, 100))

    def test_report_head(self):
        report = self.report(design("adder"), *ADDER, "--cycles=9", "--lanes=3", "--backend=cpu")
        head = {key: report[key] for key in ["format", "shard", "complete", "backend"]}
        self.assertEqual(head, {"format": 1, "shard": [0, 1], "complete": True, "backend": "cpu"})
        self.assertRegex(report["design_hash"], "^[0-9a-f]{32}$")
        lane_cycles = report["lane_cycles_per_second"] * report["seconds"]["simulate"]
        self.assertAlmostEqual(lane_cycles, 27, delta=3)

    def test_every_shape_gives_the_same(self):
        expected = [chatty_lane(seed, 300) for seed in range(1, 71)]
        self.assertEqual({lane[1] for lane in expected}, {"pass", "fail", "limit"})
        shapes = ["", "--threads=1", "--threads=5 --batch=3", "--window=1", "--window=7 --ring=4"]
        shapes += ["--batch=70 --window=300 --ring=1 --blocking", "--partition-size=5"]
        for backend in backends():
            for shape in shapes:
                with self.subTest(backend=backend, shape=shape):
                    words = ["--cycles=300", "--lanes=70", f"--backend={backend}", *shape.split()]
                    lanes = self.lanes(design("chatty"), *words, status=1)
                    got = [(lane["status"], lane["cycles"], lane["signature"]) for lane in lanes]
                    self.assertEqual(got, [lane[1:] for lane in expected])
                    self.assertEqual(self.last.stdout, expected[0][0])

    def test_more_records_than_a_window_holds(self):
        totals = [0]
        for cycle in range(20000):
            totals.append(totals[-1] + draw(1, "a", 0, cycle) & M32)
        text = "".join(f"{total:08x}\n" for total in totals[:-1])
        for backend in backends():
            words = ["--cycles=20000", "--lanes=3", "--window=20000", f"--backend={backend}"]
            lanes = self.lanes(design("talker"), *words)
            self.assertEqual(self.last.stdout, text)
            self.assertEqual(lanes[0]["signature"], signature(totals[1:], text, "limit", 20000))

    def test_failures_are_named(self):
        words = [design("chatty"), "--lanes=200", "--batch=16", "--threads=3"]
        failed = [lane for lane in self.lanes(*words, status=1) if lane["status"] == "fail"]
        self.assertRegex(failed[0]["message"], 'bad "3\\d\\d" \xff')
        first = min(failed, key=lambda lane: lane["cycles"])
        summary = self.taro(*words, status=1).stderr
        self.assertIn(f"FAIL seed {first['seed']}, after {first['cycles']} cycles", summary)
        self.assertIn(f"the earliest of {len(failed)} with this cause", summary)

    def test_logs(self):
        self.taro(design("chatty"), "--lanes=20", "--cycles=900", "--out=a%s/b", status=1)
        for seed in range(1, 21):
            log = self.folder / f"a%s/b/default-{seed}.log"
            self.assertEqual(log.read_text(), chatty_lane(seed, 900)[0])

    def test_memory_does_not_grow_with_cycles(self):
        for name, cycles in [("talker", 1000), ("adder", 20000)]:
            words = [design(name), "--lanes=1000", "--backend=cpu", "--threads=2"]
            words += ["--vcd=w.vcd", "--set=rst=0"] if name == "adder" else []
            self.taro(*words, "--cycles", cycles)
            short = self.peak_kibibytes(*words, "--cycles", cycles)
            self.assertLess(self.peak_kibibytes(*words, "--cycles", 10 * cycles), short + 2048)
