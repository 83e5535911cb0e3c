"""OpenAlex's works: pages of the API, parts of the snapshot with its merged ids, and the website's CSV export."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl
from msgspec import Struct

from citebench.data.formats import records
from citebench.data.formats.batch import (
    Batch,
    Chunks,
    Reading,
    files_in,
    is_data,
    joined,
    text_table,
    uninverted,
)
from citebench.data.formats.table import is_table, table_chunks
from citebench.errors import CitebenchError

NO_COUNTS = "works without counts_by_year"
_TRUNCATED = "works whose authors OpenAlex cut at 100"
_EXTRAS = ("doi", "type", "field", "subfield", "topic", "author_names")
_TEXTS = {
    "id": "id",
    "year": "publication_year",
    "title": "title",
    "abstract": "abstract",
    "venue": "primary_location.source.display_name",
    "updated": "updated_date",
}
_COLUMNS = (*_TEXTS, "authors", "affiliations", "keywords", "fields", "references", *_EXTRAS)
_THEIRS = re.compile(
    r"^(is|has|apc|cited|citation|corresponding|publication|fulltext)_|_(count|works|url|oa_location)$"
    r"|^(fwci|display_name|(created|updated)_date|primary_location|type_crossref|indexed_in|datasets|versions)$"
)
# The snapshot has a folder for each kind of entity.
_OTHER_ENTITIES = {
    "authors",
    "concepts",
    "domains",
    "fields",
    "funders",
    "institutions",
    "keywords",
    "publishers",
    "sources",
    "subfields",
    "topics",
    "parquet",
}


class Named(Struct, gc=False):
    id: str | int | None = None
    display_name: str | None = None


class Topic(Named, gc=False):
    subfield: Named | None = None
    field: Named | None = None
    domain: Named | None = None


class Location(Struct, gc=False):
    source: Named | None = None


class Authorship(Struct, gc=False):
    author: Named | None = None
    raw_author_name: str | None = None
    institutions: list[Named | None] | None = None


class Count(Struct, gc=False):
    year: int
    cited_by_count: int


class Work(Struct):
    """A work or, with `results`, a page of them."""

    id: str | None = None
    doi: str | None = None
    type: str | None = None
    publication_year: int | None = None
    title: str | None = None
    display_name: str | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None
    primary_location: Location | None = None
    authorships: list[Authorship] | None = None
    is_authors_truncated: bool | None = None
    keywords: list[Named] | None = None
    concepts: list[Named] | None = None
    primary_topic: Topic | None = None
    referenced_works: list[str] | None = None
    counts_by_year: list[Count] | None = None
    updated_date: str | None = None
    results: "list[Work] | None" = None


def chunks(paths: Sequence[Path], options: Reading) -> Chunks:
    files = files_in(paths, lambda file: is_data(file) and not _of_other_entities(file, paths))
    for path in sorted(files, key=lambda file: "merged_ids" in file.parts):
        if "merged_ids" in path.parts:
            for raw in table_chunks(path, ("id", "merge_into_id")):
                yield partial(
                    Batch,
                    merges=raw.select(_full(pl.col("id")), into=_full(pl.col("merge_into_id"))),
                )
        elif is_table(path):
            yield from (
                partial(_from_csv, raw, path)
                for raw in table_chunks(path, ("id", "publication_year"))
                if raw.height
            )
        else:
            yield from (
                partial(_from_json, block, options.skip_broken) for block in records.blocks(path)
            )


def _of_other_entities(file: Path, named: Sequence[Path]) -> bool:
    return any(
        _OTHER_ENTITIES & set(file.relative_to(root).parts[:-1])
        for root in named
        if file.is_relative_to(root)
    )


def _full(ids: pl.Expr) -> pl.Expr:
    """Ids ignore case, and come with or without their address."""
    return ids.str.extract(r"(?i)(?:^|/)\s*W(\d+)\s*$").str.replace("^", "https://openalex.org/W")


def _name(thing: Named | None) -> str | None:
    return thing.display_name if thing else None


def _from_json(block: records.Block, skip_broken: bool) -> Batch:
    batch, rows, counts = Batch(), [], []
    found = block.decode(Work, skip_broken, batch.dropped)
    for work in (
        work
        for record in found
        for work in ([record] if record.results is None else record.results)
    ):
        authorships, topic = work.authorships or (), work.primary_topic or Topic()
        names = [_name(each.author) or each.raw_author_name or "" for each in authorships]
        levels = [_name(level) for level in (topic.field, topic.subfield, topic, topic.domain)]
        rows.append(
            (
                work.id,
                str(work.publication_year),
                work.title or work.display_name,
                uninverted(work.abstract_inverted_index),
                _name(work.primary_location.source) if work.primary_location else None,
                work.updated_date,
                joined(
                    str((each.author and each.author.id) or name)
                    for each, name in zip(authorships, names, strict=True)
                ),
                joined(_name(place) for each in authorships for place in each.institutions or ()),
                joined(map(_name, work.keywords or ())),
                joined([*levels, *map(_name, work.concepts or ())]),
                joined(work.referenced_works or ()),
                work.doi,
                work.type,
                *levels[:3],
                "; ".join(names),
            )
        )
        counts += [
            (work.id, str(each.year), str(each.cited_by_count), work.updated_date)
            for each in work.counts_by_year or ()
        ]
        batch.notes.update(
            {
                _TRUNCATED: int(bool(work.is_authors_truncated)),
                NO_COUNTS: int(work.counts_by_year is None),
            }
        )
    return _finish(
        batch, text_table(rows, _COLUMNS), text_table(counts, ("id", "year", "count", "updated"))
    )


def _from_csv(raw: pl.DataFrame, path: Path) -> Batch:
    """The export joins a list with bars, and writes None for a missing item."""
    if any(kind.is_nested() for kind in raw.dtypes):
        raise CitebenchError(
            f"{path} has nested columns. Import the snapshot's JSON Lines, not its Parquet twin."
        )

    def text(name: str) -> pl.Expr:
        return (
            pl.col(name).cast(pl.String).replace("", None)
            if name in raw.columns
            else pl.lit(None, pl.String)
        )

    def items(name: str) -> pl.Expr:
        return text(name).str.split("|").fill_null([])

    levels = {
        name: text(f"primary_topic.{name}.display_name") for name in ("field", "subfield", "domain")
    }
    ids, names = (
        items(f"authorships.author.{name}").list.eval(pl.element().replace("None", None))
        for name in ("id", "display_name")
    )
    table = raw.select(
        **{ours: text(theirs) for ours, theirs in _TEXTS.items()}
        | {"title": pl.coalesce(text("title"), text("display_name"))},
        authors=pl.when(ids.list.drop_nulls().list.len() > 0).then(ids).otherwise(names),
        affiliations=text("authorships.institutions")
        .str.extract_all(r"""'display_name': ('[^']*'|"[^"]*")""")
        .list.eval(pl.element().str.slice(17).str.head(-1)),
        keywords=items("keywords.display_name"),
        fields=pl.concat_list(
            *levels.values(), text("primary_topic.display_name"), items("concepts.display_name")
        ),
        references=items("referenced_works"),
        doi=text("doi"),
        type=text("type"),
        field=levels["field"],
        subfield=levels["subfield"],
        topic=text("primary_topic.display_name"),
        author_names=names.list.join("; "),
    )
    counts = raw.select(
        text("id"),
        year=items("counts_by_year.year"),
        count=items("counts_by_year.cited_by_count"),
        updated=text("updated_date"),
    )
    if (uneven := counts.filter(pl.col("year").list.len() != pl.col("count").list.len())).height:
        raise CitebenchError(
            f"In {path}, the work {uneven['id'][0]} has not as many counts as years in counts_by_year."
        )
    batch = Batch(
        notes=Counter({NO_COUNTS: raw.height * ("counts_by_year.year" not in raw.columns)})
    )
    # Whatever the user added to the export, such as a department, has a plain name and no meaning to OpenAlex.
    added = [
        name
        for name in raw.columns
        if name not in table.columns and "." not in name and not _THEIRS.search(name)
    ]
    return _finish(
        batch,
        table.hstack(raw.select(pl.col(added).cast(pl.String))),
        counts.explode("year", "count"),
    )


def _finish(batch: Batch, table: pl.DataFrame, counts: pl.DataFrame) -> Batch:
    day = (
        pl.col("updated")
        .str.extract(r"^(\d{4}-\d\d-\d\d)")
        .str.replace_all("-", "")
        .cast(pl.Int32)
        .fill_null(0)
    )
    table = table.with_columns(
        _full(pl.col("id")), day, pl.col("references").list.eval(_full(pl.element()))
    )
    ours = _COLUMNS[: -len(_EXTRAS)]
    batch.papers, batch.extras = table.select(ours), table.drop(ours)
    batch.counts = counts.with_columns(_full(pl.col("id")), day).drop_nulls("id")
    return batch
