"""Users' own tables: papers, with citations, yearly counts, or a column of counts for each year."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from citebench._support.progress import log
from citebench.data.corpus.columns import clean_ids, clean_list, clean_text, read_years
from citebench.data.corpus.corpus import PAPER_SCHEMA
from citebench.data.formats.batch import Batch, Chunks, Reading, files_in
from citebench.data.formats.table import is_table, snake_case, table_chunks
from citebench.errors import CitebenchError, first_few, unknown_name

# What Scopus, Web of Science and Dimensions call our columns. The first that a file has is taken.
_ALIASES = {name: (name,) for name in (*PAPER_SCHEMA, "citing", "cited")} | {
    "id": ("id", "doi", "eid", "ut_(unique_wos_id)", "paper_id"),
    "year": ("year", "publication_year", "pubyear", "pub_year", "publication_date", "date"),
    "title": ("title", "document_title", "article_title"),
    "venue": ("venue", "source_title", "journal_title", "journal"),
    "keywords": ("keywords", "author_keywords"),
    "fields": ("fields", "field"),
    "references": ("references",),
    "count": ("count", "citations", "cited_by_count"),
}
ROLES = ("papers", "citations", "counts")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
# What may stand beside the year in the name of a column of counts.
_COUNT_WORDS = re.compile(
    r"(?:times|cit(?:ations?|ed|es)|counts?|number|year|ytd|by|in|of|fy|tc|[cnxy]|\.0|[_.()])*"
)
# Totals as of the export know the future of every cut, so they are not even kept to group by.
_LIFETIME = re.compile(
    r"(^|[_.])(cit(ations?|ed|es)|citedby|fwci|downloads?|tc|altmetric)|^(sub|grand_)?total$|^average_per|percentile|citationcount|^[<>]|_years$"
)


def chunks(paths: Sequence[Path], reading: Reading) -> Chunks:
    """A folder holds `papers`, and `citations` or `counts`. Files that are named can have any name."""
    files = [
        file
        for path in paths
        for file in (_tables_of(path) if path.is_dir() else files_in([path], is_table))
    ]
    sheets = [_Sheet(file, reading.columns) for file in files]
    for ours, theirs in reading.columns.items():
        if ours not in _ALIASES and not _YEAR.fullmatch(ours):
            raise unknown_name("column of citebench", ours, _ALIASES)
        if not any(snake_case(theirs) in sheet.columns for sheet in sheets):
            raise unknown_name(
                "column of the file", theirs, (name for sheet in sheets for name in sheet.columns)
            )
    if not any(sheet.role == "papers" for sheet in sheets):
        raise CitebenchError(
            f"None of {first_few(map(str, files))} is a table of papers, with one row for each."
        )
    _require_citations(sheets)
    for sheet in sorted(sheets, key=lambda sheet: ROLES.index(sheet.role)):
        for batch in sheet.batches():
            yield partial(Batch, **vars(batch))


def _require_citations(sheets: list["_Sheet"]) -> None:
    papers = [sheet for sheet in sheets if sheet.role == "papers"]
    if len(papers) == len(sheets) and not any(
        sheet.years or "references" in sheet.columns for sheet in papers
    ):
        dated = [name for name in papers[0].columns if _YEAR.search(name)]
        hint = (
            f" If {dated[0]!r} holds a year's citations, say so for each year with --column YEAR=NAME."
            if dated
            else ""
        )
        raise CitebenchError(
            f"{papers[0].path} comes without citations.csv, counts.csv, or a column of counts for each year.{hint}"
        )
    spans = {
        f"{min(sheet.years.values())}-{max(sheet.years.values())}"
        if sheet.years
        else "no year": sheet.path
        for sheet in papers
    }
    if len(spans) > 1:
        raise CitebenchError(
            f"The files count different years: {', '.join(f'{span} in {path}' for span, path in spans.items())}. "
            "A year that one lacks is unknown, not zero. Give them the same columns, and end them with the same export."
        )


def read_papers(path: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A table of papers that may have no year, and its further columns."""
    sheet = _Sheet(path, {}, role="papers")
    raw = pl.concat(sheet.pieces())
    return sheet.papers(raw), sheet.extras(raw)


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    return file.parent == folder and is_table(file) and stem(file) in ROLES


def _tables_of(folder: Path) -> list[Path]:
    tables = [file for file in sorted(folder.glob("[!.]*")) if is_table(file)]
    by_role = {role: [file for file in tables if stem(file) == role] for role in ROLES}
    if not by_role["papers"]:
        raise CitebenchError(
            f"{folder} has no papers.csv or papers.parquet."
            + " Name the file itself." * bool(tables)
        )
    for found in by_role.values():
        if len(found) > 1:
            raise CitebenchError(
                f"{folder} has both {found[0].name} and {found[1].name}. Keep one."
            )
    return [file for found in by_role.values() for file in found]


def stem(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).stem


class _Sheet:
    """One file: what it holds, and which of its columns are ours."""

    def __init__(self, path: Path, mapping: Mapping[str, str], role: str | None = None) -> None:
        self.path = path
        mapped = {ours: snake_case(theirs) for ours, theirs in mapping.items()}
        self._known = {
            *mapped.values(),
            *(alias for aliases in _ALIASES.values() for alias in aliases),
        }
        self.columns = next(self.pieces()).columns
        free = set(self.columns) - set(mapped.values())
        self._ours = {
            ours: name
            for ours, aliases in _ALIASES.items()
            for name in reversed(aliases)
            if name in free
        }
        self._ours |= {ours: theirs for ours, theirs in mapped.items() if theirs in self.columns}
        self.years = {
            name: int(year)
            for year, name in mapped.items()
            if _YEAR.fullmatch(year) and name in self.columns
        }
        self.years |= {
            name: int(found[0])
            for name in self.columns
            if name in free
            and (found := _YEAR.search(name))
            and _COUNT_WORDS.fullmatch(_YEAR.sub("", name, 1))
        }
        if self._ours.get("id") != "id" and "year" not in mapped and "publication_year" in free:
            self._ours["year"] = (
                "publication_year"  # in an export, a plain Year may be that of a report
            )
        self.role = role or (stem(path) if stem(path) in ROLES else self._guess_role())
        needed = {
            "papers": ["id"] if "title" not in self._ours else [],
            "citations": ["citing", "cited"],
            "counts": ["id"],
        }[self.role]
        needed += (
            []
            if role or self.role == "citations"
            else ["year"]
            if self.role == "papers"
            else []
            if self.years
            else ["year", "count"]
        )
        for name in needed:
            if name not in self._ours:
                raise CitebenchError(
                    f"{path} has no column {name!r}. Its columns: {', '.join(self.columns[:40])}. "
                    f"If it goes by another name, give that with --column {name}=NAME."
                )
        if len(set(self.years.values())) < len(self.years):
            raise CitebenchError(f"{path} has two columns of counts for one year.")
        self._zero_written, self._first_blank = False, ""

    def _guess_role(self) -> str:
        if {"citing", "cited"} & self._ours.keys() and "year" not in self._ours:
            return "citations"
        only_counts = len(self.columns) == 3 and {"id", "year", "count"} <= self._ours.keys()
        return (
            "counts"
            if only_counts
            or (
                self.years and "year" not in self._ours and len(self.columns) == len(self.years) + 1
            )
            else "papers"
        )

    def pieces(self) -> Iterator[pl.DataFrame]:
        return table_chunks(self.path, (), self._known)

    def batches(self) -> Iterator[Batch]:
        if self.role == "papers" and (unused := self._unused()):
            names = (
                f"{name} (dropped: it may be a lifetime total)" if _LIFETIME.search(name) else name
                for name in unused
            )
            log.info("Columns of the papers that no model sees: %s", ", ".join(names))
        for raw in self.pieces():
            if self.role == "citations":
                yield Batch(citations=self._select(raw, "citing", "cited"))
            elif self.role == "counts":
                ids = raw[self._ours["id"]].alias("id")
                yield Batch(
                    counts=self._melt(raw, ids)
                    if self.years
                    else self._select(raw, "id", "year", "count")
                )
            else:
                yield self._paper_batch(raw)
        if self._zero_written and self._first_blank:
            raise CitebenchError(
                f"{self.path} writes 0 for no citations, but also leaves counts empty, as for {self._first_blank}. "
                "An empty count could mean none or unknown. Write 0, or remove that row or column."
            )

    def _paper_batch(self, raw: pl.DataFrame) -> Batch:
        papers = self.papers(raw)
        # Such as the row of totals under an export.
        kept = (
            clean_text(papers["year"])
            .str.contains(r"(?i)^(sum|(grand )?totals?):?$")
            .not_()
            .fill_null(False)
            if self.years
            else pl.repeat(True, raw.height, eager=True)
        )
        raw, papers = raw.filter(kept), papers.filter(kept)
        counts = self._melt(raw, papers["id"], read_years(papers["year"])) if self.years else None
        batch = Batch(papers, self.extras(raw), counts=counts, strict=True)
        if skipped := len(kept) - raw.height:
            batch.dropped["no year"] = skipped
        return batch

    def papers(self, raw: pl.DataFrame) -> pl.DataFrame:
        papers = self._select(
            raw, *(name for name in (*PAPER_SCHEMA, "fields", "references") if name in self._ours)
        )
        papers = papers.with_columns(
            clean_list(papers[name]) for name in ("fields", "references") if name in self._ours
        )
        if self._ours.get("id") == "id" or "title" not in self._ours:
            return papers
        # Exports have papers without a DOI, and these need their row too.
        parts = [
            clean_text(papers["title"]),
            *([read_years(papers["year"])] if "year" in self._ours else []),
        ]
        name = (
            pl.concat_str(pl.all(), separator=", ", ignore_nulls=True).replace("", None).alias("id")
        )
        given = [
            clean_ids(clean_text(raw[column]))
            for column in (self._ours.get("id"), *_ALIASES["id"])
            if column in raw.columns
        ]
        ids = (
            pl.DataFrame(parts)
            .select(name)
            .with_columns(given=pl.coalesce(*map(pl.lit, given), pl.lit(None, pl.String)))
        )
        number = pl.int_range(1, pl.len() + 1).over("id", "given")
        return papers.with_columns(
            ids.select(
                id=pl.coalesce(
                    "given", pl.when(number > 1).then(pl.format("{} ({})", "id", number)), "id"
                )
            )
        )

    def extras(self, raw: pl.DataFrame) -> pl.DataFrame:
        plain = [
            name
            for name in self._unused()
            if not _LIFETIME.search(name) and not raw.schema[name].is_nested()
        ]
        fields = [
            name for name in [self._ours.get("fields")] if name and not raw.schema[name].is_nested()
        ]
        return raw.select(pl.col(plain + fields).cast(pl.String))

    def _unused(self) -> list[str]:
        used = {
            name for ours, name in self._ours.items() if ours not in {"count", "citing", "cited"}
        }
        return [
            name
            for name in self.columns
            if name not in used and name not in self.years and not re.fullmatch(r"column_\d+", name)
        ]

    def _select(self, raw: pl.DataFrame, *names: str) -> pl.DataFrame:
        return raw.select(pl.col(self._ours[name]).alias(name) for name in names)

    def _melt(
        self, raw: pl.DataFrame, ids: pl.Series, born: pl.Series | None = None
    ) -> pl.DataFrame:
        """A row for each cell that is filled. Where no 0 is ever written, an empty cell stands for it."""
        cells = [
            raw[name].cast(pl.String).str.strip_chars().replace(["", "-"], None).alias(str(year))
            for name, year in self.years.items()
        ]
        table = pl.DataFrame([ids, *cells]).with_columns(born=0 if born is None else born)
        long = table.unpivot(index=["id", "born"], variable_name="year", value_name="count").cast(
            {"year": pl.Int32}
        )
        # NA means unknown, which is right only before a paper's year, and in a year with no counts at all.
        unknown = pl.lit(clean_text(long["count"]).is_null())
        long = long.with_columns(
            count=pl.when(
                ~unknown | ((pl.col("year") >= pl.col("born")) & (~unknown).any().over("year"))
            ).then("count")
        )
        live = long.filter(
            pl.col("year") >= pl.col("born"), pl.col("count").is_not_null().any().over("year")
        )
        if born is not None:
            self._zero_written |= bool(live["count"].str.contains(r"^0(?:[.,]0)?$").any())
            if not self._first_blank and (blank := live.filter(pl.col("count").is_null())).height:
                self._first_blank = f"{blank['id'][0]!r} in {blank['year'][0]}"
        # Web of Science has columns of zeros back to 1900. One row for each is enough to show that it is covered.
        telling = (pl.col("count") != "0") | pl.col("year").is_first_distinct()
        return long.drop_nulls("count").filter(telling).drop("born")
