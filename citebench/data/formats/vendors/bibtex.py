"""BibTeX, as Scopus, Web of Science and reference managers write it."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from pylatexenc.latex2text import LatexNodes2Text

from citebench.data.formats.files import open_file, reading
from citebench.data.formats.records import broken_record
from citebench.data.formats.vendors import entries
from citebench.data.formats.vendors.entries import Entry
from citebench.data.formats.vendors.records import WEB_OF_SCIENCE, Records
from citebench.errors import CitebenchError

# The library parses a file as a whole.
MAX_FILE_CHARACTERS = 200_000_000
# The fields of each of our columns. The first that an entry has is taken.
_TEXTS = {
    "title": ("title",),
    "abstract": ("abstract",),
    "venue": ("journal", "journaltitle", "booktitle"),
    "doi": ("doi",),
    "pmid": ("pmid", "pubmed_id"),
    "type": ("document_type", "type", "entry type"),
    "language": ("language",),
    "publisher": ("publisher",),
    "open_access": ("oa",),
    "volume": ("volume",),
    "article_number": ("article-number", "art_number"),
}
_DATES = ("year", "date", "earlyaccessdate", "early access date")
# Scopus makes a key of author, year and pages, with any commas and quotes that these have.
_SCOPUS_KEY = re.compile(r"^(@[A-Z]++\{)(?! ?WOS:)[^=\n]*,$", re.MULTILINE)
_MACRO = re.compile(r"""\\[A-Za-z"'`^~=.]""")
_ESCAPE_OR_BRACE = re.compile(r"\\([&%_#${}])|[{}]")
_BARE_SIGN = re.compile(r"(?<!\\)([%&])")
# Decoding macros is slow, and no title or name is this long.
_LONGEST_DECODED = 5000
_CORRESPONDING = re.compile(r"\((?:Corresponding|Reprint) Author\), ", re.IGNORECASE)
_LATEX = LatexNodes2Text()

# They log each fault, which is reported here with its file and line.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def records(path: Path, skip_broken: bool) -> Iterator[Records]:
    """The entries of the file at `path`. One that is broken is an error, unless `skip_broken`."""
    return entries.records_of(_entries(path, skip_broken))


def _entries(path: Path, skip_broken: bool) -> Iterator[Entry | str]:
    """Each entry, or the place of a broken one."""
    with reading(path), open_file(path) as file:
        text = file.read(MAX_FILE_CHARACTERS + 1)
    if len(text) > MAX_FILE_CHARACTERS:
        raise CitebenchError(
            f"{path} has over {MAX_FILE_CHARACTERS:,} characters, the most for BibTeX. Split it "
            "into several files, and give their folder."
        )
    library = parse_string(_SCOPUS_KEY.sub(r"\1key,", text), parse_stack=[])
    abbreviations = {each.key.lower(): each.value.strip('"') for each in library.strings}
    block: model.Block | None
    for block in library.blocks:
        # Scopus repeats fields, and gives two papers by one author the same key.
        while isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block
        if isinstance(block, model.Entry):
            yield _entry(block, abbreviations)
        elif isinstance(block, model.ParsingFailedBlock):
            cause = "its braces, quotes or commas are not BibTeX's, or the file is cut short"
            yield broken_record(path, (block.start_line or 0) + 1, cause, skip_broken)


def _entry(block: model.Entry, abbreviations: Mapping[str, str]) -> Entry:
    fields = {"entry type": block.entry_type}
    for field in block.fields:
        fields[field.key.lower()] = _unwrapped(abbreviations.get(field.value.lower(), field.value))

    def first(*names: str) -> str:
        return next((fields[name] for name in names if fields.get(name)), "")

    def listed(*names: str) -> list[str]:
        return [each.strip() for each in _plain(first(*names)).split(";")]

    entry = entries.identity(f"{first('unique-id')} {block.key} {first('url')}")
    names = split_multiple_persons_names(" ".join(first("author").split()))
    authors = [_plain(name) for name in names if name != "others"]
    entry |= {name: _plain(first(*theirs)) for name, theirs in _TEXTS.items()}
    entry |= {
        "year": entries.year_in(map(first, _DATES)),
        "page": entries.first_page(first("pages")),
        "authors": authors,
        "fields": listed("web-of-science-categories"),
        "keywords": _keywords(_plain(first("author_keywords", "keywords"))),
        "references": [_bare(line).removesuffix(".") for line in _lines(first("cited-references"))],
        "joined_references": _bare(first("references")),
        "times_cited": _bare(first("times-cited")) or entries.times_cited_in(first("note")),
    }
    if entry["vendor"] == WEB_OF_SCIENCE:
        addresses = [_address(_bare(line), authors) for line in _lines(first("affiliation"))]
        return entry | {"affiliations": listed("affiliations"), "addresses": addresses}
    return entry | {"addresses": listed("affiliations", "affiliation")}


def _unwrapped(value: str) -> str:
    """A field's `value` without the quotes or braces around it."""
    return value[1:-1] if value.startswith(('"', "{")) and value.endswith(('"', "}")) else value


def _lines(value: str) -> list[str]:
    return [line for line in value.split("\n") if line.strip()]


def _bare(value: str) -> str:
    """A `value` on one line, without braces and escapes."""
    return " ".join(_ESCAPE_OR_BRACE.sub(r"\1", value).split())


def _plain(value: str) -> str:
    """A `value` as `_bare` gives it, with letters for LaTeX's accents and macros."""
    if len(value) > _LONGEST_DECODED or not _MACRO.search(value):
        return _bare(value)
    try:
        return " ".join(_LATEX.latex_to_text(_BARE_SIGN.sub(r"\\\1", value)).split())
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        # The library raises these for a macro without its arguments. The text is still of use.
        return _bare(value)


def _keywords(text: str) -> list[str]:
    return [each.strip() for each in text.split(";" if ";" in text else ",")]


def _address(line: str, authors: list[str]) -> str:
    """A `line` of Web of Science's affiliations, without the `authors` that it begins with."""
    address = _CORRESPONDING.split(line)[-1].rpartition("; ")[-1]
    names = (f"{author}, " for author in authors)
    return address.removeprefix(next(filter(address.startswith, names), ""))
