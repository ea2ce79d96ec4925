#!/usr/bin/env python3
"""Draws throughput against lanes, beside Verilator, from the files of `taro-sim bench --results`.

Files whose names agree up to the first dot share a panel, so pico_soc.gpu.json and
pico_soc.cpu.json are two curves of one design.
"""

import argparse
import json
import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

WIDTH, HEIGHT = 430, 320  # of a panel
LEFT, RIGHT, TOP, BOTTOM = 56, 32, 40, 46  # its margins
COLUMNS, LEGEND_ROW, LABEL = 2, 20, 56
INK, GRID, VERILATOR = "#1f2328", "#e1e4e8", "#57606a"
COLOURS = ["#0969da", "#bc4c00", "#1a7f37", "#8250df"]


@dataclass
class Run:
    label: str
    points: list[tuple[int, float]]  # lanes, and lane-cycles a second
    baselines: list[tuple[str, float]]


def read(path: Path) -> Run:
    bench = json.loads(path.read_bytes())
    where = bench["description"]
    if bench["backend"] != "gpu":
        where = f"{bench['threads']} CPU threads ({where})"
    verilator = bench["verilator"]
    baselines = []
    if verilator["measured"]:
        baselines.append(("Verilator, 1 process", verilator["one_process"]))
        if (count := verilator["processes"]) > 1:
            baselines.append((f"Verilator, {count} processes", verilator["all_processes"]))
    points = [(row["lanes"], row["lane_cycles_per_second"]) for row in bench["rows"]]
    if not points or min(value for _, value in points + baselines) <= 0:
        raise ValueError("it has no rates")
    return Run(f"taro-sim on {where}", points, baselines)


def short(value: float) -> str:
    value = float(f"{value:.3g}")
    for size, letter in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if value >= size:
            return f"{value / size:.3g}{letter}"
    return f"{value:.3g}"


def text(x: float, y: float, words: str, anchor: str, colour: str = INK, more: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}" {more}>{escape(words)}</text>'


def line(points: list[tuple[float, float]], colour: str, more: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {more}/>'


def panel(design: str, runs: list[Run], colours: dict[str, str]) -> list[str]:
    """Both axes are logarithmic. Of several measurements of Verilator, the best is drawn."""
    baselines = max((run.baselines for run in runs), key=lambda pairs: [r for _, r in pairs[::-1]])
    points = [point for run in runs for point in run.points]
    rates = [rate for _, rate in points + baselines]
    low, high = math.floor(math.log10(min(rates))), math.floor(math.log10(max(rates) * 1.5)) + 1
    first = math.floor(math.log(min(lanes for lanes, _ in points), 4) + 1e-9)
    last = max(first + 1, math.ceil(math.log(max(lanes for lanes, _ in points), 4) - 1e-9))
    right, bottom = WIDTH - RIGHT, HEIGHT - BOTTOM

    def x(lanes: float) -> float:
        return LEFT + (right - LEFT) * (math.log(lanes, 4) - first) / (last - first)

    def y(rate: float) -> float:
        return bottom - (bottom - TOP) * (math.log10(rate) - low) / (high - low)

    parts = [
        text(LEFT, 22, design, "start", more='font-size="14" font-weight="bold"'),
        text(right, 22, "lane-cycles per second", "end"),
        text((LEFT + right) / 2, HEIGHT - 10, "lanes", "middle"),
    ]
    for rate in (10**power for power in range(low, high + 1)):
        parts.append(line([(LEFT, y(rate)), (right, y(rate))], GRID))
        parts.append(text(LEFT - 8, y(rate) + 4, short(rate), "end"))
    for power in range(first, last + 1, 1 if last - first < 6 else 2):
        parts.append(line([(x(4**power), TOP), (x(4**power), bottom)], GRID))
        parts.append(text(x(4**power), bottom + 18, f"{4**power:,}", "middle"))
    for label, rate in baselines:
        parts.append(line([(LEFT, y(rate)), (right, y(rate))], VERILATOR, 'stroke-dasharray="6 4"'))
        parts.append(text(right - 4, y(rate) - 5, f"{label}: {short(rate)}", "end", VERILATOR))
    for run in runs:
        colour, places = colours[run.label], [(x(lanes), y(rate)) for lanes, rate in run.points]
        parts.append(line(places, colour, 'stroke-width="2"'))
        parts += [f'<circle cx="{a:.1f}" cy="{b:.1f}" r="3" fill="{colour}"/>' for a, b in places]
        (end_x, end_y), final = places[-1], short(run.points[-1][1])
        if end_x < right - LABEL:
            parts.append(text(end_x + 8, end_y + 4, final, "start", colour))
        else:
            parts.append(text(end_x - 4, end_y - 8, final, "end", colour))
    return parts


def chart(designs: dict[str, list[Run]]) -> str:
    labels = dict.fromkeys(run.label for runs in designs.values() for run in runs)
    colours = {label: COLOURS[i % len(COLOURS)] for i, label in enumerate(labels)}
    legend_top = HEIGHT * math.ceil(len(designs) / COLUMNS)
    width, height = WIDTH * min(len(designs), COLUMNS), legend_top + LEGEND_ROW * len(labels) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        "<title>Throughput against lanes, beside Verilator</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for i, (design, runs) in enumerate(designs.items()):
        row, column = divmod(i, COLUMNS)
        place = f'<g transform="translate({column * WIDTH} {row * HEIGHT})">'
        parts += [place, *panel(design, runs, colours), "</g>"]
    for i, (label, colour) in enumerate(colours.items()):
        level = legend_top + LEGEND_ROW * i + 10
        parts.append(line([(LEFT, level), (LEFT + 24, level)], colour, 'stroke-width="2"'))
        parts.append(text(LEFT + 32, level + 4, label, "start"))
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="DESIGN.json")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE.svg")
    arguments = parser.parse_args()
    designs: dict[str, list[Run]] = {}
    for path in sorted(arguments.files):
        try:
            designs.setdefault(path.name.split(".")[0], []).append(read(path))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"cannot read {path} as the results of taro-sim bench: {error}")
    try:
        arguments.output.write_text(chart(designs), encoding="utf-8")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
