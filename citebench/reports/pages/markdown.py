"""Pages as Markdown, which has the blocks that the boards need."""

from collections.abc import Sequence
from urllib.parse import quote

from citebench.reports.escaping import markdown
from citebench.reports.pages.blocks import Block, Figure, Heading, Items, Note, unfolded
from citebench.reports.pages.html import GENERATED
from citebench.reports.pages.tables import Cell, Table


def markdown_page(title: str, blocks: Sequence[Block]) -> str:
    """A Markdown page with this `title` and these `blocks`."""
    return f"<!-- {GENERATED} -->\n\n# {markdown(title)}\n\n{as_markdown(blocks)}\n"


def as_markdown(blocks: Sequence[Block]) -> str:
    """The `blocks` as a part of a Markdown page."""
    return "\n\n".join(map(_block_as_markdown, unfolded(blocks)))


def _block_as_markdown(block: Block) -> str:
    match block:
        case str(text) | Note(text):
            return markdown(text)
        case Heading(text):
            return f"{'###' if block.minor else '##'} {markdown(text)}"
        case Figure(caption, _, file):
            return f"![{markdown(caption)}]({quote(file)})"
        case Items(items):
            return "\n".join(f"- {Cell.of(item).markdown()}" for item in items)
        case Table():
            return block.markdown()
    raise TypeError(f"only an HTML page can hold {type(block).__name__}")
