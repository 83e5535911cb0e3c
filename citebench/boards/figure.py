"""The figure of error by step, as SVG text, which is the same byte for byte on every machine."""

from html import escape
from itertools import cycle
from math import ceil
from statistics import fmean

from citebench.boards.board import Row

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 480, 20, 300
_TICKS = 5


def steps_of(row: Row) -> list[str]:
    """The slices that are steps of a sequence."""
    return [name for name in row.first.metrics if name.startswith("step_")]


def error_by_step(rows: dict[str, Row]) -> str:
    """A line for each named row."""
    steps = steps_of(next(iter(rows.values())))
    errors = {name: [fmean(row.values(step, "male")) for step in steps] for name, row in rows.items()}
    tick = max(1, ceil(max(map(max, errors.values())) / _TICKS / 0.05)) * 0.05
    across = [_LEFT + (_RIGHT - _LEFT) * (index + 0.5) / len(steps) for index in range(len(steps))]

    def height(error: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * error / (tick * _TICKS)

    def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'

    shapes = [label((_LEFT + _RIGHT) / 2, _BOTTOM + 40, "MALE by step")]
    shapes += [label(x, _BOTTOM + 18, step.removeprefix("step_")) for x, step in zip(across, steps, strict=True)]
    for level in (tick * number for number in range(_TICKS + 1)):
        shapes.append(f'<path d="M{_LEFT} {height(level):.1f}H{_RIGHT}" stroke="#ddd"/>')
        shapes.append(label(_LEFT - 8, height(level) + 4, f"{level:.2f}", "end"))
    for place, ((name, values), colour) in enumerate(zip(errors.items(), cycle(_COLOURS))):
        dashes = ' stroke-dasharray="6 3"' if place >= len(_COLOURS) else ""
        pen = f'stroke="{colour}" stroke-width="2" fill="none"{dashes}'
        points = [(f"{x:.1f}", f"{height(value):.1f}") for x, value in zip(across, values, strict=True)]
        shapes.append(f'<polyline points="{" ".join(map(",".join, points))}" {pen}/>')
        shapes += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points]
        shapes.append(f'<path d="M{_RIGHT + 15} {_TOP + 20 * place}h24" {pen}/>')
        shapes.append(label(_RIGHT + 45, _TOP + 20 * place + 4, name, "start"))
    size = f"0 0 {_RIGHT + 60 + 7 * max(map(len, rows))} {max(_BOTTOM + 50, _TOP + 20 * len(rows))}"
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{size}" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
