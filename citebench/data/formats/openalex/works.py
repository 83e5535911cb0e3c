"""Works as JSON: pages of the API, single works, and parts of the snapshot."""

from msgspec import Struct

from citebench.data.formats import records
from citebench.data.formats.batch import Batch, joined, text_table, uninverted
from citebench.data.formats.openalex import conventions
from citebench.errors import CitebenchError

_TRUNCATED = "works whose authors OpenAlex cut at 100"
_EXTRAS = ("doi", "type", "field", "subfield", "topic", "author_names")


class _Named(Struct, gc=False):
    id: str | int | None = None
    display_name: str | None = None


class _Topic(_Named, gc=False):
    subfield: _Named | None = None
    field: _Named | None = None
    domain: _Named | None = None


class _Location(Struct, gc=False):
    source: _Named | None = None


class _Authorship(Struct, gc=False):
    author: _Named | None = None
    raw_author_name: str | None = None
    institutions: list[_Named | None] | None = None


class _Count(Struct, gc=False):
    year: int
    cited_by_count: int


class _Work(Struct):
    """A work or, with `results`, a page of them."""

    id: str | None = None
    doi: str | None = None
    type: str | None = None
    publication_year: int | None = None
    title: str | None = None
    display_name: str | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None
    primary_location: _Location | None = None
    authorships: list[_Authorship] | None = None
    is_authors_truncated: bool | None = None
    keywords: list[_Named] | None = None
    concepts: list[_Named] | None = None
    primary_topic: _Topic | None = None
    referenced_works: list[str] | None = None
    counts_by_year: list[_Count] | None = None
    updated_date: str | None = None
    is_xpac: bool | None = None
    results: "list[_Work] | None" = None


def batch_of(block: records.RecordBlock, skip_broken: bool) -> Batch:
    """The works of a `block`. Unless it may `skip_broken` records, one is an error."""
    batch = Batch(sparse=True)
    found: list[_Work] = []
    for record in block.decode(_Work, skip_broken, batch.broken):
        found += [record] if record.results is None else record.results
    if found and not skip_broken and all(work == _Work() for work in found):
        raise CitebenchError(f"{block.path} is JSON, but its records are no works of OpenAlex.")
    works = [work for work in found if not work.is_xpac]
    batch.dropped[conventions.XPAC] = len(found) - len(works)
    batch.notes[_TRUNCATED] = sum(bool(work.is_authors_truncated) for work in works)
    batch.without_counts = sum(work.counts_by_year is None for work in works)
    counts = [
        (work.id, str(each.year), str(each.cited_by_count), work.updated_date)
        for work in works
        for each in work.counts_by_year or ()
    ]
    return conventions.fill(
        batch,
        text_table([_row(work) for work in works], (*conventions.PAPER_COLUMNS, *_EXTRAS)),
        text_table(counts, ("id", "year", "count", "updated")),
    )


def _row(work: _Work) -> tuple[str | None, ...]:
    authorships = work.authorships or ()
    authors = [_author(each) for each in authorships]
    topic = work.primary_topic or _Topic()
    field, subfield = _name(topic.field), _name(topic.subfield)
    levels = [field, subfield, topic.display_name, _name(topic.domain)]
    return (
        work.id,
        str(work.publication_year),
        work.title or work.display_name,
        uninverted(work.abstract_inverted_index),
        _name(work.primary_location.source) if work.primary_location else None,
        work.updated_date,
        joined(key for key, _ in authors),
        joined(_name(place) for each in authorships for place in each.institutions or ()),
        joined(map(_name, work.keywords or ())),
        joined([*levels, *map(_name, work.concepts or ())]),
        joined(work.referenced_works or ()),
        work.doi,
        work.type,
        field,
        subfield,
        topic.display_name,
        "; ".join(name for _, name in authors),
    )


def _author(authorship: _Authorship) -> tuple[str, str]:
    """What tells an author from others, and their name."""
    author = authorship.author or _Named()
    printed = authorship.raw_author_name or ""
    key = str(author.id or "")
    if conventions.is_placeholder(key):
        return printed, printed
    name = author.display_name or printed
    return key or name, name


def _name(thing: _Named | None) -> str | None:
    return thing.display_name if thing else None
