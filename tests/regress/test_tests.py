"""What each test of a list is given, and how it gets its verdict."""

from machine import (
    ADD,
    BYTE,
    FATAL,
    FINISH,
    FLAG,
    NOISE,
    WAIT,
    MachineCase,
    binary,
    elf,
    imported,
    machine,
    say,
)
from support import backends, draw, signature

INTERP = "--backend=interp"
READ_BYTES = [BYTE | 16, BYTE | 17, BYTE | 18, BYTE | 79, FINISH]


def sums(lanes):
    return [int(lane["outputs"]["sum"], 16) for lane in lanes]


class Programs(MachineCase):
    def load(self, *loads):
        return sums(self.lanes(machine(), INTERP, *(f"--load={load}" for load in loads)))[0]

    def test_hex_and_binary(self):
        self.write("a.bin", binary([ADD | 5, FINISH]))
        self.write("a.hex", "@1 04000000\r\n@0 01000006 // add\n")
        self.write("based.mem", "@20000000 01000007 04000000")
        self.write("plain", "\ufeff01000008 // café\n04000000\n")
        self.assertEqual(self.load("rom=plain"), 8)
        self.assertEqual(self.load("rom=a.bin"), 5)
        self.assertEqual(self.load("machine.rom=a.hex"), 6)
        self.assertEqual(self.load("rom=based.mem@0x80000000"), 7)

    def test_elf_shared_out_among_memories(self):
        self.write("old.bin", b"\xff" * 64)
        for bits, base in [(32, 0x80000000), (64, 0x1_0000_0000)]:
            code = binary(READ_BYTES)
            segments = [(base + 6, code[6:], 0), (base, code[:6], 0), (0x1000, b"\x12\x34", 1)]
            self.write("a.elf", elf(bits, *segments, (0x9000, b"", 4096)))
            loads = ["bytes=old.bin", f"rom=a.elf@{base:#x}", "bytes=a.elf@0x1000"]
            self.assertEqual(self.load(*loads), 0x123400FF)

    def test_each_test_has_its_own_in_one_kernel(self):
        self.write("p.hex", "01000003 04000000")
        words = self.listed(
            {"name": "a", "program": [ADD, ADD | 1, FINISH]},
            {"name": "b", "program": [ADD | 1, FINISH], "set": {"mode": "8'h10"}},
            {"name": "c", "program": [ADD | 1, FINISH], "set": {"mode": "seed"}, "seeds": [7, 9]},
            {"name": "d", "files": {"machine.hex": "p.hex"}},
            {"name": "e", "program": [NOISE, FINISH], "set": {"noise": 77}},
            {"name": "f", "program": [NOISE, FINISH]},
        )
        self.write("default.hex", "@1 04000000 05000000")
        words += ["--load=machine.rom=default.hex"]
        for backend in backends():
            lanes = self.lanes(*words, "--set=mode=2", f"--backend={backend}")
            self.assertEqual(sums(lanes), [5, 17, 8, 10, 5, 77, draw(1, "noise", 0, 1)])

    def test_a_glob_makes_a_list(self):
        for name, value in [("x/one.hex", 1), ("x/two.hex", 2), ("y/one.hex", 3)]:
            self.write(name, f"{ADD | value:x} {FINISH:x}")
        for target in ["", "rom=", "machine.hex="]:
            lanes = self.lanes(machine(), INTERP, f"--programs={target}*/*.hex", "--lanes=2")
            self.assertEqual([lane["test"] for lane in lanes[::2]], ["x/one", "x/two", "y/one"])
            self.assertEqual(sums(lanes), [1, 1, 2, 2, 3, 3])
        lanes = self.lanes(machine(), INTERP, "--programs=x/*", "--test=two")
        self.assertEqual([lane["test"] for lane in lanes], ["two"])
        self.write("w/elf", elf(32, (0x100, binary([ADD | 9, FINISH]), 0)))
        self.assertEqual(sums(self.lanes(machine(), INTERP, "--programs=w/*@0x100")), [9])
        self.refused([machine(), "--programs=z/*"], "no file matches")
        self.refused([machine(), "--programs=ram=x/*"], "'ram'", "machine.rom")

    def test_bad_programs_are_refused_by_name(self):
        good = elf(32, (0, bytes(8), 0))
        for name, content, phrase in [
            ("big.bin", bytes(129), "129 bytes, but machine.rom holds 128"),
            ("big.hex", "0 " * 33, "more words than"),
            ("big.elf", elf(32, (120, bytes(9), 0)), "0x78 to 0x80 does not fit"),
            ("zeros.elf", elf(64, (120, bytes(4), 5)), "does not fit"),
            ("far.elf", elf(32, (0x80000000, bytes(4), 0)), "as its base"),
            ("cut.elf", good[:-1], "cut short"),
            ("head.elf", good[:30], "cut short"),
            ("swapped.elf", elf(32, (0, bytes(4), 0), order=">"), "little-endian"),
            ("none.elf", elf(32), "no segment"),
            ("text.elf", "hello", "not an ELF file"),
            ("empty.bin", "", "empty"),
        ]:
            load = {"memory": "rom", "file": self.write(name, content)}
            words = self.listed({"name": "fine", "program": [FINISH]}, {"name": "t", "load": load})
            self.refused(words, "test 't'", name, phrase)

    def test_bad_lists_are_refused_by_name(self):
        self.write("big.hex", "0 " * 33)
        for keys, phrase in [
            ({"pass_txt": "x"}, "pass_txt"),
            ({"load": [{"memory": "rom", "file": "no.elf"}]}, "no.elf"),
            ({"load": [{"memory": "rom", "file": "big.hex", "bse": 0}]}, "load"),
            ({"load": [{"memory": "room", "file": "big.hex"}]}, "room"),
            ({"files": {"machine.hex": "big.hex"}}, "more words than"),
            ({"files": {"machin.hex": "big.hex"}}, "it reads machine.hex"),
            ({"set": {"mod": 1}}, "mod"),
            ({"set": {"mode": 256}}, "mode"),
            ({"set": {"clk": 0}}, "clk"),
            ({"seeds": [1, 2, 1]}, "listed twice"),
            ({"pass": {"signal": "flg", "equals": 1}}, "flg"),
            ({"pass": {"signal": "flag", "equals": 4}}, "flag=4"),
            ({"fail": {"signal": "flag", "is": 1}}, "equals"),
            ({"fail_text": "("}, "fail condition ("),
            ({"fail_text": r"\d"}, "[0-9]"),
        ]:
            words = self.listed({"name": "fine"}, {"name": "t", **keys})
            self.refused([*words, "--init=random"], "test 't'", phrase)


class Conditions(MachineCase):
    def test_verdicts(self):
        flag = [{"signal": "flag", "equals": value} for value in range(3)]
        ok = say(b"ok\n")
        cases = [
            ({"pass": flag[1]}, [FLAG | 1], "pass", 2, None),
            ({"pass": flag[1]}, [FLAG | 2, FINISH], "fail", 3, "without the pass condition"),
            ({"pass": flag[1]}, [], "limit", 30, "limit of cycles"),
            ({"pass": flag[1], "allow_limit": True}, [], "limit", 30, None),
            ({"pass": flag[1], "fail": flag[1]}, [FLAG | 1], "fail", 2, "flag=1"),
            ({"fail": flag[1:]}, [ADD, FLAG | 2], "fail", 3, "flag=2"),
            ({"fail": {"signal": "machine.pc", "equals": 9}}, [FINISH], "pass", 2, None),
            ({"pass_text": "^ok$"}, [*say(b"oks\n"), *ok, FATAL], "pass", 8, None),
            ({"pass_text": "ok", "fail_text": "k"}, ok, "fail", 4, "ok"),
            ({"pass_text": "ok"}, [*say(b"ok"), FINISH], "pass", 4, None),
            ({"pass_text": "^sum 0+5$"}, [ADD | 5, FINISH], "pass", 3, None),
            ({"fail_text": "E"}, [*say(b"E: 7\r\n"), FINISH], "fail", 7, "E: 7"),
        ]
        words = self.listed(
            *({"name": f"t{i}", "program": [*c[1], 0], **c[0]} for i, c in enumerate(cases))
        )
        for backend in backends():
            lanes = self.lanes(*words, "--cycles=30", f"--backend={backend}", status=1)
            for lane, (keys, _, status, cycles, message) in zip(lanes, cases, strict=True):
                with self.subTest(backend=backend, keys=keys):
                    self.assertEqual((lane["status"], lane["cycles"]), (status, cycles))
                    self.assertIn(message or "none", lane.get("message", "none"))

    def test_text_ends_a_lane_in_its_own_cycle(self):
        self.write("a.bin", binary([ADD | 1, *say(b"k\n"), ADD | 2, *say(b"no"), WAIT | 9999]))
        lane = self.lanes(machine(), INTERP, "--load=rom=a.bin", "--pass-text=k")[0]
        self.assertEqual(self.last.stdout, "k\n")
        self.assertEqual(lane["signature"], signature([0, 0, *[1, 0] * 3], "k\n", "pass", 4))


class PowerUp(MachineCase):
    def totals(self, design, *words):
        lanes = self.lanes(design, "--reset=rst=1:1", "--cycles=3", "--lanes=30", *words)
        return [int(lane["outputs"]["total"], 16) for lane in lanes]

    def test_a_missing_reset_makes_seeds_disagree(self):
        design = imported("unreset")
        self.assertEqual(set(self.totals(design, INTERP)), {0})
        self.assertEqual(set(self.totals(design, INTERP, "--init=ones")), {4 * 255 % 256})
        totals = self.totals(design, INTERP, "--init=random")
        self.assertGreater(len(set(totals)), 20)
        self.assertIn("seeds DISAGREE", self.last.stderr)
        for backend in backends():
            words = [f"--backend={backend}", "--init=random", "--seed=11", "--lanes=20"]
            self.assertEqual(self.totals(design, *words), totals[10:])

    def test_with_the_reset_they_agree(self):
        totals = self.totals(imported("unreset", "-GRESET=1"), INTERP, "--init=random")
        self.assertEqual(set(totals), {0})
        self.assertIn("agree", self.last.stderr)
