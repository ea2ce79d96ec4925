"""Each kind of installation runs the main job: moved, as an ordinary user, with a bare PATH."""

import json
import os
import shlex
import shutil
import tempfile
import unittest

from support import BUILD, ROOT, Case

CMAKE, CPACK = os.environ.get("CMAKE", "cmake"), os.environ.get("CPACK", "cpack")
CORE = ROOT / ".deps/picorv32/pythondata_cpu_picorv32/verilog/picorv32.v"
IMPORT = (
    "import pico_soc.v picorv32.v --top pico_soc --reset rst=1:4 --set seed=seed -o design.json"
)
RUN = "design.json --cycles 20000 --lanes 64 --vcd out.vcd"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
if NOBODY:
    tempfile.tempdir = "/tmp"  # root's TMPDIR may be closed to others

PROGRAM = r"""
#include <stdio.h>
#include <taro/sim.h>
#include <taro/taskgraph.h>

int main(int argc, char **argv) {
  taro_error error = {0};
  taro_sources sources = {.arguments = (const char **)argv + 1, .count = argc - 1, .top = "lfsr"};
  taro_graph_destroy(taro_graph_create());
  printf("%s\n", taro_design_open(&sources, &error) ? taro_version() : error.message);
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(taro 0.1 REQUIRED)
add_executable(main main.c)
target_link_libraries(main PRIVATE taro::taro)
"""


class Packages(Case):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)
        self.prefix = self.folder / "moved à côté"

    def as_user(self, *words):
        return self.tool(*words, env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder)}, **NOBODY)

    def install(self):
        self.tool(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        (self.folder / "first").rename(self.prefix)

    def pack(self, generator, pattern):
        self.tool(CPACK, "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", "packed")
        return next(self.folder.glob(f"packed/{pattern}"))

    def check_main_job(self):
        sim = self.prefix / "bin/taro-sim"
        for file in sim, self.prefix / "lib/libtaro.so":
            libraries = self.as_user("ldd", file)
            self.assertNotIn(f"{ROOT}/", libraries)
            for name in "gmp", "elf":
                self.assertRegex(libraries, f"{self.prefix}/.*/lib{name}.so")
        if not shutil.which("verilator", path="/usr/bin:/bin"):
            self.assertIn(f"5.052, {self.prefix}/lib/", self.as_user(sim, "doctor"))
        for file in CORE, ROOT / "bench/socs/pico_soc.v", ROOT / "bench/socs/sort.hex":
            shutil.copyfile(file, self.folder / file.name)
            (self.folder / file.name).chmod(0o644)
        self.as_user(sim, *IMPORT.split())
        self.as_user(sim, *RUN.split(), "--results", "installed.json")
        self.assertIn("reg_pc", (self.folder / "out.vcd").read_text())
        lanes = json.loads((self.folder / "installed.json").read_text())["lanes"]
        self.assertEqual(len({lane["signature"] for lane in lanes}), 64)
        self.assertEqual(lanes, self.lanes(*RUN.split()[:5]))
        for file in (
            "man/man1/taro-sim.1",
            "bash-completion/completions/taro-sim",
            "doc/taro-sim/LICENSE",
        ):
            self.assertTrue((self.prefix / "share" / file).is_file(), file)

    @unittest.skipUnless(CORE.exists(), "run bench/socs/prepare.sh --fetch")
    def test_cmake_install(self):
        self.install()
        self.check_main_job()

    @unittest.skipUnless(CORE.exists(), "run bench/socs/prepare.sh --fetch")
    def test_the_tarball(self):
        tarball = self.pack("TGZ", "*.tar.gz")
        self.prefix.mkdir()
        self.tool("tar", "xf", tarball, "-C", self.prefix, "--strip-components=1")
        self.check_main_job()

    @unittest.skipUnless(CORE.exists(), "run bench/socs/prepare.sh --fetch")
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "not Debian")
    def test_the_debian_package(self):
        package = self.pack("DEB", "*.deb")
        self.assertIn("libc6", self.tool("dpkg-deb", "--field", package, "Depends"))
        self.tool("dpkg-deb", "--extract", package, "root")
        (self.folder / "root/usr").rename(self.prefix)
        self.check_main_job()

    def test_a_crash_of_the_installed_verilator_is_explained(self):
        self.install()
        cover = "cover property (@(posedge clk) a);"
        (self.folder / "two.sv").write_text(f"module two(input clk, a); {cover}\n{cover} endmodule")
        env = os.environ | {"TARO_VERILATOR": f"{self.prefix}/lib/taro-sim/verilator/bin/verilator"}
        done = self.taro("two.sv", "--cover=user", "--cycles=3", env=env, status=2)
        self.assertIn("without a label", done.stderr)

    def check_program(self, program):
        """It reads Verilog, so the library too must find the installation's Verilator."""
        printed = self.as_user(program, self.prefix / "share/taro-sim/netlists/lfsr/lfsr.v")
        self.assertEqual(f"taro-sim {printed}", self.taro("--version").stdout)

    def test_cmake_finds_the_library(self):
        self.install()
        (self.folder / "main.c").write_text(PROGRAM)
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.tool(CMAKE, "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.tool(CMAKE, "--build", "out")
        self.check_program(self.folder / "out/main")

    @unittest.skipUnless(shutil.which("pkg-config"), "no pkg-config")
    def test_pkg_config_finds_the_library(self):
        self.prefix = self.folder / "moved"
        self.install()
        (self.folder / "main.c").write_text(PROGRAM)
        env = {**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        flags = shlex.split(self.tool("pkg-config", "--cflags", "--libs", "taro", env=env))
        libdir = self.tool("pkg-config", "--variable=libdir", "taro", env=env).strip()
        self.tool("cc", "main.c", *flags, f"-Wl,-rpath,{libdir}", "-o", "main")
        self.check_program(self.folder / "main")
