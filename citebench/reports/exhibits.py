"""What a task shows beside its scores, as files."""

from citebench._support.frames import as_frame
from citebench.reports.escaping import spreadsheet
from citebench.reports.figures import svg_of
from citebench.tasks.exhibits import Exhibit, GroupedLines


def exhibit_file(exhibit: Exhibit) -> tuple[str, str]:
    """The suffix and the text of the file that holds an `exhibit`."""
    if isinstance(exhibit, GroupedLines):
        return ".svg", svg_of(exhibit)
    return ".csv", spreadsheet(as_frame(exhibit, "An exhibit that is no GroupedLines"))
