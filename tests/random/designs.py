"""Random designs without races: logic, processes, memories, latches and clocks of every kind."""

import random

from expressions import Array, Expressions, Variable

INPUT_BITS = 130

# The inputs are often zero, all ones or a power of two, which random bits never are.
TOP = """
module top(input clk, input clk2, input rst, input [{msb}:0] a, b, c, input [29:0] shape,
           {outputs});
  function automatic [{msb}:0] shaped(input [{msb}:0] value, input [9:0] how);
    case (how[2:0])
      0: return 0;
      1: return '1;
      2: return {bits}'d1 << how[9:3];
      3: return value >> how[9:3];
      default: return value;
    endcase
  endfunction
  wire [{msb}:0] x = shaped(a, shape[9:0]);
  wire [{msb}:0] y = shaped(b, shape[19:10]);
  wire [{msb}:0] z = shaped(c, shape[29:20]);
{instances}
endmodule
"""


class Design(Expressions):
    def __init__(self, seed):
        super().__init__(random.Random(seed))
        self.seed = seed
        self.declarations = []
        self.items = []
        self.modules = []
        self.shown = []
        self.clocks = ["clk"] * 4 + ["clk2"] * self.chance(3)
        self.resets = [("posedge rst", "rst")]
        self.names = 0
        self.build()

    def fresh(self, stem, width=None):
        self.names += 1
        low = self.dice.choice([0, 0, 0, 0, 1, 5, -3])
        width = width or self.width()
        return Variable(f"{stem}{self.names}", width, self.chance(3), low, self.chance(8))

    def declare(self, stem, width=None, initial=False):
        v = self.fresh(stem, width)
        if self.chance(8):
            fields = tuple(self.width() for _ in range(self.dice.randint(2, 3)))
            v = Variable(v.name, sum(fields), fields=fields)
        elif self.chance(8):
            rows = self.dice.randint(2, 5)
            v = Variable(v.name, rows * min(v.width, 40), rows=rows)
        value = f" = {self.constant(v.width)}" if initial else ""
        self.declarations.append(f"{v.type()} {v.name}{value};")
        self.shown.append(v)
        return v

    def assignment(self, targets, arrow):
        target = self.dice.choice(targets)
        if isinstance(target, Array):
            place = self.word(target) + (self.select(target.word) if self.chance(3) else "")
        else:
            place = target.name + (self.select(target) if self.chance(3) else "")
        other = self.dice.choice(targets)
        if other is not target and isinstance(other, Variable) and self.chance(3):
            place = f"{{{place}, {other.name}}}"
        elif arrow == "=" and self.chance(6):
            arrow = self.dice.choice(["+=", "^=", "|=", "-="])
        return f"{place} {arrow} {self.any(self.dice.randint(1, 3))};"

    def case(self, targets, arrow, depth):
        width = self.dice.randint(1, 4)
        style = self.dice.choice(["case ({})", "casez ({})", "casex ({})", "case ({}) inside"])
        wild = style != "case ({})"
        arms = []
        for value in self.dice.sample(range(1 << width), self.dice.randint(1, min(4, 1 << width))):
            label = self.pattern(width) if wild else f"{width}'d{value}"
            arms.append(f"{label}: {self.statement(targets, arrow, depth)}")
        if self.chance(2):
            arms.append(f"default: {self.statement(targets, arrow, depth)}")
        return f"{style.format(self.sized(width, 1))} {' '.join(arms)} endcase"

    def loop(self, targets, arrow, depth):
        """Its bound may depend on data, and it may be left early."""
        self.names += 1
        counter = Variable(f"i{self.names}", 32, True)
        bound = self.sized(2, 1) if self.chance(3) else self.dice.randint(1, 4)
        self.variables.append(counter)
        body = self.statement(targets, arrow, depth)
        if self.chance(3):
            body = f"if ({self.condition(1)}) {self.dice.choice(['break', 'continue'])}; {body}"
        self.variables.pop()
        i = counter.name
        if self.chance(4):
            start = f"automatic int {i} = {self.sized(3, 1)};"
            return f"begin {start} while ({i} != 0) begin {i} >>= 1; {body} end end"
        return f"for (int {i} = 0; {i} < 4 && {i} < {bound}; {i}++) begin {body} end"

    def statement(self, targets, arrow, depth):
        kind = self.dice.randrange(10) if depth > 0 else 9
        if kind < 3:
            arms = [self.block(targets, arrow, depth - 1) for _ in range(self.dice.randint(1, 2))]
            return f"if ({self.condition(1)}) {' else '.join(arms)}"
        if kind == 3:
            return self.case(targets, arrow, depth - 1)
        if kind == 4:
            return self.loop(targets, arrow, depth - 1)
        return self.assignment(targets, arrow)

    def block(self, targets, arrow, depth):
        lines = [self.statement(targets, arrow, depth) for _ in range(self.dice.randint(1, 2))]
        return f"begin {' '.join(lines)} end"

    def add_function(self):
        result, *arguments = (self.fresh(stem) for stem in "fpq")
        outer, self.variables = self.variables, list(arguments)
        first = self.any(2)
        body = self.statement([result], "=", 2)
        early = f"if ({self.condition(1)}) return {self.any(1)};" * self.chance(2)
        self.variables = outer
        ports = ", ".join(f"input {v.type()} {v.name}" for v in arguments)
        self.items.append(
            f"function automatic {result.type()} {result.name}({ports});\n"
            f"    {result.name} = {first}; {early} {body}\n  endfunction"
        )
        self.functions.append(result.name)

    def add_assign(self):
        v = self.declare("w")
        value = self.any(3)
        if self.chance(12):
            value = f"{{<<{self.dice.choice([1, 3, 8])}{{{self.sized(v.width, 2)}}}}}"
        self.items.append(f"assign {v.name} = {value};")
        self.variables.append(v)

    def add_combinational(self):
        targets = [self.declare("c") for _ in range(self.dice.randint(1, 2))]
        defaults = " ".join(f"{v.name} = {self.any(1)};" for v in targets)
        self.variables += targets
        self.items.append(f"always_comb begin {defaults}\n    {self.block(targets, '=', 2)} end")

    def add_table(self):
        """An array that one block fills, changes and reads."""
        array = Array(self.fresh("a"), [(0, self.dice.randint(2, 5))])
        words = ", ".join(self.any(1) for _ in range(array.bounds[0][1]))
        self.declarations.append(array.declaration() + ";")
        self.arrays.append(array)
        changes = self.block([array], "=", 1)
        self.items.append(f"always_comb begin {array.word.name} = '{{{words}}}; {changes} end")

    def add_instance(self):
        """The ports of its module are of other widths than what they are connected to."""
        result, *ports = (self.fresh(stem) for stem in "opq")
        outer = self.variables, self.arrays, self.functions
        self.variables, self.arrays, self.functions = ports, [], []
        body = f"assign {result.name} = {self.any(3)};"
        self.variables, self.arrays, self.functions = outer
        name = f"part{self.seed}_{self.names}"
        inputs = "".join(f"input {v.type()} {v.name}, " for v in ports)
        header = f"module {name}({inputs}output {result.type()} {result.name});"
        self.modules.append(f"{header} {body} endmodule\n")
        v = self.declare("w")
        self.items.append(f"{name} u{self.names}({self.leaf()}, {self.leaf()}, {v.name});")
        self.variables.append(v)

    def add_latch(self):
        """Its gate is one bit of one source, and so has no glitches."""
        v = self.declare("l")
        gate = self.dice.choice(["clk", "!clk", f"z[{self.dice.randrange(8)}]"])
        self.items.append(f"always_latch if ({gate}) {v.name} = {self.any(2)};")
        self.variables.append(v)

    def add_ripple(self):
        """A loop through one vector, which is none bit by bit."""
        width = self.dice.randint(2, 8)
        self.names += 1
        v = Variable(f"k{self.names}", width)
        self.declarations.append(f"{v.type()} {v.name};")
        carried = f"{{{v.name}[{width - 2}:0], {self.sized(1, 1)}}}"
        self.items.append(f"assign {v.name} = {carried} ^ {self.sized(width, 1)};")
        self.shown.append(v)
        self.variables.append(v)

    def add_clock(self):
        self.names += 1
        name, source = f"clock{self.names}", self.dice.choice(self.clocks)
        if self.chance(2):
            self.declarations.append(f"logic {name} = 0;")
            self.items.append(f"always @(posedge {source}) {name} <= !{name};")
        else:
            self.declarations.append(f"logic {name}, {name}_on;")
            self.items.append(f"always_latch if (!{source}) {name}_on = {self.condition(1)};")
            self.items.append(f"assign {name} = {source} & {name}_on;")
        self.clocks += [name, name]

    def add_reset(self):
        self.names += 1
        name = f"reset{self.names}"
        low = self.chance(2)
        self.declarations.append(f"logic {name} = {int(low)};")
        test = f"{self.sized(2, 1)} {'!=' if low else '=='} 2'd1"
        self.items.append(f"always @(negedge clk) {name} <= {test};")
        self.resets.append((f"negedge {name}", f"!{name}") if low else (f"posedge {name}", name))

    def flop_arrow(self):
        return "<="

    def add_process(self, targets):
        """A blocking temporary of its own carries a value from one statement to the next."""
        edge = f"{'neg' if self.chance(5) else 'pos'}edge {self.dice.choice(self.clocks)}"
        arrow = self.flop_arrow()
        temporary = self.fresh("t")
        self.declarations.append(f"{temporary.type()} {temporary.name};")
        opening = f"{temporary.name} = {self.any(2)}; {self.statement([temporary], '=', 1)}"
        self.variables.append(temporary)
        body = f"begin {opening}\n    {self.block(targets, arrow, 2)} "
        body += " ".join(self.assignment([target], arrow) for target in targets) + " end"
        self.variables.pop()
        if self.chance(3):
            reset_edge, reset = self.dice.choice(self.resets)
            # In Verilator, a block with a delay misses the edge of `rst` at time zero.
            edge += f" or {reset_edge}" * (self.chance(2) and (arrow == "<=" or reset != "rst"))
            body = f"if ({reset}) {targets[0].name} {arrow} {self.constant()}; else {body}"
        self.items.append(f"always @({edge}) {body}")

    def add_array(self):
        sizes = [self.dice.choice([2, 3, 4, 5, 16, 40]) for _ in range(1 + self.chance(4))]
        array = Array(self.fresh("m"), [(self.dice.choice([0, 0, 0, 2]), size) for size in sizes])
        self.declarations.append(array.declaration() + ";")
        self.arrays.append(array)
        if self.chance(3):
            name, indices = array.word.name, "ij"[: len(sizes)]
            word = name + "".join(f"[{index}]" for index in indices)
            value = f"{self.constant()} * ({' + '.join(indices)})"
            self.items.append(f"initial foreach ({name}[{', '.join(indices)}]) {word} = {value};")

    def build(self):
        for source in "xyz":
            v = self.fresh("in")
            self.declarations.append(f"wire {v.type()} {v.name} = {source}[{v.width - 1}:0];")
            self.variables.append(v)
        if self.chance(3):
            self.add_function()
        groups = [
            [self.declare("r", initial=self.chance(2)) for _ in range(self.dice.randint(1, 2))]
            for _ in range(self.dice.randint(1, 2))
        ]
        for group in groups:
            self.variables += group
            if self.chance(3):
                self.add_array()
                group.append(self.arrays[-1])
        kinds = {
            self.add_assign: 6,
            self.add_combinational: 3,
            self.add_table: 0.6,
            self.add_instance: 0.8,
            self.add_latch: 1,
            self.add_ripple: 0.4,
            self.add_clock: 1.2,
            self.add_reset: 0.5,
        }
        for add in self.dice.choices(list(kinds), list(kinds.values()), k=self.dice.randint(2, 5)):
            add()
        for group in groups:
            self.add_process(group)

    def output_width(self):
        return sum(v.width for v in self.shown)

    def text(self):
        ports = f"input clk, clk2, rst, input [{INPUT_BITS - 1}:0] x, y, z"
        shown = ", ".join(v.name for v in self.shown)
        lines = [*self.declarations, *self.items, f"assign out = {{{shown}}};"]
        body = "".join(f"  {line}\n" for line in lines)
        output = f"output [{self.output_width() - 1}:0] out"
        header = f"module design{self.seed}({ports}, {output});"
        return f"{''.join(self.modules)}{header}\n{body}endmodule\n"


def pack(designs):
    """The text of a module `top`, whose output outN is that of design N."""
    outputs = ", ".join(f"output [{d.output_width() - 1}:0] out{d.seed}" for d in designs)
    instances = "\n".join(f"  design{d.seed} u{d.seed}(.*, .out(out{d.seed}));" for d in designs)
    top = TOP.format(msb=INPUT_BITS - 1, bits=INPUT_BITS, outputs=outputs, instances=instances)
    return "`timescale 1ns/1ps\n" + "\n".join(d.text() for d in designs) + top
