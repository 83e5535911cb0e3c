"""Resolves references to the records of an import. docs/exports.md has the rules in words."""

import polars as pl

from citebench.data.formats.vendors.index import Index
from citebench.data.formats.vendors.references import with_places, with_years
from citebench.data.formats.vendors.spelling import (
    DOI,
    folded,
    folded_doi,
    folded_number,
    unaccented,
)
from citebench.data.formats.vendors.titles import Titles

# As in "van der Berg". Nothing marks the end of the surname in "Quill Ada" or "VANDERBERG A".
_MOST_WORDS_OF_A_SURNAME = 4
_NAME_CHARACTERS = 60
_INITIALS_AT_END = r"(?: (?:\p{Lu}\p{Ll}?\.-?)+| \p{Lu}{1,3})+$"
_SUFFIX = r" (?:Jr|Sr)\.?$"
_PLACE = ["surname", "year", "volume", "page"]
# For a paper without a volume or a page. A null matches only a null here.
_PARTIAL_PLACE = ["surname", "initial", "year", "source", "volume", "page"]


def with_first_authors(records: pl.DataFrame) -> pl.DataFrame:
    """The `records`, with the folded `surname` and `initial` of each first `author`."""
    author = pl.col("author")
    has_comma = author.str.contains(",", literal=True)
    before_comma = author.str.extract(r"^([^,]*)")
    before_initials = author.str.replace(_INITIALS_AT_END, "")
    surname = pl.when(has_comma).then(before_comma).otherwise(before_initials)
    given_names = author.str.slice(surname.str.len_chars())
    return records.with_columns(
        surname=folded(surname.str.replace(_SUFFIX, "")), initial=folded(given_names).str.head(1)
    )


class Resolver:
    """Tells which paper each reference names.

    Parameters
    ----------
    records
        All records of an import, from `with_first_authors`, with the number of each one's `paper`.
        Copies of a paper share that number.
    """

    def __init__(self, records: pl.DataFrame) -> None:
        records = records.with_columns(
            folded_number(pl.col("volume")),
            folded_number(pl.col("page")),
            folded_number(pl.col("article_number")),
            folded_doi(pl.col("doi")),
        )
        self._ids = Index(records.with_columns(text="id"), ["text"])
        self._dois = Index(records, ["doi"])
        self._titles = Titles(records)
        self._authors = Index(records, ["surname", "year"])
        pages = records.with_columns(page=pl.concat_list("page", "article_number")).explode("page")
        self._places = Index(pages, _PLACE)
        sources = records.with_columns(source=pl.concat_list("short_venue", "venue"))
        sources = sources.explode("source").with_columns(folded(pl.col("source")))
        self._partial_places = Index(_partly_placed(sources), _PARTIAL_PLACE)
        self._papers_with_dois = records.drop_nulls("doi")["paper"].unique().sort()

    def resolve(self, texts: pl.Series, citing: pl.Series) -> pl.Series:
        """The paper that each reference in `texts` names, or null. The first rule to tell wins.

        `citing` has the record that each reference stands in.
        """
        references = texts.to_frame("text").with_row_index("reference")
        dois = references.select("reference", doi=pl.col("text").str.extract_all(DOI))
        dois = dois.explode("doi").drop_nulls().with_columns(folded_doi(pl.col("doi")))
        by_doi = self._dois.naming_one(dois)
        dated = with_years(references.join(by_doi, on="reference", how="anti")).drop_nulls("year")
        authors = self._authors.holding(_possible_authors(dated))
        placed = with_places(authors)
        found = [
            self._ids.naming_one(references),
            by_doi,
            self._titles.find(dated, authors.select("reference", "surname")),
            self._places.naming_one(placed),
            self._by_partial_place(placed, citing, dois["reference"]),
        ]
        links = pl.concat(each.select("reference", "paper") for each in found)
        links = links.unique("reference", keep="first")
        return references.join(links, on="reference", how="left", maintain_order="left")["paper"]

    def _by_partial_place(
        self, placed: pl.DataFrame, citing: pl.Series, with_dois: pl.Series
    ) -> pl.DataFrame:
        """The `placed` references that lack a volume or a page, where no DOI could do better.

        An author may have two papers in a volume, and only one of them in the import. So a paper
        with a DOI is found this way only from a `citing` record that has no reference `with_dois`.
        """
        found = self._partial_places.naming_one(_partly_placed(placed))
        cites_by_doi = citing.gather(found["reference"]).is_in(citing.gather(with_dois).implode())
        has_doi = found["paper"].is_in(self._papers_with_dois.implode())
        return found.filter(~(cites_by_doi & has_doi))


def _partly_placed(table: pl.DataFrame) -> pl.DataFrame:
    """The rows of a `table` that have either a volume or a page, with "" for the other."""
    has_one = pl.col("volume").is_null() != pl.col("page").is_null()
    return table.filter(has_one).with_columns(pl.col("volume", "page").fill_null(""))


def _possible_authors(references: pl.DataFrame) -> pl.DataFrame:
    """A row for each `surname` that one of the `references` may begin with, and its `initial`."""
    parts = pl.col("text").str.head(_NAME_CHARACTERS).str.split_exact(",", 1).struct
    # After a comma, only the initial of "Quill, Ada" matters. Names repeat, so each is read once.
    name = pl.concat_str(parts[0], parts[1].str.head(len(" A")), ignore_nulls=True)
    named = references.with_columns(name=name)
    names = named.select("name").unique()
    letters = unaccented(pl.col("name")).str.replace_all(r"[^\p{L}\p{N} ]+", "")
    spaced = letters.str.replace_all("  ", " ", literal=True)
    words = names.select(spaced.str.split_exact(" ", _MOST_WORDS_OF_A_SURNAME).struct.unnest())
    readings = pl.concat(
        words.select(
            names["name"],
            surname=pl.concat_str(words.columns[:count]),
            initial=pl.nth(count).str.head(1),
        )
        for count in range(1, _MOST_WORDS_OF_A_SURNAME + 1)
    )
    return named.join(readings.drop_nulls("surname"), on="name", maintain_order="left_right")
