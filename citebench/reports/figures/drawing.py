"""Draws figures with Matplotlib, without pyplot. Lengths are in inches.

The margins of a site's many figures are fixed, because a layout engine draws each figure twice.
"""

import warnings
from io import BytesIO
from itertools import count, takewhile
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from citebench.reports.escaping import plain
from citebench.reports.figures.chart import (
    COLOURS,
    CREATOR,
    Axis,
    Chart,
    Drawable,
    Line,
    Panels,
)
from citebench.tasks.exhibits import GroupedLines

_STYLE = {
    # Users' text stays text: it is no formula, and a browser can search and select it.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, which publishers ask for
    "svg.hashsalt": "citebench",  # the same ids each time
    "font.sans-serif": ["DejaVu Sans"],
    "savefig.dpi": 150,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#dddddd",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
# Without a date, the same figure makes the same file.
_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None, "Creator": CREATOR},
}

_WIDTH = 6.0
_LEFT = 1.0
_MARGIN = 0.25
_PLOT_HEIGHT = 3.0
_BELOW_PLOT = 0.5
_LEGEND_ROW = 0.2
_LEGEND_CHARACTERS = 66
_MOST_TICKS = 7
_BAND_OPACITY = 0.2
_LONE_BAND_POINTS = 13
_SMALL_PRINT = 7.5
# Once the colours run out, they come again with other strokes.
_STROKES = ("solid", "dotted", "dashdot")

_PANELS_IN_A_ROW = 3
_PANEL_HEIGHT = 0.4
_PANEL_GAP = 0.25
_PANEL_CHARACTERS = 26
_GROUP_HEADING = 0.35
_MOST_IN_A_GROUP = 30

# A paper's column and its page, and type that is a little smaller than its text.
_COLUMN_WIDTH = 3.4
_PAGE_WIDTH = 7.0
_CHART_HEIGHT = 2.2
_PAPER_POINTS = 8
_CHARACTERS_IN_AN_INCH = 14
_LEGEND_HANDLE_CHARACTERS = 6
_MARKER_POINTS = 3.5
_MOST_MARKED_POINTS = 30
# With these, lines can be told apart in black and white.
_MARKERS = "osD^vPX*"

LegendEntry = tuple[Artist, str]


def draw(figure: Drawable, format: str) -> bytes:
    """The `figure` as Matplotlib writes it in this `format`, whatever the user's own style is."""
    content = BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        if format == "svg":
            # The viewer draws the text, with fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        _canvas_of(figure).savefig(content, format=format, metadata=_METADATA.get(format))
    return content.getvalue()


def draw_chart(chart: Chart) -> Figure:
    """A Matplotlib figure of the `chart`, with its legend below."""
    canvas = Figure()
    axes = canvas.add_subplot()
    entries = [
        entry for place, line in enumerate(chart.lines) for entry in _add_line(axes, line, place)
    ]
    _set_axis(axes, "x", chart.across)
    _set_axis(axes, "y", chart.up)

    legend_height = _add_legend(canvas, [entry for entry in entries if entry[1]])
    height = _MARGIN + _PLOT_HEIGHT + _BELOW_PLOT + legend_height
    canvas.set_size_inches(_WIDTH, height)
    canvas.subplots_adjust(
        left=_LEFT / _WIDTH,
        right=1 - _MARGIN / _WIDTH,
        top=1 - _MARGIN / height,
        bottom=(_BELOW_PLOT + legend_height) / height,
    )
    return canvas


def draw_panels(figure: Panels) -> Figure:
    """A Matplotlib figure with the charts of the `figure` in a grid, and their legend below."""
    rows = ceil(len(figure.charts) / _PANELS_IN_A_ROW)
    columns = ceil(len(figure.charts) / rows)
    canvas = Figure(layout="constrained")
    handles = {}
    for number, (title, chart) in enumerate(figure.charts, 1):
        axes = canvas.add_subplot(rows, columns, number)
        for place, line in enumerate(chart.lines):
            (handles[line.name], _), *_ = _add_line(axes, line, place, marked=True)
        _set_axis(axes, "x", chart.across, _MOST_TICKS - columns)
        _set_axis(axes, "y", chart.up)
        if chart.up.scale == "linear":  # with equally many decimals, as 0.8, 1.0 and 1.2
            axes.yaxis.set_major_formatter(ticker.ScalarFormatter(useOffset=False))
        axes.set_title(plain(title), size=_PAPER_POINTS, weight="bold")
        axes.tick_params(labelsize=_PAPER_POINTS - 1)
        axes.xaxis.label.set_fontsize(_PAPER_POINTS)
        axes.yaxis.label.set_fontsize(_PAPER_POINTS)

    width = _COLUMN_WIDTH if columns == 1 else _PAGE_WIDTH
    longest = max(map(len, handles)) + _LEGEND_HANDLE_CHARACTERS
    across = max(1, int(width * _CHARACTERS_IN_AN_INCH / longest))
    entries = [(handle, name) for name, handle in handles.items()]
    _legend(canvas, entries, loc="outside lower center", ncols=across, fontsize=_PAPER_POINTS)
    canvas.set_size_inches(width, rows * _CHART_HEIGHT + _LEGEND_ROW * ceil(len(entries) / across))
    return canvas


def _canvas_of(figure: Drawable) -> Figure:
    if isinstance(figure, Chart):
        return draw_chart(figure)
    return draw_panels(figure) if isinstance(figure, Panels) else draw_groups(figure)


def draw_groups(figure: GroupedLines) -> Figure:
    """A Matplotlib figure with a small panel for each line of the `figure`, or for a sample."""
    canvas = Figure()
    # One set of axes, in inches from the top left, is far quicker than one for each panel.
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    lengths = [len(line) for lines in figure.groups.values() for line in lines.values()]
    pitch = (_WIDTH - _MARGIN) / _PANELS_IN_A_ROW
    step = (pitch - _MARGIN) / max([2, *lengths])
    top = 0.0
    for number, (title, lines) in enumerate(figure.groups.items()):
        shown = list(lines)[:: ceil(len(lines) / _MOST_IN_A_GROUP) or 1]
        sample = f"{len(shown)} of {len(lines):,} shown" if len(shown) < len(lines) else len(lines)
        top += _GROUP_HEADING
        axes.text(_MARGIN, top, plain(f"{title} ({sample})"), weight="bold")
        paths = []
        for place, name in enumerate(shown):
            row, column = divmod(place, _PANELS_IN_A_ROW)
            left = _MARGIN + pitch * column
            bottom = top + (row + 1) * (_PANEL_GAP + _PANEL_HEIGHT)
            _add_panel(axes, name, left, bottom, pitch - _MARGIN)
            points = enumerate(lines[name])
            paths.append([(left + step * x, bottom - _PANEL_HEIGHT * y) for x, y in points])
        axes.add_collection(LineCollection(paths, colors=_colour(number), linewidths=1))
        top += ceil(len(shown) / _PANELS_IN_A_ROW) * (_PANEL_GAP + _PANEL_HEIGHT)
    top += _GROUP_HEADING
    axes.text(_MARGIN, top, plain(f"Across: {figure.across}. Up: {figure.up}."))
    axes.set(xlim=(0, _WIDTH), ylim=(top + _MARGIN, 0))
    canvas.set_size_inches(_WIDTH, top + _MARGIN)
    return canvas


def _add_panel(axes: Axes, name: str, left: float, bottom: float, width: float) -> None:
    top = bottom - _PANEL_HEIGHT
    axes.add_artist(Rectangle((left, top), width, _PANEL_HEIGHT, facecolor="#f2f2f2"))
    axes.text(left, top, _shortened(name, _PANEL_CHARACTERS), size=_SMALL_PRINT, va="bottom")


def _add_line(axes: Axes, line: Line, place: int, *, marked: bool = False) -> list[LegendEntry]:
    number = place if line.colour is None else line.colour
    stroke = _STROKES[number // len(COLOURS) % len(_STROKES)]
    is_one_point = len(line.x) == 1
    (drawn,) = axes.plot(
        line.x,
        np.array(line.y, np.float64),
        color=_colour(number),
        linestyle="dashed" if line.dashed else stroke,
        marker="o" if is_one_point else "",
    )
    if marked and len(line.x) <= _MOST_MARKED_POINTS:
        drawn.set(marker=_MARKERS[number % len(_MARKERS)], markersize=_MARKER_POINTS)
    if line.band is None:
        return [(drawn, line.name)]
    # Around one point a band has no area, so its edge must show it.
    shade = axes.fill_between(
        line.x,
        line.band.low,
        line.band.high,
        color=_colour(number),
        alpha=_BAND_OPACITY,
        linewidth=_LONE_BAND_POINTS if is_one_point else 0,
    )
    return [(drawn, line.name), (shade, line.band.name)]


def _add_legend(canvas: Figure, entries: list[LegendEntry]) -> float:
    """Returns the height that the legend takes."""
    if not entries:
        return 0
    columns = 2 if max(len(name) for _, name in entries) < _LEGEND_CHARACTERS / 2 else 1
    _legend(canvas, entries, loc="lower center", ncols=columns)
    return _LEGEND_ROW * ceil(len(entries) / columns) + _MARGIN / 2


def _legend(canvas: Figure, entries: list[LegendEntry], **placing: Any) -> None:
    handles, names = zip(*entries, strict=True)
    legend = canvas.legend(handles, [" "] * len(names), **placing)
    # Named afterwards, since some Matplotlib versions leave out a name that begins with `_`.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(_shortened(name, _LEGEND_CHARACTERS))


def _set_axis(axes: Axes, side: str, axis: Axis, most_ticks: int = _MOST_TICKS) -> None:
    """Give the `x` or `y` `side` its title, scale, ends and ticks."""
    drawn = getattr(axes, f"{side}axis")
    drawn.set_label_text(plain(axis.title))
    if axis.scale == "counts":
        getattr(axes, f"set_{side}scale")("function", functions=(np.arcsinh, np.sinh))
    elif axis.scale == "log":
        getattr(axes, f"set_{side}scale")("log")
    low, high = getattr(axes, f"get_{side}lim")()
    least, most = drawn.get_data_interval()
    if axis.from_zero and least >= 0:
        low = 0
    elif axis.from_zero and most <= 0:
        high = 0
    if axis.scale == "log":
        low, high = 10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high))
    axes.set(**{f"{side}lim": (low, high)})

    drawn.set_minor_locator(ticker.NullLocator())
    drawn.set_major_formatter("{x:.0f}" if axis.scale == "whole" else "{x:,.10g}")
    if axis.labels:
        drawn.set_ticks(range(len(axis.labels)), axis.labels)
    elif axis.scale == "whole":
        drawn.set_major_locator(ticker.MaxNLocator(most_ticks, integer=True, min_n_ticks=1))
    elif axis.scale == "counts":
        drawn.set_major_locator(ticker.FixedLocator(_round_counts(high)))


def _round_counts(most: float) -> list[int]:
    """0, 1, 3, 10, 30 and so on up to `most`, or only the powers of ten if those are many."""
    powers = list(takewhile(lambda power: power <= most, (10**digits for digits in count())))
    between = [3 * power for power in powers] if 2 * len(powers) <= _MOST_TICKS + 1 else []
    return sorted(tick for tick in [0, *powers, *between] if tick <= most)


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _shortened(text: str, most: int) -> str:
    line = plain(str(text))
    return line if len(line) <= most else line[: most - 1] + "…"
