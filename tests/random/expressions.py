"""Random Verilog expressions, away from the places where Verilator departs from IEEE 1800."""

from dataclasses import dataclass

WIDTHS = [1, 1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 17, 31, 32, 32, 33, 48, 63, 64, 65, 96, 97, 130]
ARITHMETIC = ["+", "-", "&", "|", "^", "~^", "+", "-", "*"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "===", "!=="]
UNARY = ["~", "-", "+", "!", "&", "|", "^", "~&", "~|", "~^"]


@dataclass
class Variable:
    name: str
    width: int
    signed: bool = False
    low: int = 0
    ascending: bool = False
    rows: int = 1  # of a packed array, whose width this divides
    fields: tuple = ()  # the widths in a packed structure

    def is_vector(self):
        return self.rows == 1 and not self.fields

    def type(self):
        if self.fields:
            members = " ".join(
                f"logic {'signed ' * (w % 2)}[{w - 1}:0] f{i};" for i, w in enumerate(self.fields)
            )
            return f"struct packed {{ {members} }}"
        if self.rows > 1:
            return f"logic [{self.rows - 1}:0][{self.width // self.rows - 1}:0]"
        return f"logic {'signed ' * self.signed}{self.range(0, self.width)}"

    def range(self, offset, width):
        ends = [self.low + offset + width - 1, self.low + offset]
        return "[{}:{}]".format(*(ends[::-1] if self.ascending else ends))


@dataclass
class Array:
    word: Variable
    bounds: list  # of (lowest index, size)

    def declaration(self):
        ranges = "".join(f"[{low}:{low + size - 1}]" for low, size in self.bounds)
        return f"{self.word.type()} {self.word.name} {ranges}"


class Expressions:
    """Makes expressions from what is in `variables`, `arrays` and `functions`."""

    def __init__(self, dice):
        self.dice = dice
        self.variables = []
        self.arrays = []
        self.functions = []
        self.widths = dice.sample(WIDTHS, 3) + [dice.randint(1, 9)]

    def chance(self, odds):
        return self.dice.randrange(odds) == 0

    def width(self):
        return self.dice.choice(self.widths)

    def constant(self, width=None):
        width = width or self.width()
        top = 1 << width
        corners = [0, 1, top - 1, top >> 1, self.dice.randrange(width + 2) % top]
        value = self.dice.choice(corners) if self.chance(2) else self.dice.randrange(top)
        return f"{width}'{'s' * self.chance(3)}h{value:x}"

    def variable(self):
        return self.dice.choice(self.variables[-6:] if self.chance(2) else self.variables)

    def sized(self, width, depth):
        """Unsigned, and of that width in any context."""
        return f"$unsigned({width}'({self.any(depth)}))"

    def index(self, low, size):
        """From low to low + size - 1."""
        bits = (size - 1).bit_length()
        if bits == 0 or self.chance(4):
            return str(low + self.dice.randrange(size))
        index = self.sized(bits, 1)
        if size < 1 << bits:
            index = f"({index} % {bits}'d{size})"
        return f"(int'({index}) + ({low}))" if low else index

    def select(self, v):
        """A part of the variable that lies inside it."""
        if v.fields:
            field = self.dice.randrange(len(v.fields))
            return f".f{field}" + self.select(Variable("", v.fields[field])) * self.chance(3)
        if v.rows > 1:
            inner = self.select(Variable("", v.width // v.rows)) * self.chance(3)
            return f"[{self.index(0, v.rows)}]{inner}"
        width = self.dice.randint(1, v.width)
        kind = self.dice.randrange(5)
        if kind == 0:
            return f"[{self.index(v.low, v.width)}]"
        if kind == 1:
            return f"[{self.index(v.low, v.width - width + 1)} +: {width}]"
        if kind == 2:
            return f"[{self.index(v.low + width - 1, v.width - width + 1)} -: {width}]"
        return v.range(self.dice.randint(0, v.width - width), width)

    def word(self, array):
        return array.word.name + "".join(f"[{self.index(*bound)}]" for bound in array.bounds)

    def leaf(self):
        return self.constant() if self.chance(6) else self.variable().name

    def part(self, _depth):
        if self.arrays and self.chance(2):
            array = self.dice.choice(self.arrays)
            return self.word(array) + (self.select(array.word) if self.chance(4) else "")
        v = self.variable()
        return v.name + self.select(v)

    def arithmetic(self, depth):
        return f"({self.any(depth)} {self.dice.choice(ARITHMETIC)} {self.any(depth)})"

    def unary(self, depth):
        operator = self.dice.choice(UNARY)
        return f"({operator}{self.any(depth)})"

    def shift(self, depth):
        amount = self.any(depth) if self.chance(6) else self.sized(self.dice.randint(1, 8), depth)
        return f"({self.any(depth)} {self.dice.choice(['<<', '>>', '>>>', '<<<'])} {amount})"

    def division(self, depth):
        """Never by -1, since Verilator gets that wrong for the most negative value."""
        width = max(2, self.width())
        sign = self.dice.choice(["$signed", "$unsigned"])
        divisor = f"{{{self.sized(width - 1, depth)}, 1'b0}}"
        operator = self.dice.choice("/%")
        return f"({sign}({self.sized(width, depth)}) {operator} {sign}({divisor}))"

    def power(self, depth):
        sign = self.dice.choice(["$signed", "$unsigned"])
        return f"({self.any(depth)} ** {sign}({self.sized(self.dice.randint(1, 4), depth)}))"

    def conditional(self, depth):
        return f"({self.condition(depth)} ? {self.any(depth)} : {self.any(depth)})"

    def concatenation(self, depth):
        parts = ", ".join(self.any(depth) for _ in range(self.dice.randint(1, 3)))
        return (
            f"{{{self.dice.randint(2, 3)}{{{self.leaf()}}}}}" if self.chance(4) else f"{{{parts}}}"
        )

    def cast(self, depth):
        cast = self.dice.choice(["$signed", "$unsigned", "signed'", f"{self.width()}'"])
        return f"{cast}({self.any(depth)})"

    def builtin(self, _depth):
        name = self.dice.choice(["$countones", "$onehot", "$onehot0", "$clog2"])
        return f"$unsigned(32'({name}({{{self.variable().name}}})))"

    def call(self, depth):
        if not self.functions:
            return self.cast(depth)
        return f"{self.dice.choice(self.functions)}({self.any(depth)}, {self.any(depth)})"

    def membership(self, depth):
        low = self.dice.randrange(12)
        items = f"4'd{self.dice.randrange(16)}, [4'd{low}:4'd{low + 3}], {self.pattern(4)}"
        return f"({self.sized(4, depth)} inside {{{items}}})"

    def pattern(self, width):
        return f"{width}'b" + "".join(self.dice.choice("01?") for _ in range(width))

    def condition(self, depth):
        kind = self.dice.randrange(8)
        if kind == 0 and depth > 0:
            operator = self.dice.choice(["&&", "||"])
            return f"({self.condition(depth - 1)} {operator} {self.condition(depth - 1)})"
        if kind == 1:
            return self.membership(max(0, depth - 1))
        if kind < 5:
            return f"({self.any(depth)} {self.dice.choice(COMPARISONS)} {self.any(depth)})"
        v = self.variable()
        return (
            f"{v.name}[{v.low + self.dice.randrange(v.width)}]" if v.is_vector() else f"(^{v.name})"
        )

    def any(self, depth):
        if depth <= 0 or self.chance(6):
            return self.leaf()
        kinds = {
            self.arithmetic: 10,
            self.part: 5,
            self.unary: 3,
            self.shift: 4,
            self.conditional: 3,
            self.condition: 2,
            self.concatenation: 3,
            self.cast: 3,
            self.division: 1,
            self.power: 0.3,
            self.builtin: 0.7,
            self.call: 1,
        }
        return self.dice.choices(list(kinds), list(kinds.values()))[0](depth - 1)
