"""The works of some listed papers, as batches that keep the list's own columns."""

import gzip
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from citebench._support.files import write_text
from citebench._support.progress import log
from citebench.data.corpus.assembly import Batch, Chunks
from citebench.data.corpus.columns import clean_text
from citebench.data.corpus.corpus import LISTED_ID
from citebench.data.corpus.emails import without_emails
from citebench.data.formats.listing import ListedPapers
from citebench.data.formats.openalex.works import Work, batch_of
from citebench.data.imports.lookup.answers import Answers, Found
from citebench.data.imports.lookup.ids import KINDS, ids_of_papers
from citebench.errors import CitebenchError, count_of, first_few

NOT_FOUND = "not found at OpenAlex"
WITHOUT_ID = "without a DOI, PMID or OpenAlex id"
_SEVERAL = "ids with several works at OpenAlex, of which the most cited is taken"


class Lookup:
    """Fetches the works of some `listed` papers.

    The answers are kept in a `folder`, from which an interrupted lookup resumes.

    Attributes
    ----------
    missing
        The papers that have no work, under the causes `NOT_FOUND` and `WITHOUT_ID`.
    """

    def __init__(self, listed: ListedPapers, folder: Path) -> None:
        papers, extras = listed.papers, listed.extras
        ids = ids_of_papers(papers["id"], extras)
        first_id = ids.select(pl.coalesce(KINDS)).to_series()
        if not first_id.count():
            raise CitebenchError(
                f"The list has no DOI, PMID or OpenAlex id in its {count_of(len(ids), 'record')}. "
                "In a table, call their column doi, pmid or openalex_id."
            )
        log.info("Sending the ids of %s to OpenAlex", count_of(first_id.count(), "record"))
        self._works = _fetched(ids, Answers(folder))
        is_found = self._works["work"].is_not_null()
        self.missing = {
            NOT_FOUND: first_id.filter(~is_found)
            .drop_nulls()
            .unique(maintain_order=True)
            .to_list(),
            WITHOUT_ID: _labels(papers).filter(first_id.is_null()).to_list(),
        }
        if not is_found.any():
            raise CitebenchError(
                f"OpenAlex has none of the ids, such as {first_few(self.missing[NOT_FOUND])}."
            )
        # An empty column would only hide OpenAlex's of the same name.
        own = [each for each in extras.drop(KINDS, strict=False) if clean_text(each).count()]
        listed_ids = papers["id"].fill_null(first_id)
        columns = pl.DataFrame({column.name: column for column in own} | {LISTED_ID: listed_ids})
        self._own = _by_work(columns.filter(is_found), self._works["work"].drop_nulls())

    def chunks(self) -> Chunks:
        """The batches of the works."""
        works, without_id = self._works.drop_nulls("work"), len(self.missing[WITHOUT_ID])
        files = works.unique("work", keep="first", maintain_order=True)
        dropped = {
            NOT_FOUND: self._works.height - works.height - without_id,
            WITHOUT_ID: without_id,
            "repeated": works.height - files.height,
        }
        none = pl.DataFrame(schema={"id": pl.String, "year": pl.Int32})
        notes = Counter({_SEVERAL: int(files["has_twins"].sum())})
        yield Batch(none, dropped=Counter(dropped), notes=notes)
        for (file,), part in files.with_row_index().group_by("file", maintain_order=True):
            yield partial(_batch, Path(file), part["work"].to_list(), self._own[part["index"]])

    def report(self, corpus: Path) -> dict[str, Any]:
        """The `missing` papers, and the `missing_file` that lists them beside a `corpus`."""
        path = corpus.with_suffix(".missing.txt")
        lists = [[f"# {cause}", *papers] for cause, papers in self.missing.items() if papers]
        if lists:
            write_text(path, "".join(f"{line}\n" for lines in lists for line in lines))
        else:
            path.unlink(missing_ok=True)
        return {"missing": self.missing, "missing_file": str(path) if lists else None}


def _fetched(ids: pl.DataFrame, answers: Answers) -> pl.DataFrame:
    """For each row of `ids`: its `work`, the `file` with that, and whether it `has_twins`."""
    found: list[list[Found]] = [[] for _ in range(ids.height)]
    for kind in KINDS:
        open_rows = {row: each for row, each in enumerate(ids[kind]) if each and not found[row]}
        answers.ask(kind, list(dict.fromkeys(open_rows.values())))
        for row, each in open_rows.items():
            found[row] = answers.found[each]
    rows = [
        (max(works).id, str(max(works).file), len({work.id for work in works}) > 1)
        if works
        else (None, None, False)
        for works in found
    ]
    schema = {"work": pl.String, "file": pl.String, "has_twins": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")


def _labels(papers: pl.DataFrame) -> pl.Series:
    """What the user knows each of the `papers` by, as one line."""
    numbered = pl.format("record {}", pl.int_range(1, pl.len() + 1))
    labels = papers.select(label=pl.coalesce("title", "id", numbered).str.replace_all(r"\s+", " "))
    return without_emails(labels)[0].to_series()


def _by_work(columns: pl.DataFrame, works: pl.Series) -> pl.DataFrame:
    """One row of the `columns` for each of their `works`, in the order of its first mention.

    A list may name a paper once for each department. Such a column keeps all values, as a list.
    """
    merged = []
    for column in columns:
        rows = pl.DataFrame({"work": works, "value": clean_text(column)})
        distinct = pl.col("value").drop_nulls().unique(maintain_order=True)
        values = (
            rows.group_by("work", maintain_order=True).agg(distinct)["value"].alias(column.name)
        )
        merged.append(values if (values.list.len() > 1).any() else values.list.first())
    return pl.DataFrame(merged)


def _batch(file: Path, ids: list[str], own: pl.DataFrame) -> Batch:
    """The works with these `ids` in a `file` of answers, and the user's `own` rows for them."""
    page = msgspec.json.decode(gzip.decompress(file.read_bytes()), type=Work)
    # The reader leaves out the expansion corpus, but the user has named these works.
    by_id = {work.id: msgspec.structs.replace(work, is_xpac=None) for work in page.results or ()}
    batch = batch_of([by_id[each] for each in ids], [], file)
    assert batch.papers is not None and batch.extras is not None
    # The user's own countries win, like all their other columns.
    batch.papers = batch.papers.drop({"countries"} & set(own.columns))
    batch.extras = batch.extras.with_columns(own)
    return batch
