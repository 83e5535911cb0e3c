"""A figure in a file that a user names."""

from pathlib import Path

from citebench._support.outputs import Output
from citebench.errors import CitebenchError
from citebench.reports.figures.chart import CREATOR, Drawable
from citebench.reports.figures.images import image_of

_SUFFIXES = (".pdf", ".svg")


def figure_output(path: Path) -> Output:
    """The output at `path`, whose suffix must name a format."""
    if path.suffix.lower() not in _SUFFIXES:
        raise CitebenchError(f"--figure must end in {' or '.join(_SUFFIXES)}, unlike {path}.")
    return Output(path, "figure", lambda present: CREATOR.encode() in present.read_bytes())


def write_figure(figure: Drawable, output: Output) -> None:
    """Draw the `figure` in the `output`, with a mark by which it is known again."""
    if output.path.suffix.lower() == ".pdf":
        content = image_of(figure, "pdf")
    else:
        content = f"<!-- {CREATOR} -->\n".encode() + image_of(figure, "svg")
    with output.writing() as scratch:
        scratch.write_bytes(content)
