"""A strict reader of VCD, which shares nothing with the writer."""

from dataclasses import dataclass, field


@dataclass
class Signal:
    kind: str
    width: int
    code: str
    range: str
    changes: list = field(default_factory=list)

    def at(self, time):
        return [value for when, value in self.changes if when <= time][-1]


def value_of(form, digits):
    """None where it is unknown."""
    if set(digits) == {"x"} or digits.lower() == "nan":
        return None
    return float(digits) if form == "r" else int(digits, 2)


def read(text):
    """The timescale, the signals by their paths, and the times."""
    words = iter(text.split())
    timescale, path, signals, by_code, times = "", [], {}, {}, []
    for word in words:
        body = list(iter(words.__next__, "$end"))
        if word == "$timescale":
            timescale = "".join(body)
        elif word == "$scope":
            path.append(body[1])
        elif word == "$upscope":
            path.pop()
        elif word == "$var":
            changes = by_code.setdefault(body[2], [])
            name = ".".join([*path, body[3]])
            assert name not in signals, name
            signals[name] = Signal(body[0], int(body[1]), body[2], "".join(body[4:]), changes)
        elif word == "$enddefinitions":
            break
    assert not path
    for word in words:
        if word[0] == "#":
            assert not times or int(word[1:]) > times[-1]
            times.append(int(word[1:]))
        elif word[0] in "br":
            by_code[next(words)].append((times[-1], value_of(word[0], word[1:])))
        elif word not in ("$dumpvars", "$dumpall", "$dumpoff", "$dumpon", "$end"):
            by_code[word[1:]].append((times[-1], value_of("b", word[0])))
    return timescale, signals, times
