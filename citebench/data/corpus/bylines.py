"""Who wrote a paper, and where: keys for the models, and names for people to read.

A reader gives `authors` and `affiliations` as names, with `author_ids` and `affiliation_ids` beside
them item for item. It may add `countries`, and postal `addresses` that stand in for both places.
"""

from collections.abc import Callable

import polars as pl

from citebench.data.corpus.addresses import country_in, institution_in
from citebench.data.corpus.columns import clean_list, clean_text
from citebench.data.corpus.countries import code_of
from citebench.data.corpus.people import clean_people, with_plain_spaces

GIVEN_COLUMNS = ("author_ids", "affiliation_ids", "addresses", "countries")
# The lists that this adds to the `extras` of a corpus.
LISTED_EXTRAS = ("author_names", "institution_ids", "institution_names", "countries")
_TEXTS = pl.List(pl.String)


def split_bylines(
    papers: pl.DataFrame, extras: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """A reader's `papers` with keys as their authors, and its `extras` with the `LISTED_EXTRAS`."""
    columns = {} if extras is None else {column.name: column for column in extras}
    for name in columns.keys() & LISTED_EXTRAS:
        columns[name] = as_items(columns[name])
    papers = _with_places_of_addresses(papers)
    if "author_ids" in papers.columns:
        names = papers.get_column("authors", default=papers["author_ids"])
        names = names if names.dtype.is_nested() else clean_people(names)
        keys, columns["author_names"] = _keys_and_names(papers["author_ids"], names)
        papers = papers.with_columns(authors=keys)
    if {"affiliation_ids", "affiliations"} <= set(papers.columns):
        pair = _keys_and_names(papers["affiliation_ids"], papers["affiliations"])
        columns["institution_ids"], columns["institution_names"] = pair
    if "countries" in papers.columns:
        columns["countries"] = country_codes(papers["countries"])
    return papers.drop(GIVEN_COLUMNS, strict=False), pl.DataFrame(columns) if columns else None


def as_items(column: pl.Series) -> pl.Series:
    """A `column` of lists, or of text joined by `;`, as lists that keep each item in its place."""
    lists = column.cast(_TEXTS) if column.dtype.is_nested() else clean_text(column).str.split(";")
    return lists.fill_null([]).list.eval(pl.element().str.strip_chars().replace("", None))


def country_codes(column: pl.Series) -> pl.Series:
    """The distinct countries in each cell of a `column`, as codes where they are known."""
    return _mapped(as_items(column), lambda country: code_of(country) or country)


def institutions_in(addresses: pl.Series) -> pl.Series:
    """The distinct institutions in each list of `addresses`."""
    return _mapped(addresses, institution_in)


def countries_in(addresses: pl.Series) -> pl.Series:
    """The codes of the distinct countries in each list of `addresses`."""
    return _mapped(addresses, country_in)


def _with_places_of_addresses(papers: pl.DataFrame) -> pl.DataFrame:
    """The `papers`, where those without affiliations or countries have their addresses'."""
    if "addresses" not in papers.columns:
        return papers
    addresses = clean_list(papers["addresses"])
    for name, find in {"affiliations": institutions_in, "countries": countries_in}.items():
        places = find(addresses)
        if name in papers.columns:
            given = as_items(papers[name])
            places = given.zip_with(given.list.drop_nulls().list.len() > 0, places)
        papers = papers.with_columns(places.alias(name))
    return papers


def _mapped(lists: pl.Series, function: Callable[[str], str | None]) -> pl.Series:
    """The distinct values of a `function` in each of the `lists`. It runs once for each text."""
    texts = lists.explode().drop_nulls().unique()
    values = pl.Series([function(text) for text in texts], dtype=pl.String)
    mapped = lists.list.eval(pl.element().replace(texts, values))
    return mapped.list.drop_nulls().list.unique(maintain_order=True)


def _keys_and_names(ids: pl.Series, names: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each paper's distinct keys, which are its `ids` or else its `names`, and the name of each."""
    lists = pl.DataFrame({"id": as_items(ids), "name": as_items(names)}).with_row_index("paper")
    # Where the lists differ in length, nothing tells which name belongs to which id.
    fits = pl.col("id").list.len() == pl.col("name").list.len()
    has_ids = pl.col("id").list.drop_nulls().list.len() > 0
    lists = lists.with_columns(
        id=pl.when(has_ids).then("id").otherwise("name"),
        name=pl.when(fits | ~has_ids).then("name").otherwise("id"),
    )
    items = lists.explode("id", "name")
    items = items.with_columns(with_plain_spaces(items[name]) for name in ("id", "name"))
    items = items.select("paper", key=pl.coalesce("id", "name"), name=pl.coalesce("name", "id"))
    distinct = items.drop_nulls().unique(["paper", "key"], keep="first", maintain_order=True)
    joined = lists.select("paper").join(
        distinct.group_by("paper").agg("key", "name"), "paper", "left", maintain_order="left"
    )
    return joined["key"].fill_null([]), joined["name"].fill_null([])
