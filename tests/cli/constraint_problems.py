"""Random classes with constraints, small enough to be solved by trying every value."""

import copy
import itertools
import random
from collections import defaultdict
from dataclasses import dataclass, field

import constraint_terms as t

MOST_ASSIGNMENTS = 3000
SCENES, DRAWS = 4, 250

HANDLES = {
    "plain": ["C handle = o;"],
    "derived": ["Base other = new;", 'Base handle = $test$plusargs("other") ? other : Base\'(o);'],
    "nested": [
        "class Outer; rand C inner; function new(C c); inner = c; endfunction endclass",
        "Outer handle = new(o);",
    ],
}


def grouped(values, key):
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return list(groups.values())


@dataclass
class Variable:
    name: str
    width: int
    signed: bool
    items: tuple = ()  # of an enum
    length: int = 0  # of an array; the greatest, if its size is random
    dimension: str = ""
    low: int = 0

    @property
    def is_sized(self):
        return self.dimension in ("[]", "[$]")

    def values(self):
        own = self.items or range(1 << self.width)
        if not self.dimension:
            return list(own)
        sizes = range(self.length + 1) if self.is_sized else [self.length]
        return [v for size in sizes for v in itertools.product(own, repeat=size)]

    def term(self, text=None, code=None):
        return t.operand(text or self.name, self.width, self.signed, code or self.name)

    def element(self, index):
        return self.term(f"{self.name}[{index}]", f"{self.name}[{index} - {self.low}]")

    def size(self):
        return t.operand(f"{self.name}.size()", 32, True, f"len({self.name})")

    def label(self, value):
        return f"{self.name.upper()}{value}"

    def declaration(self):
        kind = f"bit {'signed ' if self.signed else ''}[{self.width - 1}:0]"
        return f"{f'{self.name}_t' if self.items else kind} {self.name}{self.dimension};"

    def typedef(self):
        items = ", ".join(f"{self.label(v)} = {v}" for v in self.items)
        return f"typedef enum bit [{self.width - 1}:0] {{{items}}} {self.name}_t;"

    def literal(self, value):
        if self.dimension:
            return f"'{{{', '.join(map(str, value))}}}" if value else "{}"
        return self.label(value) if self.items else str(value)

    def printing(self, prefix):
        name = prefix + self.name
        if not self.dimension:
            return f'$write(" %0h", {name});'
        return f'$write(" :"); foreach ({name}[i]) $write("%0h:", {name}[i]);'

    def parse(self, word):
        return tuple(int(w, 16) for w in word.split(":") if w) if self.dimension else int(word, 16)


@dataclass
class Rule:
    """`turn` is the code of what it has solved first. `weight` is that value's, in a `dist`."""

    text: str
    code: str = "True"
    is_soft: bool = False
    turn: str = ""
    weight: str = "1"


@dataclass
class Scene:
    """The values before a series of calls, and the variables and blocks that are switched off."""

    values: dict
    off: set = field(default_factory=set)


class Problem:
    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.is_std = self.chance(0.15)
        self.variables = self.draw_variables()
        self.state = [self.draw_vector(f"s{i}") for i in range(2)]
        self.table = Variable(
            "table_q", self.pick(2, 3), self.chance(0.3), length=2, dimension="[$]"
        )
        self.everything = [*self.variables, *self.state, self.table]
        self.scalars = [v for v in self.variables if not v.dimension]
        self.arrays = [v for v in self.variables if v.dimension]
        self.locals = []  # the terms of a `foreach`
        self.is_filled = any(v.is_sized for v in self.arrays) and self.chance(0.5)
        self.blocks = {"sizes": [self.draw_size(v) for v in self.arrays if v.is_sized]}
        names = [f"c{i}" for i in range(self.random.randint(1, 3))]
        self.blocks |= {name: [] for name in names}
        self.blocks["with"] = []
        for name in names + ["with"] * self.chance(0.4):
            self.blocks[name] += [self.draw_rule() for _ in range(self.pick(1, 1, 2))]
        switches = [] if self.is_std else [v.name for v in self.variables] + names
        self.switches = [name for name in switches if self.chance(0.15)]
        self.scenes = [self.draw_scene() for _ in range(SCENES)]
        self.setting = self.pick("plain", "derived", "plain" if self.blocks["with"] else "nested")

    def chance(self, p):
        return self.random.random() < p

    def pick(self, *choices):
        return self.random.choice(choices)

    # ---- variables ----

    def draw_vector(self, name):
        return Variable(name, self.random.randint(1, 5), self.chance(0.3))

    def draw_variable(self, name, kind):
        v = self.draw_vector(name)
        if kind == "enum":
            items = self.random.sample(range(8), self.random.randint(2, 5))
            return Variable(name, 3, False, tuple(items))
        if kind != "vector":
            v.width, v.length = self.pick(1, 2, 2, 3), self.pick(2, 3)
            v.low = self.pick(0, 0, 2) if kind == "fixed" else 0
            fixed = f"[{v.low}:{v.low + v.length - 1}]"
            v.dimension = fixed if kind == "fixed" else self.pick("[]", "[$]")
        return v

    def draw_variables(self):
        while True:
            kinds = ["vector"] + [
                self.pick("vector", "vector", "enum") for _ in range(self.pick(0, 1, 2))
            ]
            kinds += self.pick(
                [], [], ["fixed"], ["sized"], ["sized"], ["fixed", "sized"], ["sized"] * 2
            )
            found = [self.draw_variable(f"v{i}", kind) for i, kind in enumerate(kinds)]
            count = 1
            for v in found:
                count *= len(v.values())
            if 16 <= count <= MOST_ASSIGNMENTS:
                return found

    def draw_scene(self):
        values = {v.name: self.pick(*v.values()) for v in self.everything}
        return Scene(values, {name for name in self.switches if self.chance(0.5)})

    # ---- expressions ----

    def draw_constant(self):
        if self.chance(0.6):
            return t.integer(self.random.randint(-2, 9))
        width = self.random.randint(1, 6)
        return t.sized(self.random.getrandbits(width), width, self.chance(0.4))

    def draw_bound(self):
        return self.pick(*self.state).term() if self.chance(0.35) else self.draw_constant()

    def draw_sum(self, v):
        if self.chance(0.3):
            # Without the cast, Verilator lets the sum of a fixed array grow with its context.
            text = f"{v.name}.sum()" if v.is_sized else f"{v.width}'({v.name}.sum())"
            return v.term(text, f"sum({v.name}) & {t.mask(v.width)}")
        item = t.cast(v.term("item", "item"), 32)
        if self.chance(0.4):
            item = t.cast(
                t.compare(self.pick("==", ">"), v.term("item", "item"), self.draw_constant()), 32
            )
        code = f"sum({item.own} for item in {v.name}) & {t.mask(32)}"
        return t.operand(f"({v.name}.sum() with ({item.text}))", 32, item.signed, code)

    def draw_random(self):
        if self.locals and self.chance(0.7):
            return self.pick(*self.locals)
        v = self.pick(*self.variables, *self.scalars)
        if not v.dimension:
            return v.term()
        if v.is_sized or self.chance(0.3):
            return self.pick(*self.scalars).term() if self.locals else self.draw_sum(v)
        return v.element(v.low + self.random.randrange(v.length))

    def draw_value(self, depth):
        if depth == 0 or self.chance(0.3):
            return self.draw_random()
        a = self.draw_value(depth - 1)
        b = self.draw_bound() if self.chance(0.5) else self.draw_value(depth - 1)
        v = self.pick(*self.scalars)
        low = self.random.randrange(v.width)
        return self.pick(
            lambda: t.binary(self.pick(*"+-"), a, b),
            lambda: t.binary(self.pick(*"+-"), b, a),
            lambda: t.binary(self.pick(*"+*&|^"), a, b),
            lambda: t.binary(self.pick(*"/%"), a, t.integer(self.pick(2, 3, 4, -3))),
            lambda: t.shift(
                self.pick("<<", ">>", ">>>"), a, self.pick(t.integer(1), t.select(v.term(), low, 0))
            ),
            lambda: t.unary(self.pick(*"-~"), a),
            lambda: t.choice(self.draw_condition(0), a, b),
            lambda: t.select(v.term(), self.random.randint(low, v.width - 1), low),
            lambda: t.concatenation(v.term(), self.draw_random()),
            lambda: self.pick(
                t.with_sign(a, self.chance(0.5)), t.cast(a, self.pick(2, 4, 8)), t.ones(v.term())
            ),
        )()

    def draw_range(self):
        if self.chance(0.5):
            return (self.draw_bound(),) * 2
        low = self.random.randint(-3, 5)
        high = t.integer(low + self.random.randint(0, 8))
        return self.draw_bound() if self.chance(0.2) else t.integer(low), high

    def draw_inside(self, a):
        """Verilator compares a signed value with unsigned or sized bounds in a way of its own. It
        takes a variable as a single item only where both sides have two states."""
        ranges = [self.draw_range() for _ in range(self.pick(1, 2, 3))]
        is_mixed = a.signed and any(not b.signed or "'" in b.text for r in ranges for b in r)
        a = t.concatenation(t.sized(0, 1, False), a) if is_mixed else a
        return t.inside(
            a, [(r[0], copy.copy(r[1])) for r in ranges] if a.text[0] in "({" else ranges
        )

    def draw_condition(self, depth):
        if depth and self.chance(0.2):
            a, b = self.draw_condition(depth - 1), self.draw_condition(depth - 1)
            return self.pick(t.logical("&&", a, b), t.logical("||", a, b), t.negation(a))
        if self.chance(0.2):
            return self.draw_inside(self.draw_random())
        a = self.draw_value(depth)
        b = self.draw_bound() if self.chance(0.5) else self.draw_value(max(depth - 1, 0))
        return t.compare(self.pick("<", "<=", ">", ">=", "!=", "!=", "=="), a, b)

    def draw_guard(self):
        if self.chance(0.3):
            return t.compare(
                self.pick("<", ">"), self.pick(*self.state).term(), self.draw_constant()
            )
        return self.draw_condition(0)

    # ---- constraints ----

    def draw_size(self, v):
        low = self.pick(t.integer(0), t.integer(1), t.select(self.state[0].term(), 0, 0))
        rule = t.inside(v.size(), [(t.integer(1) if self.is_filled else low, t.integer(v.length))])
        if self.chance(0.7):
            return Rule(f"{rule.text};", rule.own)
        rule = t.logical("&&", rule, t.compare("==", v.size(), self.pick(*self.scalars).term()))
        return Rule(f"{rule.text};", rule.own, turn="0")

    def draw_conditional(self, depth):
        guard, then = self.draw_guard(), self.draw_hard(depth - 1)
        if self.chance(0.5):
            return Rule(f"{guard.text} -> {{ {then.text} }}", f"(not {guard.own} or {then.code})")
        other = self.draw_hard(depth - 1)
        text = f"if ({guard.text}) {{ {then.text} }} else {other.text}"
        return Rule(text, f"({then.code} if {guard.own} else {other.code})")

    def draw_foreach(self, depth):
        v = self.pick(*self.arrays)
        self.locals = [v.element("i")] * 3 + [t.operand("i", 32, True, "i")]
        if self.chance(0.3):
            before = self.pick(
                v.element("i - 1"), t.binary("+", v.element("i - 1"), self.draw_bound())
            )
            rule = t.compare(self.pick(">", ">=", "!="), v.element("i"), before)
            body = Rule(f"if (i > {v.low}) {rule.text};", f"(i == {v.low} or {rule.own})")
        else:
            body = self.draw_hard(depth - 1)
        self.locals = []
        code = f"all({body.code} for i in range({v.low}, {v.low} + len({v.name})))"
        return Rule(f"foreach ({v.name}[i]) {body.text}", code)

    def draw_unique(self):
        first = self.pick(*self.variables)
        alike = [
            v
            for v in self.variables
            if (v.width, v.signed) == (first.width, first.signed) and not v.items
        ]
        if len(alike) < 2 and not first.dimension:
            return self.draw_hard(0)
        values = ", ".join(f"*{v.name}" if v.dimension else v.name for v in alike)
        text = f"unique {{{', '.join(v.name for v in alike)}}};"
        return Rule(text, f"(len({{{values}}}) == len([{values}]))")

    def draw_lookup(self):
        """One that only a loop over state can decide."""
        a, q = self.pick(*self.scalars).term(), self.table
        if self.chance(0.3) and a.signed == q.signed and a.width >= q.width:
            code = f"any({t.compare('==', a, q.term('', 'item')).own} for item in {q.name})"
            return Rule(f"{a.text} inside {{{q.name}}};", code)
        rule = t.compare(self.pick("!=", "!=", ">", "<="), a, q.element("k"))
        code = f"all({rule.own} for k in range(len({q.name})))"
        return Rule(f"foreach ({q.name}[k]) {rule.text};", code)

    def draw_single(self):
        """One element of an array whose size is random."""
        v = self.pick(*(v for v in self.arrays if v.is_sized))
        index = self.pick("0", "$", f"{v.name}.size() - 1") if v.dimension == "[$]" else "0"
        element = v.term(f"{v.name}[{index}]", f"{v.name}[{0 if index == '0' else -1}]")
        rule = t.compare(self.pick("==", "!=", "<"), element, self.draw_bound())
        return Rule(f"{rule.text};", f"({v.name} and {rule.own})")

    def draw_hard(self, depth):
        if not self.locals and self.chance(0.12):
            return self.draw_lookup()
        if not self.locals and self.is_filled and self.chance(0.15):
            return self.draw_single()
        if depth > 0 and self.arrays and not self.locals and self.chance(0.4):
            return self.draw_foreach(depth)
        if depth > 0 and not self.locals and self.chance(0.15):
            return self.draw_unique()
        if depth > 0 and self.chance(0.3):
            return self.draw_conditional(depth)
        condition = self.draw_condition(self.pick(0, 1, 1, 2))
        return Rule(f"{condition.text};", condition.own)

    def draw_dist(self):
        """Its ranges do not overlap, and one that is not empty has a weight."""
        v = self.pick(*self.scalars)
        least = -(1 << v.width - 1) if v.signed else 0
        starts = sorted(
            self.random.sample(range(1 << v.width), min(self.pick(2, 3, 4), 1 << v.width))
        )
        items, weights = [], []
        for start, end in zip(starts, starts[1:] + [1 << v.width], strict=True):
            count, is_shared = self.pick(1, self.random.randint(1, end - start)), self.chance(0.5)
            low = t.integer(least + start)
            high = t.integer(least + start + count - 1) if count > 1 else low
            weight = t.integer(self.random.randint(0 if items else 1, 6))
            if items and self.chance(0.2):
                weight = t.with_sign(self.pick(*self.state).term(), False)
            items.append(f"{t.range_text(low, high)} {':/' if is_shared else ':='} {weight.text}")
            weights.append(
                f"{t.within(v.term(), low, high)} * {weight.own} / {count if is_shared else 1}"
            )
        weight = f"({' + '.join(weights)})"
        return Rule(
            f"{v.name} dist {{{', '.join(items)}}};", f"{weight} > 0", turn=v.name, weight=weight
        )

    def draw_rule(self):
        if self.chance(0.2):
            return self.draw_dist()
        if self.chance(0.12) and len(self.scalars) > 1:
            first, second = sorted(v.name for v in self.random.sample(self.scalars, 2))
            return Rule(f"solve {first} before {second};", turn=first)
        if self.chance(0.15):
            condition = self.draw_condition(self.pick(0, 1))
            return Rule(f"soft {condition.text};", condition.own, is_soft=True)
        return self.draw_hard(2)

    # ---- the text ----

    def block_text(self, *names):
        return (
            "{" + "".join(f"\n    {r.text}" for name in names for r in self.blocks[name]) + "\n  }"
        )

    def constraints_and_objects(self):
        """`handle` leads to `o`, though the tool must allow for another class, or for null."""
        lines = []
        for name, rules in self.blocks.items():
            if rules and name != "with":
                lines.append(f"  constraint {name} {self.block_text(name)}")
            if name == "c0":
                lines += ["endclass", "class C extends Base;"]
        return lines + ["endclass", "C o = new;", *HANDLES[self.setting]]

    def source(self):
        """A module that prints a line for each call: the scene, the result and the variables."""
        everything, prefix = self.everything, "" if self.is_std else "o."
        lines = ["module top;"] + [v.typedef() for v in self.variables if v.items]
        if self.is_std:
            lines += [v.declaration() for v in everything]
            listed = ", ".join(v.name for v in self.variables)
            call = f"std::randomize({listed}) with {self.block_text(*self.blocks)}"
        else:
            lines += ["class Base;"] + [f"  rand {v.declaration()}" for v in self.variables]
            lines += [f"  {v.declaration()}" for v in [*self.state, self.table]]
            lines += self.constraints_and_objects()
            call = "handle.randomize()"
            call += f" with {self.block_text('with')}" if self.blocks["with"] else ""
        lines += ["int ok;", f"initial for (int scene = 0; scene < {SCENES}; scene++) begin"]
        for i, scene in enumerate(self.scenes):
            words = [f"{prefix}{v.name} = {v.literal(scene.values[v.name])};" for v in everything]
            for name in self.switches:
                method = "constraint_mode" if name in self.blocks else "rand_mode"
                words.append(f"o.{name}.{method}({int(name not in scene.off)});")
            lines.append(f"  if (scene == {i}) begin {' '.join(words)} end")
        lines += [f"  repeat ({DRAWS}) begin", f"    ok = {call};"]
        lines += ['    $write("= %0d %0d", scene, ok);']
        lines += [f"    {v.printing(prefix)}" for v in self.variables]
        lines += ["    $display;", "    if (!ok) break;", "    #1;", "  end", "end", "endmodule"]
        return "\n".join(lines) + "\n"

    # ---- the oracle ----

    def rules(self, scene, blocks=None):
        names = [
            name for name in (self.blocks if blocks is None else blocks) if name not in scene.off
        ]
        return [rule for name in names for rule in self.blocks[name]]

    def function(self, scene, code):
        """Of a solution."""
        own = t.compiled([v.name for v in self.everything], code)
        state = [scene.values[v.name] for v in [*self.state, self.table]]
        return lambda solution: own(*solution, *state)

    def solutions(self, scene, blocks=None):
        rules = self.rules(scene, blocks)
        domains = [
            [scene.values[v.name]] if v.name in scene.off else v.values() for v in self.variables
        ]
        holds = self.function(
            scene, " and ".join(["True"] + [r.code for r in rules if not r.is_soft])
        )
        return list(filter(holds, itertools.product(*domains)))

    def preferred(self, scene, solutions):
        """Those that keep the most soft constraints, from the last to the first."""
        for code in [rule.code for rule in reversed(self.rules(scene)) if rule.is_soft]:
            solutions = list(filter(self.function(scene, code), solutions)) or solutions
        return solutions

    def allowed(self, scene, solutions):
        """Sizes are solved before elements, so a soft constraint need hold only if they let it."""
        return {s for group in grouped(solutions, self.sizes) for s in self.preferred(scene, group)}

    def sizes(self, solution):
        return tuple(len(solution[i]) for i, v in enumerate(self.variables) if v.is_sized)

    def chances(self, scene, solutions):
        """Of each solution. None if several things ask to be first, which IEEE 1800 leaves open."""
        firsts = [rule for rule in self.rules(scene) if rule.turn]
        if len(firsts) > 1:
            return None
        first = firsts[0] if firsts else Rule("", turn="0")
        turn, weight = self.function(scene, first.turn), self.function(scene, first.weight)
        found, by_size = {}, grouped(solutions, self.sizes)
        for alike in by_size:
            groups = grouped(alike, turn)
            total = len(by_size) * sum(weight(group[0]) for group in groups)
            found |= {s: weight(s) / total / len(group) for group in groups for s in group}
        return found
