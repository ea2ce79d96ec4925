"""Set-up that lanes and tests share in part, and final blocks that read memories."""

import json
import os
import shutil

from support import Case, backends, design

RUN = ["--cycles=200", "--set=seed=seed", "--replays=0"]

LOSES = """
module loses (input [31:0] seed);
  reg [7:0] rom[0:15];
  string file;
  initial begin
    if ($value$plusargs("rom=%s", file)) $readmemh(file, rom);
    if ($test$plusargs("flip")) rom[seed[3:0]] = rom[seed[3:0]] ^ 1;
    if ($test$plusargs("poke")) rom[seed[3:0]] = 8'h12;
    #1 $display("%h", rom[seed[3:0]]);
    $finish;
  end
endmodule
"""


def engines():
    return [
        [f"--backend={backend}", *more]
        for backend in backends()[1:]
        for more in (["--form=word"], ["--form=sliced", "--batch=7"])
    ]


class OwnStart(Case):
    def setUp(self):
        super().setUp()
        for seed in range(1, 21):
            self.write(f"rom{seed}.hex", " ".join(f"{seed * k:x}" for k in range(100)))

    def everything(self, *words, status=0):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        lanes = self.lanes(
            design("own_start", "-Wno-WIDTH"), *RUN, *words, "--out=out", status=status
        )
        paths = (self.folder / "out").rglob("*.log")
        return lanes, {str(p.relative_to(self.folder)): p.read_text() for p in paths}

    def test_every_back_end_starts_and_ends_lanes_alike(self):
        self.write("p.bin", bytes(range(1, 31)))
        for status, *words in [
            [0, "+knob=%s", "+rom=rom%s.hex"],
            [0, "+rom=rom3.hex", "--init=random", "--load=scattered=p.bin"],
            [0, "+pages=20", "--page-pool=8"],
            [1, "+stop_at=3"],
        ]:
            want = self.everything("--lanes=12", *words, "--backend=interp", status=status)
            self.assertEqual(len({lane["signature"] for lane in want[0]}), 12 - status)
            for engine in engines():
                with self.subTest([*words, *engine]):
                    self.assertEqual(
                        self.everything("--lanes=12", *words, *engine, status=status), want
                    )

    def test_verilator_agrees(self):
        words = ["compare", design("own_start", "-Wno-WIDTH"), *RUN[:2], "--lanes=3"]
        self.assertIn("IDENTICAL", self.taro(*words, "+knob=%s", "+rom=rom%s.hex").stderr)

    def test_a_lane_that_fails_midway_does_nothing_more(self):
        lanes, logs = self.everything("--lanes=4", "+stop_at=3", status=1)
        self.assertEqual([lane["status"] for lane in lanes], ["limit", "limit", "fail", "limit"])
        self.assertEqual(sum(path.endswith("start.log") for path in logs), 3)
        self.assertEqual(sum("after" in text for text in logs.values()), 3)

    def test_a_test_gives_the_same_alone_as_among_others(self):
        tests = [
            {
                "name": f"t{k}",
                "seeds": list(range(1, (2, 4, 20)[k % 3])),
                "plusargs": [f"+knob={k % 4}", f"+rom=rom{1 + k % 2}.hex"],
            }
            for k in range(6)
        ]
        self.write("all.json", json.dumps({"format": 1, "tests": tests}))
        lanes, logs = [], {}
        for test in tests:
            self.write("one.json", json.dumps({"format": 1, "tests": [test]}))
            alone = self.everything("--tests=one.json", "--allow-limit", "--backend=interp")
            lanes += alone[0]
            logs |= alone[1]
        for engine in engines():
            with self.subTest(engine):
                found = self.everything("--tests=all.json", "--allow-limit", *engine)
                self.assertEqual(found, (lanes, logs))

    def test_many_tests_are_set_up_on_any_number_of_threads(self):
        def write(*missing):
            files = ["no.hex" if k in missing else f"rom{1 + k % 20}.hex" for k in range(60)]
            tests = [
                {"name": f"t{k}", "plusargs": [f"+knob={k}", f"+rom={file}"]}
                for k, file in enumerate(files)
            ]
            self.write("t.json", json.dumps({"format": 1, "tests": tests}))

        words = ["--tests=t.json", "--allow-limit", "--backend=interp"]
        write()
        want = self.everything(*words, "--threads=1")
        self.assertEqual(len({lane["signature"] for lane in want[0]}), 60)
        self.assertEqual(self.everything(*words, "--threads=5"), want)
        write(31, 32, 50)
        self.refused([design("own_start", "-Wno-WIDTH"), *RUN, *words, "--threads=5"], "test 't31'")

    def test_only_a_lane_that_overwrites_its_program_fails(self):
        self.write("loses.sv", LOSES)
        self.write("p.hex", "10 11 12 13")
        words = ["loses.sv", "--set=seed=seed", "--lanes=5", "--replays=0", "+rom=p.hex"]
        lanes = self.lanes(*words, "+poke", "--backend=interp", status=1)
        self.assertEqual(
            [lane["status"] for lane in lanes], ["fail", "pass", "fail", "pass", "pass"]
        )
        self.assertIn("overwritten at time zero, at loses.rom[3]", lanes[2]["message"])
        self.lanes(*words, "+flip", "--backend=interp")

    def test_a_large_design_is_read_from_its_packed_copy(self):
        large = json.loads(design("own_start", "-Wno-WIDTH").read_text())
        large["files"].append({"name": "unread.hex", "text": "0 " * (1 << 19)})
        self.write("large.json", json.dumps(large))
        cache = self.folder / "cache"
        words = ["large.json", *RUN, "--backend=interp", "--results=r.json", "--vcd=w.vcd"]

        def run():
            done = self.taro(*words, env={**os.environ, "TARO_CACHE": str(cache)})
            report = json.loads(self.text("r.json"))
            return done.stdout, report["design_hash"], report["lanes"], self.text("w.vcd")

        want = run()
        (packed,) = cache.glob("designs/*.packed")
        whole, first = packed.read_bytes(), packed.stat().st_ino
        self.assertEqual((run(), packed.stat().st_ino), (want, first))
        packed.write_bytes(whole[:-100] + bytes(100))
        self.assertEqual(run(), want)
        self.assertNotEqual(packed.stat().st_ino, first)
