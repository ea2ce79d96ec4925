"""A string of more than 256 characters is never cut: its lane runs again with more room."""

from support import Case

TAIL = "t" * 256
LONG = f'"head{TAIL}"'
HEAD = f"""string s, tail = "{TAIL}", head = "head", q[$], d[], a[2]; int m[string], w[*], fd;
bit [8*300-1:0] wide = {LONG}, out; struct {{ string s; int n; }} r; byte mem[1];
function automatic int length(string x); return x.len(); endfunction
function automatic int apart(string x); /*verilator no_inline_task*/ return x.len(); endfunction
function automatic string both(); return {{head, tail}}; endfunction
"""
SOURCES = [LONG, "{head, tail}", '$sformatf("%s%s", head, tail)', "string'(wide)"]

# Each shows 1 if it has all of the string @.
USES = [
    "s = @; $display(s.len() == 260);",
    "s <= @; #1 $display(s.len() == 260);",
    "s = #1 @; $display(s.len() == 260);",
    "r = '{@, 1}; $display(r.s.len() == 260);",
    "a = '{tail, @}; $display(a[1].len() == 260);",
    "q.push_back(@); $display(q[0].len() == 260);",
    "q = {tail}; q.insert(0, @); $display(q[0].len() == 260);",
    "q = {tail}; q = {q, string'(@)}; $display(q[1].len() == 260);",
    "q = {tail}; $display(!(@ inside {q}));",
    "m[tail] = 1; $display(m.exists(@) == 0);",
    "w[tail] = 1; $display(w.exists(@) == 0);",
    "$display(length(@) == 260);",
    "$display(apart(@) == 260);",
    "case (@) tail: $display(1'b0); default: $display(1'b1); endcase",
    "case (tail) @: $display(1'b0); default: $display(1'b1); endcase",
    "case (@) {\"d\", tail}: $display(1'b0); default: $display(1'b1); endcase",
    '$display(@ != tail && @ != {"d", tail} && @ < tail);',
    "s = head == tail ? head : @; $display(s.len() == 260);",
    '$sformat(s, "%s", @); $display(s.len() == 260);',
    '$swrite(out, "%s", @); $display(out == wide);',
]
OTHERS = [
    "$display(both() != tail);",
    "s = {2{tail}}; $display(s.len() == 512);",
    '$sformat(s, "%300d", fd); $display(s.len() == 300);',
    '$swrite(out, "%300d", fd); $display(out[8*299+:8] == " ");',
    '$display($sformatf("%300d", fd) != $sformatf("%257d", fd));',
    f"static string own = {LONG}; $display(own.len() == 260);",
    f'localparam string P = {LONG}; $display(P[fd] == "h");',
    f'localparam string P[2] = \'{{{LONG}, "x"}}; $display(P[fd].len() == 260);',
]


class LongStrings(Case):
    def check_whole(self, statements):
        """A plusarg picks the statement, so that one import serves all."""
        for delay in ["", "#1;"]:
            blocks = "".join(
                f'initial if ($test$plusargs("case{i}.")) begin {delay} begin {text} end end\n'
                for i, text in enumerate(statements)
            )
            text = f"module tb; {HEAD}{blocks}initial #5 $finish; endmodule\n"
            (self.folder / "tb.sv").write_text(text)
            self.taro("import", "tb.sv", "--top=tb", "-o", "tb.json")
            for i, statement in enumerate(statements):
                with self.subTest(delay + statement.replace(TAIL, "...")):
                    done = self.taro("tb.json", "--backend=interp", f"+case{i}.")
                    self.assertEqual(done.stdout, "1\n")

    def test_every_use_of_every_source(self):
        for source in SOURCES:
            self.check_whole([use.replace("@", source) for use in USES])

    def test_declarations_and_widths(self):
        for statement in OTHERS:
            self.check_whole([statement])

    def test_a_file_name_is_whole(self):
        folder = "/".join(["f" * 100] * 3)
        self.write(f"{folder}/in.hex", "5a\n")
        (self.folder / "tb.sv").write_text(
            f"""module tb; byte m[1]; initial begin
            $readmemh("{folder}/in.hex", m); #1 $writememh("{folder}/out.hex", m); $finish;
            end endmodule"""
        )
        self.taro("tb.sv", "--top=tb", "--backend=interp")
        self.assertEqual((self.folder / folder / "out.hex").read_text(), "5a\n")
