"""SystemVerilog expressions that know their text, and their value by IEEE 1800 11.6 and 11.8.

`code(width, signed)` is Python for the value in a context of that type, as an unsigned number.
It reads each variable under its SystemVerilog name, and is compiled once for a whole search."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Term:
    text: str
    width: int
    signed: bool
    code: Callable[[int, bool], str]

    @property
    def own(self):
        """The value where nothing around it has a say in its type."""
        return self.code(self.width, self.signed)


def mask(width):
    return (1 << width) - 1


def number(code, width, signed):
    """The code of a value that may be negative."""
    return f"(({code} ^ {1 << width - 1}) - {1 << width - 1})" if signed else code


def operand(text, width, signed, code):
    """One whose value does not depend on its context, which only extends it."""
    return Term(text, width, signed, lambda w, s: f"({number(f'({code})', width, s)} & {mask(w)})")


def integer(value):
    return unary("-", integer(-value)) if value < 0 else operand(str(value), 32, True, value)


def sized(value, width, signed):
    return operand(f"{width}'{'s' if signed else ''}h{value:x}", width, signed, value)


def common(*terms):
    return max(t.width for t in terms), all(t.signed for t in terms)


def unary(op, a):
    return Term(
        f"({op}{a.text})", a.width, a.signed, lambda w, s: f"({op}{a.code(w, s)} & {mask(w)})"
    )


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return a - b * quotient(a, b)


def binary(op, a, b):
    def code(w, s):
        if op not in "/%":
            return f"(({a.code(w, s)} {op} {b.code(w, s)}) & {mask(w)})"
        name = "quotient" if op == "/" else "remainder"
        return f"({name}({number(a.code(w, s), w, s)}, {number(b.code(w, s), w, s)}) & {mask(w)})"

    return Term(f"({a.text} {op} {b.text})", *common(a, b), code)


def shift(op, a, count):
    def code(w, s):
        value = number(a.code(w, s), w, s and op == ">>>")
        return f"(({value} {op[:2]} min({count.own}, 99)) & {mask(w)})"

    return Term(f"({a.text} {op} {count.text})", a.width, a.signed, code)


def choice(condition, a, b):
    return Term(
        f"({condition.text} ? {a.text} : {b.text})",
        *common(a, b),
        lambda w, s: f"({a.code(w, s)} if {condition.own} else {b.code(w, s)})",
    )


def truth(text, code):
    return operand(text, 1, False, f"bool({code})")


def compare(op, a, b):
    w, s = common(a, b)
    code = f"{number(a.code(w, s), w, s)} {op} {number(b.code(w, s), w, s)}"
    return truth(f"({a.text} {op} {b.text})", code)


def logical(op, a, b):
    return truth(f"({a.text} {op} {b.text})", f"{a.own} {'and' if op == '&&' else 'or'} {b.own}")


def negation(a):
    return truth(f"(!{a.text})", f"not {a.own}")


def within(a, low, high):
    return f"({compare('>=', a, low).own} and {compare('<=', a, high).own})"


def range_text(low, high):
    return low.text if low is high else f"[{low.text}:{high.text}]"


def inside(a, ranges):
    """All the operands are compared in one type."""
    w, s = common(a, *(bound for r in ranges for bound in r))
    wide = operand(a.text, w, s, a.code(w, s))
    text = ", ".join(range_text(*r) for r in ranges)
    return truth(f"({a.text} inside {{{text}}})", " or ".join(within(wide, *r) for r in ranges))


def select(a, high, low):
    code = f"{a.own} >> {low} & {mask(high - low + 1)}"
    return operand(f"{a.text}[{high}:{low}]", high - low + 1, False, code)


def concatenation(a, b):
    code = f"{a.own} << {b.width} | {b.own}"
    return operand(f"{{{a.text}, {b.text}}}", a.width + b.width, False, code)


def with_sign(a, signed):
    return operand(f"${'' if signed else 'un'}signed({a.text})", a.width, signed, a.own)


def cast(a, width):
    code = f"{a.code(max(width, a.width), a.signed)} & {mask(width)}"
    return operand(f"{width}'({a.text})", width, a.signed, code)


def ones(a):
    return operand(f"$countones({a.text})", 32, True, f"bin({a.own}).count('1')")


def compiled(names, code):
    functions = {"quotient": quotient, "remainder": remainder}
    return eval(f"lambda {', '.join(names)}: {code}", functions)
