"""Random designs that also have processes that wait.

They have no races: a process shares only what it assigns with <=, and every delay has a fraction,
so that none ends on an edge of an outer clock. Time passes after every <=, and no loop repeats one
at once, because Verilator makes such a process's updates in the order of the text. The designs
also make clocks of their own, and some have a delay on their flops.
"""

from designs import Design

# A clock `c` with the half period `h`, in which `=` is either kind of assignment.
CLOCKS = [
    "logic {c} = 0; always #{h} {c} {to} {flip};",
    "logic {c} = 0; always begin {c} {to} 0; #{h}; {c} {to} 1; #({h} + 1); end",
    "logic {c}; initial begin {c} = 0; while (1) #{h} {c} {to} {flip}; end",
    "logic {c}; initial begin {c} = 0; #20; end always #{h} {c} {to} {flip};",
    "logic {c} = 0; real {c}_h; initial begin {c}_h = {h}; forever #({c}_h) {c} {to} {flip}; end",
    "logic {c} = 0; initial fork forever #{h} {c} {to} {flip}; join_none",
    "logic {c} = 0; task {c}_run(real h); forever #h {c} {to} {flip}; endtask"
    " initial {c}_run({h});",
    "logic {c} = 0, {c}_fast = 0;"
    " always #{h} begin if ({c}_fast) {c} {to} {flip}; {c}_fast {to} !{c}_fast; end",
    "logic {c} = 0; int {c}_n = 0; always #{h} begin {c} {to} {flip}; {c}_n++; end",
    "logic {c} = 0, {c}_up = 0; initial begin repeat (3) #{h} {c} {to} {flip}; {c}_up = 1;"
    " forever #{h} {c} {to} {flip}; end",
    "wire {c}; assign #{h} {c} = {flip};",
]


class TimedDesign(Design):
    def loop(self, targets, arrow, depth):
        if targets[0] in self.timed or "#" in arrow:
            return self.assignment(targets, arrow)
        return super().loop(targets, arrow, depth)

    def flop_arrow(self):
        return f"<= #{self.flop_delay}" if self.flop_delay and not self.chance(4) else "<="

    def add_own_clock(self):
        self.names += 1
        c = f"own{self.names}"
        flip = self.dice.choice([f"~{c}", f"!{c}", f"{c} ^ 1'b1", f"{c} + 1'b1", f"{c} === 1'b0"])
        h = f"{self.dice.randint(2, 9)}.{self.dice.choice([137, 211, 379])}"
        to = self.dice.choice(["=", "<="])
        self.declarations.append(self.dice.choice(CLOCKS).format(c=c, h=h, to=to, flip=flip))
        self.clocks += [c, c]

    def delay(self):
        if self.chance(3):
            return f"#({self.sized(3, 1)} + 0.001)"
        return f"#{self.dice.randint(0, 9)}.00{self.dice.randint(1, 3)}"

    def pause(self):
        kind = self.dice.randrange(8)
        if kind < 3:
            return f"{self.delay()};"
        edge = f"@({self.dice.choice(['pos', 'pos', 'neg'])}edge {self.dice.choice(self.clocks)})"
        if kind == 3:
            return f"repeat ({self.sized(2, 1)} + 1) {edge};"
        if kind == 4:
            v = self.dice.choice(self.registers)
            level = f"{self.delay()} wait ({'!' * self.chance(2)}(^{v.name}));"
            return level if self.chance(2) else f"@({v.name});"
        return f"{edge};"

    def step(self, targets, depth):
        kind = self.dice.randrange(12) if depth > 0 else 11
        if kind < 2:
            arms = [self.sequence(targets, depth - 1) for _ in range(self.dice.randint(1, 2))]
            return f"if ({self.condition(1)}) {' else '.join(arms)}"
        if kind == 2:
            return f"repeat ({self.dice.randint(1, 3)}) {self.sequence(targets, depth - 1)}"
        if kind == 3 and len(targets) > 1:
            arms = (self.sequence([target], depth - 1) for target in targets)
            return f"fork {' '.join(arms)} join"
        if kind == 4 and depth == 2:
            return self.task_call(targets, depth - 1)
        if kind == 5:
            return f"{self.dice.choice(targets).name} <= $time; {self.pause()}"
        return f"{self.statement(targets, '<=', 1)} {self.pause()}"

    def sequence(self, targets, depth):
        steps = (self.step(targets, depth) for _ in range(self.dice.randint(1, 3)))
        return f"begin {' '.join(steps)} end"

    def task_call(self, targets, depth):
        argument = self.fresh("p")
        self.variables.append(argument)
        body = self.sequence(targets, depth)
        self.variables.pop()
        name = f"task_{argument.name}"
        header = f"task automatic {name}(input {argument.type()} {argument.name});"
        self.items.append(f"{header} {body} endtask")
        return f"{name}({self.any(1)});"

    def build(self):
        self.flop_delay = self.dice.choice([None, "1", "0.25"])
        for _ in range(self.dice.choice([0, 0, 1, 1, 2])):
            self.add_own_clock()
        groups = [
            [self.declare("s", initial=self.chance(2)) for _ in range(self.dice.randint(1, 2))]
            for _ in range(self.dice.randint(1, 2))
        ]
        self.timed = [v for group in groups for v in group]
        self.variables += self.timed
        super().build()
        self.registers = [v for v in self.shown if v.name[0] in "rs"]
        for group in groups:
            self.items.append(f"always begin @(posedge clk); {self.sequence(group, 2)} end")
