"""Charts as SVG text, which is the same byte for byte on every machine, and needs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from math import ceil, floor, log10

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 56, 425, 14, 250
_LINE = 18
_MOST_IN_A_CLUSTER = 30
Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """`ticks` label some values. The first and the last are the ends."""

    title: str
    ticks: Mapping[float, str]

    @classmethod
    def linear(cls, title: str, low: float, high: float) -> "Axis":
        """Round ticks that enclose the range."""
        rough = (high - low or abs(high) or 1) / 5
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        first = floor(low / step)
        values = [step * number for number in range(first, max(first + 1, ceil(high / step)) + 1)]
        return cls(title, {value: f"{round(value, 9):,g}" for value in values})

    @classmethod
    def named(cls, title: str, names: Sequence[object]) -> "Axis":
        """The values 0, 1, ... under these names, of which at most eight are written."""
        every = ceil(len(names) / 8)
        ticks: dict[float, str] = {
            place: str(name) for place, name in enumerate(names) if place % every == 0
        }
        return cls(title, {-0.5: "", **ticks, len(names) - 0.5: ""})

    def share(self, value: float) -> float:
        low, high = min(self.ticks), max(self.ticks)
        return min(1.0, max(0.0, (value - low) / (high - low)))


class Chart:
    """Marks on two axes, with a legend below."""

    def __init__(self, across: Axis, up: Axis) -> None:
        self._across, self._up = across, up
        self._legend: list[tuple[str, str]] = []
        self._shapes = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, across.title)]
        self._shapes.append(
            f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 12, up.title)}</g>'
        )
        for value, label in across.ticks.items():
            self._shapes.append(_text(self._place((value, 0))[0], _BOTTOM + 18, label))
        for value, label in up.ticks.items():
            y = self._place((0, value))[1]
            self._shapes += [
                f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" stroke="#ddd"/>',
                _text(_LEFT - 6, y + 4, label, "end"),
            ]

    def line(
        self,
        points: Sequence[Point],
        name: str = "",
        *,
        colour: int | None = None,
        dashed: bool = False,
    ) -> None:
        number = len(self._legend) if colour is None else colour
        dashes = ' stroke-dasharray="6 3"' if dashed or number >= len(COLOURS) else ""
        pen = f'stroke="{COLOURS[number % len(COLOURS)]}" stroke-width="2" stroke-linecap="round" fill="none"{dashes}'
        # Its first point twice, so that a line of one point shows as a dot.
        self._shapes.append(f'<polyline points="{self._path([*points[:1], *points])}" {pen}/>')
        if name:
            self._legend.append((name, pen))

    def band(
        self, lower: Sequence[Point], upper: Sequence[Point], name: str = "", colour: int = 0
    ) -> None:
        self._shapes.append(
            f'<polygon points="{self._path([*lower, *upper[::-1]])}" fill="{COLOURS[colour]}" opacity=".2"/>'
        )
        if name:
            self._legend.append(
                (name, f'stroke="{COLOURS[colour]}" stroke-width="10" opacity=".2"')
            )

    def numbered_dot(self, point: Point, number: int, name: str, colour: int = 0) -> None:
        x, y = self._place(point)
        dot = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="8" fill="{COLOURS[colour]}" stroke="white"/>'
        label = _text(x, y + 3.5, str(number), style=' fill="white" font-size="10"')
        self._shapes.append(f"<g><title>{escape(name)}</title>{dot}{label}</g>")

    def svg(self) -> str:
        shapes, top = list(self._shapes), _BOTTOM + 56
        for place, (name, pen) in enumerate(self._legend):
            y = top + _LINE * place
            shapes += [
                f'<path d="M{_LEFT} {y - 4}h24" {pen}/>',
                _text(_LEFT + 32, y, _shortened(name, 52), "start"),
            ]
        return _svg(
            f"{self._up.title} by {self._across.title}", top + _LINE * len(self._legend) - 8, shapes
        )

    def _place(self, point: Point) -> Point:
        return _LEFT + (_RIGHT - _LEFT) * self._across.share(point[0]), _BOTTOM - (
            _BOTTOM - _TOP
        ) * self._up.share(point[1])

    def _path(self, points: Sequence[Point]) -> str:
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in map(self._place, points))


def line_chart(across: Axis, title: str, lines: Mapping[str, Sequence[float]]) -> str:
    """A line for each name, over the values 0, 1, ... of `across`."""
    values = [value for line in lines.values() for value in line]
    chart = Chart(across, Axis.linear(title, min(0, *values), max(values)))
    for name, line in lines.items():
        chart.line(list(enumerate(line)), name)
    return chart.svg()


def sequences_by_cluster(papers: Sequence[tuple[int, str, Sequence[float]]]) -> str:
    """Small lines of values from 0 to 1, from each paper's cluster, name and sequence."""
    shapes, top, columns = [], 0.0, 3
    width, longest = _WIDTH / columns, max(len(sequence) for _, _, sequence in papers)
    for cluster, group in groupby(
        sorted(papers, key=lambda paper: paper[0]), lambda paper: paper[0]
    ):
        members = list(group)
        shown = members[:: ceil(len(members) / _MOST_IN_A_CLUSTER)]
        sample = f", {len(shown)} of them shown" * (len(shown) < len(members))
        shapes.append(
            _text(
                6,
                top + 18,
                f"Cluster {cluster}: {len(members)} papers{sample}",
                "start",
                ' font-weight="bold"',
            )
        )
        for place, (_, name, sequence) in enumerate(shown):
            x, y = 6 + width * (place % columns), top + 42 + 56 * (place // columns)
            points = " ".join(
                f"{x + (width - 14) * step / longest:.1f},{y + 30 - 30 * value:.1f}"
                for step, value in enumerate(sequence)
            )
            shapes.append(_text(x, y - 4, _shortened(name, 24), "start", ' font-size="10"'))
            shapes.append(
                f'<rect x="{x:.1f}" y="{y:.1f}" width="{width - 14:.1f}" height="30" fill="#f2f2f2"/>'
            )
            shapes.append(
                f'<polyline points="{points}" fill="none" stroke="{COLOURS[(cluster - 1) % len(COLOURS)]}"/>'
            )
        top += 26 + 56 * ceil(len(shown) / columns)
    shapes.append(
        _text(
            6, top + 14, "Across: citing papers, oldest first. Up: their share of praise.", "start"
        )
    )
    return _svg("Sentiment sequences by cluster", top + 22, shapes)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _text(x: float, y: float, text: str, anchor: str = "middle", style: str = "") -> str:
    printable = "".join(filter(str.isprintable, text))  # XML allows no control character
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{style}>{escape(printable)}</text>'


def _svg(title: str, height: float, shapes: list[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height:.0f}" width="{1.3 * _WIDTH:.0f}" '
        f'font-family="sans-serif" font-size="12" role="img" aria-label="{escape(title)}">'
    )
    return "\n".join(
        [opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"]
    )
