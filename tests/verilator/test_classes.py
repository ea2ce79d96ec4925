"""compare and bench, on testbenches with classes and constraints."""

import json
import shutil

from support import ROOT, Case

INTERP = ["--backend", "interp", "--lanes", 4]

# Its two constants are easy to find in the imported netlist.
SMALL = """\
class pair;
  rand bit [15:0] low, high; bit [15:0] wanted;
  constraint fixed { low == wanted; }
endclass
module tiny (input clk, output logic [15:0] last);
  pair p = new;
  logic [15:0] count = 0;
  always @(posedge clk) begin
    count <= count + 1; p.wanted = count ^ 16'h1234;
    if (count != 16'hbd) begin
      if (!p.randomize() with { high > low; }) $fatal;
    end
    if (count < 100) last <= p.high;
  end
endmodule
"""


class Classes(Case):
    def test_a_saved_model_agrees_without_verilator_or_a_solver(self):
        shutil.copy(ROOT / "tests/verilator/designs/classes.sv", self.folder)
        self.taro("import", "classes.sv", "--top", "classes", "-o", "classes.json")
        self.taro("compare", "classes.json", "--save-model", "classes.model")
        (self.folder / "classes.sv").unlink()
        bare = {**self.bare_machine(), "VERILATOR_SOLVER": "no-solver"}
        report = self.assert_agrees("classes.json", "--model", "classes.model", *INTERP, env=bare)
        self.assertIn("4 pass", report)

    def test_a_struct_without_rand_members_is_random_on_both_sides(self):
        (self.folder / "tb.sv").write_text(
            "module tb; typedef struct { int a, b; } s_t;"
            " class c; rand s_t s; constraint few { s.a inside {[1:9]}; } endclass c h = new;"
            " initial begin #1 void'(h.randomize()); $display(h.s.a, h.s.b); $finish; end endmodule"
        )
        self.assertIn("4 pass", self.assert_agrees("tb.sv", *INTERP))

    def planted(self, constant, replacement):
        """Compares the design as if the import had got a constant wrong."""

        def edit(text):
            self.assertIn(constant, text)
            return text.replace(constant, replacement)

        (self.folder / "wrong.json").write_text(edit((self.folder / "small.json").read_text()))
        program, _, text = (self.folder / "small.model").read_bytes().rpartition(b"\n")
        label = json.loads(text)
        label["trailing_design"] = edit(label["trailing_design"])
        wrong = self.folder / "wrong.model"
        wrong.write_bytes(program + b"\n" + json.dumps(label).encode())
        wrong.chmod(0o755)
        words = ["compare", "wrong.json", "--model", wrong, *INTERP, "--cycles", 200]
        return self.taro(*words, status=1).stderr

    def test_wrong_solutions_and_wrong_calls_are_differences(self):
        (self.folder / "small.sv").write_text(SMALL)
        self.taro("import", "small.sv", "-o", "small.json")
        self.taro("compare", "small.json", "--save-model", "small.model")
        self.assert_agrees("small.json", "--backend", "cpu", "--lanes", 20, "--cycles", 200)
        self.assertIn("solution breaks small.sv:3", self.planted('1234"', '1235"'))
        self.assertIn("small.sv:11: taro-sim made no such call", self.planted('"bd"', '"b0"'))
        self.assertIn("Verilator has missed a call", self.planted('"bd"', '"fff"'))

    def test_bench_gives_no_ratio_where_only_verilators_lanes_end_at_once(self):
        (self.folder / "tb.sv").write_text(
            "module tb(input clk); bit m[8]; int i = 7;"
            " always @(posedge clk) begin m[i++] = 1; if (m[0]) $stop; end endmodule"
        )
        words = ["tb.sv", "--whole", *INTERP, "--cycles", 100, "--repeat", 1, "--seconds", 0.01]
        self.assertIn("do not compare", self.taro("bench", *words, status=2).stderr)

    def test_bench_times_the_solver_and_needs_one(self):
        (self.folder / "small.sv").write_text(SMALL)
        words = ["bench", "small.sv", *INTERP, "--cycles", 10, "--repeat", 1, "--seconds", 0.01]
        for more in ([], ["--whole"]):
            done = self.taro(*words, *more, "--results", "bench.json")
            report = self.read_json("bench.json")
            without = report["without_solver"]
            self.assertGreater(without["one_process"], report["verilator"]["one_process"])
            self.assertLess(without["ratio_all_cores"], report["ratio_all_cores"])
            self.assertIn(f"Without that: {without['ratio_per_core']:.2f} times", done.stdout)
            done = self.taro(*words, *more, status=3, env={"VERILATOR_SOLVER": "no-solver"})
            self.assertIn("put z3 on PATH", done.stderr)
