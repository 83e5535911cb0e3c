"""The papers that any source lists, with or without citations, so that they can be looked up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from citebench.data.corpus.assembly.prepared import batch_of
from citebench.data.corpus.columns import clean_ids, clean_text, read_years
from citebench.data.formats import readers
from citebench.data.formats.batch import Reading
from citebench.data.formats.selection import Source, select
from citebench.errors import CitebenchError, blame

_PMID_COLUMNS = ("pmid", "pubmed_id", "pubmedid", "pubmed", "pm", "ids.pmid")
# A column holds a kind of id if most of its filled cells have this form.
_FORMS = {
    "doi": r"(?i)^(?:doi: ?|(?:https?://)?(?:dx\.)?doi\.org/)?10\.\d{4,9}/\S+$",
    "openalex_id": r"(?i)^(?:https?://openalex\.org/(?:works/)?)?W\d{4,}$",
}


@dataclass(frozen=True)
class ListedPapers:
    """The records of a source, in its order and with its repeats.

    Attributes
    ----------
    papers
        `id`, `year` and `title`. Any of them may be null.
    extras
        The further columns, row by row. `doi`, `pmid` and `openalex_id` are among them where the
        source has such a column, under whatever name.
    found
        Sentences that say what was read.
    """

    papers: pl.DataFrame
    extras: pl.DataFrame
    found: Sequence[str]


def listed_papers(
    sources: Sequence[Source], format_name: str | None, reading: Reading
) -> ListedPapers:
    """The papers in the `sources`, read in the format of a `format_name` or of their content.

    `reading` has what else the user asked for.
    """
    selection = select(sources, format_name)
    spec = selection.spec
    if not spec.streams:
        raise CitebenchError(f"The format {spec.name!r} is no list of papers to look up.")
    papers, extras = [], []
    asked = replace(reading, papers_only=True)
    for chunk in readers.chunks_from(spec, selection.sources, asked):
        with blame(readers.failure_of(spec)):
            batch = batch_of(chunk)
        if batch.papers is not None and batch.papers.height:
            papers.append(_essentials(batch.papers))
            extras.append(_with_id_columns(batch.extras, batch.papers.height))
    if not papers:
        raise CitebenchError("The files list no paper.")
    further = pl.concat(extras, how="diagonal_relaxed")
    return ListedPapers(pl.concat(papers), further.drop(" "), selection.found)


def _essentials(papers: pl.DataFrame) -> pl.DataFrame:
    blank = pl.Series("title", dtype=pl.String).clear(papers.height)
    title = clean_text(papers.get_column("title", default=blank))
    return pl.DataFrame([clean_ids(papers["id"]), read_years(papers["year"]), title])


def _with_id_columns(extras: pl.DataFrame | None, height: int) -> pl.DataFrame:
    """The `extras` of so many papers, with our name for each column of ids, and a blank column."""
    blank = pl.Series(" ", dtype=pl.String).clear(height)
    if extras is None or not extras.width:
        return blank.to_frame()
    texts = extras.select(pl.col(pl.String))
    found = {"pmid": next((name for name in _PMID_COLUMNS if name in texts.columns), None)}
    for ours, form in _FORMS.items():
        found[ours] = next((each.name for each in texts if _mostly(each, form)), None)
    added = {ours: name for ours, name in found.items() if name and ours not in extras.columns}
    return extras.with_columns(blank, **{ours: pl.col(name) for ours, name in added.items()})


def _mostly(column: pl.Series, form: str) -> bool:
    filled = clean_text(column).drop_nulls()
    return 2 * filled.str.contains(form).sum() > len(filled)
