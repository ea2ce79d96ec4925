"""Random designs that also have processes that wait.

They have no races: a process shares only what it assigns with <=, and every delay has a fraction,
so that none ends on an edge of an outer clock. Time passes after every <=, and no loop repeats one
at once, because Verilator makes such a process's updates in the order of the text.
"""

from designs import Design


class TimedDesign(Design):
    def loop(self, targets, arrow, depth):
        if targets[0] in self.timed:
            return self.assignment(targets, arrow)
        return super().loop(targets, arrow, depth)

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
