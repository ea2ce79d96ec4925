"""Constraints as testbenches write them. test_constraints.py has the random ones."""

from support import Case, backends, design

CALLS = 400


def bench(classes, call="o.randomize()", counted="0"):
    """Calls once in each time step, and prints how often `counted` was true."""
    return f"""module top;
{classes}
initial begin
  automatic C o = new;
  automatic int count = 0;
  repeat ({CALLS}) begin
    if (!{call}) $fatal(1, "no solution");
    count += {counted};
    #1;
  end
  $display("%0d", count);
end
endmodule
"""


class Forms(Case):
    def run_source(self, source):
        return self.taro(
            self.write("top.sv", source), "-Wno-fatal", "--backend=interp", "--verbose"
        )

    def test_solutions_hold(self):
        (lane,) = self.lanes(design("constraint_forms", "-Wno-fatal"), "--backend=interp")
        self.assertEqual(lane["status"], "pass")

    def test_values_are_the_same_everywhere(self):
        """The device draws all of it, except when `k` asks for one of the wide values."""
        classes = """class C;
  rand bit k; rand int x; randc bit [1:0] turn; rand bit [7:0] d[]; int q[$] = {5, 1000};
  constraint c { k dist {0 := 3, 1 := 1}; k -> x inside {q}; d.size() inside {[1:3]}; }
  function void post_randomize(); $display("%0d %0d %0d %0d", k, x, turn, d[0]); endfunction
endclass"""
        words = [self.write("top.sv", bench(classes)), "-Wno-fatal", "--lanes=3", "--cycles=30"]
        runs = [self.lanes(*words, f"--backend={name}") for name in backends()]
        self.assertEqual(len({lane["signature"] for lane in runs[0]}), 3)
        self.assertEqual(runs, [runs[0]] * len(runs))

    def test_a_dist_without_any_weight_has_no_solution(self):
        source = """module top; int x = 7, w;
          initial for (w = 0; w < 2; w++)
            $display("%0d %0d", std::randomize(x) with { x dist {1 := w, 2 := 0}; }, x == 1);
        endmodule"""
        self.assertRegex(self.run_source(source).stdout, r"no solution.*\n0 0\n1 1\n$")

    def test_a_forked_branch_sees_a_later_solution(self):
        source = """module top;
          task automatic run(int v);
            fork $display("%0d", v); join_none
            void'(std::randomize(v) with { v == 2; });
          endtask
          initial run(1);
        endmodule"""
        self.assertEqual(self.run_source(source).stdout, "2\n")

    def test_weights_outlast_failed_tries(self):
        for rules in [
            "k dist {0, 1}; k -> x inside {q};",
            "solve k before x; k -> x inside {q};",
            "k dist {0, 1}; a.size() == 2; k -> a.sum() with (int'(item)) == 30;",
        ]:
            members = "rand bit k; rand int x; rand bit [3:0] a[]; int q[$] = {5, 1000};"
            source = bench(f"class C; {members} constraint c {{ {rules} }} endclass", counted="o.k")
            self.assertAlmostEqual(int(self.run_source(source).stdout), CALLS / 2, None, rules, 60)

    def test_common_forms_need_no_host(self):
        classes = """
class P; rand bit [3:0] n; rand bit [7:0] d[]; constraint c { n > 0; d.size() == n; } endclass
class C;
  rand P p = new;
  rand bit [31:0] lo, hi;
  rand bit [7:0] head[];
  rand int x;
  bit [7:0] q[$] = {3, 200};
  constraint c { p.n < 9; head.size() inside {[1:4]}; head[0] == 8'h55; x inside {q}; }
  constraint e { hi == lo + 7; }
  function void pre_randomize(); e.constraint_mode($urandom_range(9) > 0); endfunction
endclass"""
        advice = "randomize bounds the run"
        self.assertNotIn(advice, self.run_source(bench(classes)).stderr)
        ties = "foreach (head[i]) head[i] == 8'(o.lo + i);"
        self.assertIn(
            advice, self.run_source(bench(classes, f"o.randomize() with {{ {ties} }}")).stderr
        )

    def test_an_impure_value_inside_a_range_from_zero(self):
        source = """module top;
int calls;
function bit [7:0] f(); calls++; return 9; endfunction
initial begin $write("%b%b", f() inside {[0:5]}, f() inside {[0:9]}); $display(" %0d", calls); end
endmodule"""
        self.assertEqual(self.run_source(source).stdout, "01 2\n")

    def test_refusals_have_the_line(self):
        for classes, call, phrase in [
            (
                "class C; rand bit [3:0] x, v[2]; constraint c { x dist {v, 1}; } endclass",
                "o.randomize()",
                "top.sv:2: an array as an item of a `dist`",
            ),
            (
                "class I; int v; endclass class C; rand int x; I i = new; "
                "function I get(); return i; endfunction "
                "function int f(C c); return c.randomize() with { x == (local::get).v; }; "
                "endfunction endclass",
                "o.f(o)",
                "top.sv:2: a constraint or a call of this form",
            ),
        ]:
            done = self.taro(self.write("top.sv", bench(classes, call)), "-Wno-fatal", status=2)
            self.assertIn(phrase, done.stderr)
