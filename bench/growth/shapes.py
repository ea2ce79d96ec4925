"""Designs of a given size, one function for each shape. The top module is `tb`."""

import random

PORTS = "module tb(input clk, input rst, input [31:0] a, b, output logic [31:0] o);"
SCRIPT = """module tb(output logic [31:0] o);
  logic clk = 0;
  logic [31:0] a = 0;
  always #5 clk = ~clk;
  always @(posedge clk) o <= a + 1;
  task put(input [31:0] value); @(negedge clk) a = value; endtask
  task check(input [31:0] value); @(negedge clk) if (o !== value) $error("got %h", o); endtask
  initial begin
{}
    $finish;
  end
endmodule
"""


def words(count: int) -> list[int]:
    dice = random.Random(1)
    return [dice.getrandbits(31) for _ in range(count)]


def clocked(body: str, declarations: str = "") -> str:
    return f"{PORTS}\n{declarations}\nalways @(posedge clk) begin\n{body}\nend\nendmodule\n"


def case_of(head: str, arms: list[str]) -> str:
    return clocked("\n".join([head, *arms, "default: o <= o + 1;", "endcase"]))


def case_rom(size: int) -> str:
    width = size.bit_length()
    arms = [f"{width}'d{i}: o <= {word};" for i, word in enumerate(words(size))]
    return case_of(f"case (a[{width - 1}:0])", arms)


def case_sums(size: int) -> str:
    arms = [f"20'd{3 * i}: o <= b + {word};" for i, word in enumerate(words(size))]
    return case_of("case (a[19:0])", arms)


def case_sparse(size: int) -> str:
    arms = [f"32'd{word}: o <= {i};" for i, word in enumerate(words(size))]
    return case_of("case (a)", arms)


def case_mixed(size: int) -> str:
    forms = ["o <= b ^ {};", "if (b[3]) o <= o + {};", "o[15:0] <= a[15:0] - 16'({});"]
    arms = [f"{i}: {forms[i % 3].format(word)}" for i, word in enumerate(words(size))]
    return case_of(f"case (32'(a[{size.bit_length() - 1}:0]))", arms)


def casez_decoder(size: int) -> str:
    labels = [f"{word & 0xFFFF:016b}" for word in words(size)]
    arms = [f"18'b{x[: i % 16]}??{x[i % 16 :]}: o <= {i};" for i, x in enumerate(labels)]
    return case_of("casez (a[17:0])", arms)


def if_chain(size: int) -> str:
    tests = [f"if (a[15:0] == {i}) o <= {word};" for i, word in enumerate(words(size))]
    return clocked("\n".join(tests))


def script_edges(size: int) -> str:
    return SCRIPT.format("\n".join(f"@(posedge clk); a <= {word};" for word in words(size)))


def script_delays(size: int) -> str:
    lines = [f'a = {word}; #10 if (o !== {word + 1}) $error("got %h", o);' for word in words(size)]
    return SCRIPT.format("\n".join(lines))


def script_tasks(size: int) -> str:
    return SCRIPT.format("\n".join(f"put({word}); check({word + 1});" for word in words(size // 2)))


def script_names(size: int) -> str:
    named = (
        "task automatic expect_sum(input [31:0] value, input string name);"
        ' @(negedge clk) if (o !== value) $error("%s: got %h", name, o); endtask\n  initial'
    )
    lines = [f'put({word}); expect_sum({word + 1}, "sum {word}");' for word in words(size // 2)]
    return SCRIPT.replace("initial", named).format("\n".join(lines))


def array_of(size: int, body: str) -> str:
    return clocked(body, f"logic [31:0] m[{size}], copy[{size}];")


def delay_line(size: int) -> str:
    shift = f"for (int i = 1; i < {size}; i++) m[i] <= m[i - 1];"
    return array_of(size, f"m[0] <= a; {shift} o <= m[{size - 1}];")


def tapped_line(size: int) -> str:
    shift = f"for (int i = 1; i < {size}; i++) m[i] <= m[i - 1];"
    return array_of(size, f"if (b[0]) begin m[0] <= a; {shift} end o <= m[b % {size}];")


def reset_loop(size: int) -> str:
    clear = f"for (int i = 0; i < {size}; i++) m[i] <= 0;"
    return array_of(size, f"if (rst) {clear} else m[a % {size}] <= b; o <= m[b % {size}];")


def copy_loop(size: int) -> str:
    save = f"for (int i = 0; i < {size}; i++) copy[i] <= m[i];"
    return array_of(size, f"m[a % {size}] <= b; if (a[31:28] == 0) {save} o <= copy[b % {size}];")


def sum_loop(size: int) -> str:
    total = f"automatic int sum = 0; for (int i = 0; i < {size}; i++) sum += m[i];"
    return array_of(size, f"{total} m[a % {size}] <= b; o <= sum;")


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(case_rom, case_sums, case_sparse, case_mixed, casez_decoder, if_chain),
        *(script_edges, script_delays, script_tasks, script_names),
        *(delay_line, tapped_line, reset_loop, copy_loop, sum_loop),
    )
}
