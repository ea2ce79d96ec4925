"""The limits of docs/limits.md, the cache, and a machine that fails."""

import json
import os
import resource
import subprocess
import time

from support import BUILD, DESIGNS, SIM, Case, design

RUN = ["--backend=interp", "--cycles=2"]


class Edited(Case):
    def edited(self, change):
        content = json.loads(design("adder").read_text())
        content["folder"] = str(DESIGNS)
        change(content)
        (self.folder / "edited.json").write_text(json.dumps(content))
        return "edited.json"


class Sizes(Edited):
    def test_width(self):
        path = self.edited(lambda d: d["inputs"][2].update(width=2**20 + 1))
        self.refused([path, *RUN], "width")

    def test_words_of_logic(self):
        def widen(content):
            nodes = content["nodes"]
            nodes.append([len(nodes) + 1, "zext", 2**20, 1])
            for number in range(len(nodes), len(nodes) + 2048):
                nodes.append([number + 1, "not", 2**20, number])

        self.refused([self.edited(widen), *RUN], "too large")

    def test_logic_of_any_depth(self):
        def deepen(content):
            nodes = content["nodes"]
            first = last = next(n[0] for n in nodes if n[1:3] == ["input", 32])
            for number in range(len(nodes) + 1, len(nodes) + 100_001):
                nodes.append([number, "add" if number % 2 else "xor", 32, last, first])
                last = number
            content["outputs"][0]["value"] = last

        summary = self.taro("info", self.edited(deepen), "--form=word").stdout
        self.assertRegex(summary, r"100,?0\d\d")

    def test_memory(self):
        (self.folder / "vast.sv").write_text(
            "module vast(input clk, input [23:0] a, output reg q);\n"
            "  reg m[2**24][2**24][2**24];\n"
            "  always @(posedge clk) begin m[a][a][a] <= 1; q <= m[a][0][0]; end\nendmodule\n"
        )
        self.assertRegex(self.taro("vast.sv", *RUN, status=2).stderr, r"vast.sv:2: .*2\^62 bits")

    def test_a_hierarchy_that_doubles_at_each_level(self):
        modules = {
            f"m{i}": {"cells": {name: {"type": f"m{i + 1}"} for name in "ab" if i < 60}}
            for i in range(61)
        }
        (self.folder / "tall.json").write_text(json.dumps({"modules": modules}))
        self.assertIn("more than 16777216 cells", self.taro("tall.json", *RUN, status=2).stderr)

    def test_repeats_in_a_pattern(self):
        for pattern in ("a" + "+" * 40, "((a{99}){99}){99}"):
            self.refused([design("adder"), *RUN, f"--fail-text={pattern}"], "repeats")
        self.taro(design("adder"), *RUN, "--fail-text=" + r"\+" * 40 + "[+++]+(a|b{2,80}){3}")

    def test_lanes(self):
        self.refused([design("adder"), *RUN, "--lanes=5e9"], "from 1 to 4294967296")

    def test_many_workers_in_little_address_space(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20))

        words = ["--backend=cpu", "--cycles=2", "--lanes=1e6", "--threads=32", "--results=r.json"]
        done = self.taro(design("adder"), *words, preexec_fn=limit)
        self.assertIn("1000000 lanes: 0 pass, 0 fail, 1000000 limit", done.stderr)


class Commands(Edited):
    def test_a_design_cannot_make_verilator_run_a_program(self):
        for words in (["--pipe-filter", "true"], ["--build"], ["-f", "more.f"]):
            path = self.edited(lambda d, words=words: d["verilator_arguments"].extend(words))
            done = self.taro("compare", path, *RUN, status=2)
            self.assertIn(f"cannot give Verilator '{words[0]}'", done.stderr)


class Cache(Case):
    def simulate(self, status=0, **variables):
        env = {**os.environ, "TARO_CACHE": str(self.folder / "cache"), **variables}
        return self.taro(design("mixer"), "--backend=cpu", "--cycles=1", status=status, env=env)

    def test_it_is_private(self):
        self.simulate()
        kernels = self.folder / "cache/kernels"
        self.assertEqual(kernels.stat().st_mode & 0o777, 0o700)
        kernels.chmod(0o777)
        self.assertIn(f"other users can write to {kernels}", self.simulate(status=3).stderr)

    def test_the_least_recently_used_go(self):
        kernels = self.folder / "cache/kernels"
        for folder in (kernels.parent, kernels):
            folder.mkdir(0o700)
        hours = {"a" * 32: 0, "b" * 32: 2, "c" * 32: 3, "notes": 999}
        hours |= {"scratch-busy": 5, "scratch-left": 999}
        for name, age in hours.items():
            (kernels / name).write_bytes(bytes(400_000))
            os.utime(kernels / name, (time.time() - 3600 * age,) * 2)
        self.simulate(TARO_CACHE_MIB="1")
        gone = {name for name in hours if not (kernels / name).exists()}
        self.assertEqual(gone, {"c" * 32, "scratch-left"})


class FailingGpu(Case):
    def run_on_it(self, *words, **variables):
        mock = BUILD / "tests/gpu"
        env = {**os.environ, **variables, "TARO_CACHE": str(self.folder)}
        env |= {"LD_LIBRARY_PATH": str(mock), "TARO_NVRTC": str(mock / "libmock_nvrtc.so")}
        env |= {"MOCK_CUDA": "12080", "MOCK_ARCHITECTURE": "88"}
        words = [SIM, design("adder"), "--backend=gpu", "--cycles=1e9", *words]
        return subprocess.run(
            words, cwd=self.folder, env=env, capture_output=True, text=True, timeout=60
        )

    def test_a_failure_of_any_call_ends_the_run(self):
        ways = [([], {}), (["--form=sliced", "--batch=32"], {"FAIL_FOR_GOOD": "1"})]
        for words, variables in ways:
            for call in range(1, 90):
                with self.subTest(call=call, words=words):
                    done = self.run_on_it("--lanes=64", *words, FAIL_AT=str(call), **variables)
                    self.assertEqual(done.returncode, 3, done.stderr)
                    self.assertRegex(done.stderr, "taro-sim: .*(GPU|driver).*CUDA_ERROR_")

    def test_a_batch_that_cannot_fit(self):
        done = self.run_on_it("--lanes=16e6", "--batch=16e6", FAIL_AT="1000")
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertIn("lower --batch", done.stderr)
