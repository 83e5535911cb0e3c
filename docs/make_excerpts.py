"""Copies the passages that the site shows into the package: `python docs/make_excerpts.py`."""

import posixpath
import re
from functools import cache
from itertools import takewhile
from pathlib import Path

from lxml import html
from lxml.html import HtmlElement
from markdown_it import MarkdownIt

from citebench.registry import registry
from citebench.reports.boards.manual import Excerpts

ROOT = Path(__file__).parents[1]
FILE = ROOT / "citebench" / "reports" / "boards" / "templates" / "excerpts.json"
_FROM_A_PAPER = {"published", "adapted", "variant"}
# The headings on a model's page that are about every model of the page.
_ABOUT_DIFFERENCES = ("Differences", "Our adaptation", "What they share")


def text() -> str:
    """The content of the whole file."""
    tasks, data = _sections("docs/tasks.md"), _sections("docs/data.md")
    controls = _sections("docs/sentiment.md")["Controls"]
    named_data = {spec.name for spec in registry().datasets}
    bundled = [spec for spec in registry().models if spec.bundled]
    models = [spec for spec in bundled if spec.kind in _FROM_A_PAPER]
    excerpts = Excerpts(
        tasks={
            spec.name: _joined(tasks[spec.name][:1])
            for spec in registry().tasks
            if spec.name in tasks
        },
        data={
            name: _joined(section)
            for heading, section in data.items()
            for name in heading.split(" and ")
            if name in named_data
        },
        metrics=_table(tasks["Metrics"], 1) | _table(controls, 1, 2),
        slices=_table(tasks["Slices"], 2),
        kinds=_table(_sections("docs/results.md")["Kinds of model"], 1),
        terms=_table(_sections("docs/glossary.md")["Glossary"], 1),
        differences={name: _differences(name) for name in sorted({spec.name for spec in models})},
        designs={
            name: _joined(_sections(f"docs/models/{name}.md")["How it works"])
            for name in sorted({spec.name for spec in bundled if spec.kind == "original"})
        },
        submitting=_joined(_sections("CONTRIBUTING.md")["Submitting a result"]),
    )
    return excerpts.model_dump_json(indent=1) + "\n"


@cache
def _sections(page: str) -> dict[str, list[HtmlElement]]:
    """What stands between each heading of a `page` and the next, by the heading's text."""
    source = (ROOT / page).read_text(encoding="utf-8")
    rendered = MarkdownIt("commonmark", {"html": False}).enable("table").render(source)
    body = html.fragment_fromstring(rendered, create_parent="div")
    for link in body.findall(".//a"):
        _detach(link, page)
    for table in body.findall("table"):
        frame = html.Element("div", {"class": "scroll"})
        body.replace(table, frame)
        frame.append(table)
    return {
        heading.text_content(): list(
            takewhile(lambda each: not _is_heading(each), heading.itersiblings())
        )
        for heading in filter(_is_heading, body)
    }


def _is_heading(element: HtmlElement) -> bool:
    return element.tag in {"h1", "h2", "h3"}


def _detach(link: HtmlElement, page: str) -> None:
    """The site lacks the manual's other pages, so a link to one becomes its name in brackets."""
    address = link.get("href")
    if re.match(r"https?://", address):
        return
    if file := address.partition("#")[0]:
        name = html.Element("small")
        name.text = f" ({posixpath.normpath(posixpath.join(posixpath.dirname(page), file))})"
        link.append(name)
    link.drop_tag()


def _joined(elements: list[HtmlElement]) -> str:
    return "".join(html.tostring(each, encoding="unicode", with_tail=False) for each in elements)


def _table(section: list[HtmlElement], *columns: int) -> dict[str, str]:
    """The text in some `columns` of the table of a `section`, by the text in its first."""
    rows = (row for element in section for row in element.findall(".//tbody/tr"))
    return {
        row[0].text_content(): " ".join(
            f"{row[column].text_content().rstrip('.')}." for column in columns
        )
        for row in rows
    }


def _differences(model: str) -> dict[str, str]:
    """The sections that are about the `model` alone, then those about all models of its pages."""
    own, shared = {}, {}
    for path in sorted((ROOT / "docs" / "models").glob("*.md")):
        page = path.relative_to(ROOT).as_posix()
        (title, opening), *sections = _sections(page).items()
        listed = [cell.text_content() for each in opening for cell in each.findall(".//td[1]")]
        is_its_page = _names(model, title, *listed, *(heading for heading, _ in sections))
        for heading, section in sections:
            if _names(model, heading):
                own[f"{heading} ({page})"] = _joined(section)
            elif is_its_page and heading.startswith(_ABOUT_DIFFERENCES):
                shared[f"{heading} ({page})"] = _joined(section)
    return own | shared


def _names(model: str, *texts: str) -> bool:
    return model in re.findall(r"[\w-]+", " ".join(texts))


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8", newline="\n")
