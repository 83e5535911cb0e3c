"""A figure as the content of a file or a part of a page."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from typing import Literal

from lxml import etree

from citebench._support.files import digest
from citebench.reports.escaping import plain
from citebench.reports.figures.chart import Chart, Drawable, Panels

# Raise it when the same data should look different, so that stored figures are drawn again.
_STYLE_VERSION = 1
# Machines differ in the last digits of a logarithm.
_SIGNIFICANT_DIGITS = 6
_REFERENCE = re.compile(r"(^#|url\(#)([\w-]+)")
_GEOMETRY = {"d", "x", "y", "width", "height"}
_BEYOND_ONE_DECIMAL = re.compile(r"(?<=\.\d)\d+")


def image_of(figure: Drawable, format: Literal["svg", "pdf", "png"]) -> bytes:
    """The content of a file that shows the `figure` in this `format`."""
    return svg_of(figure).encode() if format == "svg" else _drawn(figure, format)


def svg_of(figure: Drawable, prefix: str = "") -> str:
    """The `figure` as an `<svg>` element, which is also a whole file.

    Its ids begin with `prefix`. Give each figure of one HTML page another.
    """
    parser = etree.XMLParser(remove_blank_text=True, remove_comments=True)
    svg = etree.fromstring(_drawn(figure, "svg"), parser)
    # Matplotlib's style sheet would apply to the whole of a page.
    etree.strip_elements(svg, "{*}metadata", "{*}style")
    svg.set("stroke-linejoin", "round")
    _prefix_ids(svg, prefix)
    for element in svg.iterdescendants():
        for name in _GEOMETRY.intersection(element.attrib):
            element.set(name, _BEYOND_ONE_DECIMAL.sub("", " ".join(element.get(name).split())))
    svg.set("role", "img")
    svg.set("aria-label", plain(_description(figure)))
    return etree.tostring(svg, encoding="unicode") + "\n"


def data_digest(figure: Drawable) -> str:
    """A hash of all that the `figure` shows. No machine or Matplotlib version changes it."""
    return digest([_STYLE_VERSION, _rounded(figure)])


def _drawn(figure: Drawable, format: str) -> bytes:
    from citebench.reports.figures.drawing import draw  # Matplotlib is slow to import

    return draw(figure, format)


def _prefix_ids(svg: etree._Element, prefix: str) -> None:
    """Put the `prefix` before each id that something refers to, and drop the other ids."""
    referred_to = set()
    for element in svg.iter():
        for name, value in element.items():
            if reference := _REFERENCE.search(value):
                referred_to.add(reference[2])
                element.set(name, _REFERENCE.sub(rf"\g<1>{prefix}\g<2>", value))
    for element in svg.iterfind(".//*[@id]"):
        if (name := element.attrib.pop("id")) in referred_to:
            element.set("id", prefix + name)


def _description(figure: Drawable) -> str:
    if isinstance(figure, Chart):
        return f"{figure.up.title} by {figure.across.title}"
    if isinstance(figure, Panels):
        return "; ".join(dict.fromkeys(_description(chart) for _, chart in figure.charts))
    return f"{figure.up} by {figure.across}"


def _rounded(value: object) -> object:
    """The `value` as nested lists of text, which keep the order of a dict."""
    if is_dataclass(value):
        return _rounded(vars(value))
    if isinstance(value, Mapping):
        return _rounded(list(value.items()))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_rounded(item) for item in value]
    return f"{value:.{_SIGNIFICANT_DIGITS}g}" if isinstance(value, float) else str(value)
