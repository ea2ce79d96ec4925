"""What the front end cannot simulate is refused, or fails the lane, with its place."""

import re
import subprocess

from support import ROOT, VERILATOR, Case

OUT_OF_SCOPE = """\
module tb;
  int value;
  initial $c("value = 1;");
  initial value = 1;
  real base;
  initial #1 base = $ln(base);
  initial #2 value = $dist_normal(value, 1, 2);
endmodule
"""

# What Verilator would give another meaning: the second line of a module, and any other modules.
LOST_MEANINGS = {
    "$shortrealtobits": "real r; initial #1 $display($shortrealtobits(r));",
    "side effect": "int n; logic [3:0] y; function int f(); return n++; endfunction "
    "initial #1 y = {f(), 4'(n)};",
    "before a local parameter": "localparam P = 1; initial begin : b "
    "localparam Q = P; localparam P = 2; $display(Q); end",
    "result of its last call": "typedef int Q[$]; Q q; function Q f(); f.push_back(1); endfunction "
    "initial q = f();",
    "mixed signs": "c #(int) a(); c #(bit [31:0]) b(); endmodule module c #(type T = int); "
    "T v; byte k; initial #1 case (v) k: $display(1); endcase",
    "where signs are mixed": "byte s; initial #1 $display(s inside {-1, 8'd200});",
    "automatic variable i": "initial for (int i = 0; i < 3; i++) fork $display(i); join_none",
    "clocking block that selects": "class c; int x; endclass c all[2]; bus u(); "
    "initial #1 $display(all[u.cb.id].x); endmodule interface bus; bit clk, id; "
    "clocking cb @(posedge clk); input id; endclocking endinterface module unused;",
    "this same module": "m a(), b(); endmodule module m; class c; static int n; endclass "
    "task bump(); c::n++; endtask initial tb.b.bump();",
    "weights are all 0": "int x; initial void'(std::randomize(x) with { x dist {1 := 0}; });",
    "%v": 'wire w; assign (weak0, weak1) w = 1; initial #1 $display("%v", w);',
    "through a port": "wire w; assign w = 0; c u(w); initial #1 $display(w); endmodule "
    "module c(output y); assign (weak0, weak1) y = 1;",
    "a z that a task assigns": "logic m[2]; wire w = m[0]; task t; m[0] = 'z; endtask "
    "assign w = 1; initial begin t; #1 $display(w); end",
}


class Unsupported(Case):
    def message(self, text, status):
        (self.folder / "tb.sv").write_text(text)
        return self.taro("tb.sv", "--top=tb", "--backend=interp", status=status).stderr

    def test_every_place_is_listed(self):
        message = self.message(OUT_OF_SCOPE, 2)
        for place in (
            "tb.sv:3: C++ text in $c",
            "tb.sv:6: a power",
            "tb.sv:7: a $dist_ function",
        ):
            self.assertIn(place, message)

    def test_a_warning_does_not_quote_the_edits(self):
        source = "module tb; bit [1:0] v; int i; initial #1 $display(v[i+:8]); endmodule\n"
        message = self.message(source, 0)
        self.assertIn("$display(v[...\n", message)
        self.assertNotIn("lint_save", message)

    def test_an_initial_value_that_is_taken_only_once_gets_a_warning(self):
        source = """module tb; int q[$], n, outer = n; localparam P = 1;
            always #1 begin int fixed = P; static int meant = n; automatic int fresh = n;
              int popped = q.pop_front();
              $display(fixed, meant, fresh, popped, f(1), g(1), outer); $finish; end
            function int f(int i); int copied = n; return copied + i; endfunction
            function automatic int g(int i); int own = n; return own + i; endfunction
            endmodule"""
        warned = re.findall(r"warning: tb.sv:(\d): (\w+) is static", self.message(source, 0))
        self.assertCountEqual(warned, [("3", "popped"), ("5", "copied")])

    def test_a_driver_that_verilator_does_not_resolve(self):
        case = ROOT / "tests/cases/events/interface_member_from_port_and_assign.sv"
        source = case.read_text().replace("b.valid = y;", "b.valid = y ? y : 1'bz;")
        self.assertRegex(self.message(source, 2), r"tb.sv:5: a driver of .*inner.valid that Veri")

    def test_a_wait_that_draws_a_number(self):
        for use in (
            "initial wait (clk && $urandom % 4 == 0);",
            "initial @(posedge clk iff $urandom_range(1));",
            "function bit f(); /*verilator no_inline_task*/ return $urandom; endfunction"
            " initial wait (f() && clk);",
            "initial @(clk ^ $urandom);",
            "initial $monitor(clk ^ $urandom);",
        ):
            source = f"module tb; bit clk; always #5 clk = !clk;\n{use} endmodule"
            self.assertIn("tb.sv:2: a random number in an expression", self.message(source, 2))

    def test_meanings_that_verilator_loses(self):
        for phrase, body in LOST_MEANINGS.items():
            with self.subTest(phrase):
                message = self.message(f"module tb;\n{body}\nendmodule", 2)
                self.assertRegex(message, f"tb.sv:2: .*{re.escape(phrase)}")

    def test_a_constant_function_does_not_wrap_a_write(self):
        for declaration in "logic [3:0] v", "int v[4]":
            function = f"function int f(int i); {declaration}; v[i] = 1; return v[0]; endfunction"
            body = f"{function} localparam P = f(4); initial $display(P);"
            message = self.message(f"module tb;\n{body}\nendmodule", 2)
            self.assertIn("tb.sv:2", message)
            self.assertIn("a write outside its range", message)

    def test_a_tree_that_has_lost_a_meaning(self):
        flatten = [VERILATOR, "--json-only", "--flatten", "--timing", "-Wno-lint"]
        for body, status, phrase in [
            ("int a; initial begin $monitor(a); #1 a++; end", 2, "$monitor"),
            (
                "int m[8], i; initial begin #1 i = 8; #1 m[i] = 1; #1 $display(m[0]); end",
                1,
                "outside",
            ),
        ]:
            (self.folder / "tb.sv").write_text(f"module tb;\n{body}\nendmodule\n")
            subprocess.run([*flatten, "tb.sv"], cwd=self.folder, capture_output=True, check=True)
            done = self.taro("obj_dir/Vtb.tree.json", "--backend=interp", status=status)
            self.assertRegex(done.stderr, f"tb.sv:2: .*{re.escape(phrase)}")

    def test_a_long_list_is_whole(self):
        calls = "".join(f'initial $c("f{i}();");\n' for i in range(500))
        self.assertEqual(self.message(f"module tb; {calls} endmodule", 2).count(": C++ text"), 500)

    def test_limits_that_only_a_run_can_meet_fail_the_lane(self):
        for body, phrase in {
            "int d[], n = 1 << 25; initial #1 d = new[n];": "tb.d would have more than 16777216",
            "initial forever #1 fork #9999; join_none": "more than 1024 times at once",
            'int m[2]; initial #1 $readmemh("absent.hex", m);': "cannot be read",
        }.items():
            with self.subTest(phrase):
                message = self.message(f"module tb;\n{body}\nendmodule", 1)
                self.assertRegex(message, f"tb.sv:2: .*{phrase}")
