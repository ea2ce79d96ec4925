"""The results files of campaigns, made without running one."""

import json
import random

HOSTILE = "</script><!--<img src=x onerror=alert(1)><u>&amp;\"'\\ $(x) é\U0001f600\x1b[31m"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")
REFERENCES = [
    {"test": "boot", "seed": 1, "cycles": 100, "limit": 200},
    {"test": "sort[*]", "seed": 2**53 - 1, "cycles": 150, "limit": 300},
]


def campaign(kind, count, **members):
    return {
        "format": 1,
        "campaign": kind,
        "top": "top",
        "run_hash": "1234",
        "backend": "cpu",
        "shard": [0, 1],
        "population": count,
        "sampled": count,
        "planned": count,
        "complete": True,
        "seconds": 1.5,
        "lane_cycles": 1000,
        "replay": {
            "words": ["taro-sim", "my design.sv", "--tests=t.json"],
            "design_words": 1,
            "lists_tests": True,
            "compares": True,
        },
        "references": REFERENCES,
        **members,
    }


def site(instance, name, left=None, right=0, **members):
    shape = {"width": 1}
    if left is not None:
        shape = {"width": abs(left - right) + 1, "left": left, "right": right}
    return {"instance": instance, "name": name, "kind": "register", **shape, **members}


def fault(name, cycle, status, observed=None, detected=None, reference=0):
    """`cycle` is a number for a flip, and otherwise the kind."""
    is_flip = isinstance(cycle, int)
    return {
        "site": name,
        "kind": "flip" if is_flip else cycle,
        "cycle": cycle if is_flip else None,
        "test": REFERENCES[reference]["test"],
        "seed": REFERENCES[reference]["seed"],
        "status": status,
        "observed_at": observed,
        "detected_at": detected,
    }


def few_faults(**members):
    sites = [
        site("top.cpu", "pc", 7, file="cpu.sv", line=12),
        site("top.cpu", "regs[3]", -2, 1),
        site("top.cpu.alu", "carry"),
        site("top.ram", "mem", 3, kind="memory", depth=16, base=-4),
        site("top", "spare", kind="wire"),
    ]
    faults = [
        fault("top.cpu.pc[3]", 12, "silent", 15, reference=1),
        fault("top.cpu.pc[7]", 13, "hung"),
        fault("top.cpu.pc[0]", 10, "detected", 11, 14),
        fault("top.cpu.regs[3][-2]", 0, "masked"),
        fault("top.cpu.regs[3][1]", 5, "detected", None, 6),
        fault("top.cpu.alu.carry", "stuck0", "detected", 0, 40),
        fault("top.cpu.alu.carry", "stuck1", "silent", 0),
        fault("top.ram.mem[-4][3]", 7, "masked"),
        fault("top.ram.mem[11][0]", 8, "detected", 9, 10),
        fault("top.ram.mem[0][1]", 9, "masked"),
    ]
    return campaign("faults", 10, **{"sites": sites, "faults": faults, **members})


def many_faults(count, site_count):
    """The text of a file. Half of the sites are in one instance, and the rest in 100."""
    draw = random.Random(1)
    sites = [
        site("top.flat" if i % 2 else f"top.core{i // 2 % 4}.u{i // 8 % 25}", f"r{i}", 31)
        for i in range(site_count)
    ]
    outcomes = [("silent", "%d", "null"), ("detected", "null", "%d"), ("masked", "null", "null")]
    rows = []
    for i in range(count):
        at, cycle = sites[i % site_count], draw.randrange(10000)
        status, observed, detected = outcomes[i % 3]
        cycles = f'"observed_at": {observed}, "detected_at": {detected}'
        rows.append(
            f'{{"site": "{at["instance"]}.{at["name"]}[{i // site_count % 32}]", "kind": "flip", '
            f'"cycle": {cycle}, "test": "boot", "seed": 1, "status": "{status}", '
            f"{cycles.replace('%d', str(cycle + draw.randrange(100)))}}}"
        )
    head = json.dumps(campaign("faults", count, sites=sites))
    return f'{head[:-1]}, "faults": [{",".join(rows)}]}}'


def mutant(number, source, original, replacement, status, **members):
    """Of the first `original` in the source."""

    def place(offset):
        lines = source[:offset].split("\n")
        return {"line": len(lines), "column": len(lines[-1]) + 1}

    start = source.index(original)
    return {
        "id": str(number),
        "mutatorName": "Operator",
        "location": {"start": place(start), "end": place(start + len(original))},
        "original": original,
        "replacement": replacement,
        "status": status,
        "coveredBy": [] if status == "NoCoverage" else ["0", "1"],
        **members,
    }


ALU = """module alu;
  assign /* é\U0001f600 */ sum = a + b;
  assign less = a < b;
  always_comb if (rare) begin
    x = 1;
    y = 2;
  end
  assign z = p & q;
  assign w = p | q;
endmodule
"""
TOP = "module top;\n  assign done = count == 9;\nendmodule\n"


def few_mutants(**members):
    block = "begin\n    x = 1;\n    y = 2;\n  end"
    in_alu = [
        mutant(1, ALU, "+", "-", "Survived", spread="output", reference=1, cycle=7),
        mutant(2, ALU, "<", "<=", "Killed", reference=0, cycle=3, message="tb.sv:4: wrong"),
        mutant(3, ALU, block, "", "Survived", spread="none", reference=0),
        mutant(4, ALU, "x = 1;", ";", "NoCoverage"),
        mutant(5, ALU, "2", "3", "NoCoverage"),
        mutant(6, ALU, "&", "|", "Survived", spread="signal", reference=0, cycle=0),
        mutant(7, ALU, "|", "&", "NoCoverage"),
    ]
    in_top = [mutant(8, TOP, "==", "!=", "Timeout", reference=1)]
    files = {
        "rtl/alu.sv": {"source": ALU, "mutants": in_alu},
        "top.sv": {"source": TOP, "mutants": in_top},
    }
    return campaign("mutants", 8, **{"files": files, **members})


def shard(whole, index, count):
    """It lists only the sites or the files that it needs."""
    if whole["campaign"] == "faults":
        faults = whole["faults"][index::count]
        names = [each["site"].split("[")[0] for each in faults]
        sites = [s for s in whole["sites"] if f"{s['instance']}.{s['name']}".split("[")[0] in names]
        part = {"faults": faults, "sites": sites, "planned": len(faults)}
    else:
        files = {}
        for path, file in whole["files"].items():
            if mutants := [m for m in file["mutants"] if (int(m["id"]) - 1) % count == index]:
                files[path] = {**file, "mutants": mutants}
        part = {"files": files, "planned": sum(len(file["mutants"]) for file in files.values())}
    return {**whole, **part, "shard": [index, count]}
