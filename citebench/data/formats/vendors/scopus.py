"""Scopus's table of documents, and the lists that its RIS and BibTeX share with it."""

import re
from collections.abc import Iterator, Mapping

import polars as pl

from citebench.data.formats.table import TableSource, find_columns
from citebench.data.formats.vendors.records import SCOPUS, Records, items
from citebench.data.formats.vendors.tables import further_columns, with_our_names
from citebench.errors import CitebenchError, first_few

# The header is in the language of the website: English, Chinese or Russian.
COLUMNS = {
    "id": ["EID"],
    "year": ["Year", "年份", "Год"],
    "title": ["Title", "Titles", "文献标题", "标题", "Название документа", "Название"],
    "abstract": ["Abstract", "摘要", "Краткое описание"],
    "venue": ["Source title", "来源出版物名称", "Название источника"],
    "authors": ["Authors", "作者", "Автор (ы)", "Авторы"],
    "full_names": ["Author full names"],
    "author_ids": ["Author(s) ID", "Author Ids", "作者 ID", "Идентификатор автора(ов)"],
    "affiliations": [],
    "addresses": ["Affiliations", "归属机构", "Организации"],
    "keywords": ["Author Keywords", "作者关键字", "Ключевые слова автора"],
    "fields": [],
    "references": ["References", "参考文献", "Пристатейные ссылки"],
    "doi": ["DOI"],
    "pmid": ["PubMed ID", "Идентификатор PubMed"],
    "type": ["Document Type", "文献类型", "Тип документа"],
    "language": ["Language of Original Document", "Язык оригинального документа"],
    "publisher": ["Publisher", "Издатель"],
    "open_access": ["Open Access", "Access Type", "开放获取"],
    "volume": ["Volume", "卷", "Том"],
    "page": ["Page start", "起始页码", "Страница начала"],
    "article_number": ["Art. No.", "论文编号", "Статья №"],
    "times_cited": ["Cited by", "施引文献", "Цитирования"],
    "link": ["Link", "链接", "Ссылка"],
}
EID = r"2-s2\.0-[0-9]+"
_IS_EID = re.compile(EID)
_FUNDING = re.compile("funding_(?:details|text)")
_ID_AT_END = r"\s*\(([0-9]+)\)$"
# "Yu." is an initial, and "Jr." is not.
_INITIAL = r"(?:\p{Lu}|[A-IK-RT-Z]\p{Ll})\."
_END_OF_A_NAME = rf"({_INITIAL}(?:,? (?:Jr\.|Sr\.|II|III|IV))?), "
_NAME = rf"[^,;()]{{1,60}},? (?:{_INITIAL}[ -]?)+"
_AN_ID = r"^\S*[0-9]\S*$"
_YEAR = r"\([0-9]{4}\)"


def records(table: TableSource, mapped: Mapping[str, str]) -> Iterator[Records]:
    """The records of a `table`, some of whose columns the user `mapped`."""
    columns = find_columns(table, COLUMNS, mapped)
    for piece in table.pieces():
        raw, ours = with_our_names(piece, columns, COLUMNS, table.source)
        if columns.get("id") == "eid":
            _require_aligned(ours["id"], table.source)
        ours = _with_authors(ours).with_columns(
            *(items(pl.col(name)) for name in ("affiliations", "addresses", "keywords", "fields")),
            id=pl.coalesce("id", pl.col("link").str.extract(f"({EID})")),
            references=split_references(ours["references"]),
            vendor=pl.lit(SCOPUS),
        )
        if "times_cited" in columns:  # Old files leave it empty for an uncited paper.
            ours = ours.with_columns(pl.col("times_cited").fill_null("0"))
        # In another language, contact data cannot be told from a user's own columns.
        is_english = columns.get("year", "").isascii()
        further = further_columns(raw, columns) if is_english else pl.DataFrame()
        yield Records(ours.drop("link", "full_names"), further)


def realigned(columns: list[str], cells: list[str]) -> list[str]:
    """The `cells` of a row from a batch with more or fewer funding texts than the `columns` have.

    The cells after those texts are moved until the EID, or else the source, is in its column.
    """
    if "eid" in columns:
        due = columns.index("eid")
        if due < len(cells) and _IS_EID.fullmatch(cells[due]):
            return cells
        places = [at for at, cell in enumerate(cells) if cell == "EID" or _IS_EID.fullmatch(cell)]
    elif "source" in columns:
        due = columns.index("source")
        places = [at for at, cell in enumerate(cells) if cell in ("Source", SCOPUS)]
    else:
        return cells
    funding = [at for at, name in enumerate(columns) if _FUNDING.match(name)]
    if not (funding and places):
        return cells
    after_funding = funding[-1] + 1
    resumes = after_funding + places[-1] - due
    if resumes < funding[0]:
        return cells
    return (cells[:resumes] + [""] * len(funding))[:after_funding] + cells[resumes:]


def split_references(cells: pl.Series) -> pl.Series:
    """The references in each of the `cells`, as a list.

    Semicolons part them, but also stand inside titles and, since 2026, between authors.
    """
    cell, piece = pl.col("cell"), pl.col("piece")
    pieces = cells.fill_null("").to_frame("piece").with_row_index("cell")
    pieces = pieces.with_columns(piece.str.replace_all(r"\s\s+|[^\S ]", " ").str.strip_chars("; "))
    pieces = pieces.with_columns(piece.str.split("; ")).explode("piece")
    is_name = piece.str.contains(rf"^(?:{_NAME}|Et al\.)$")
    is_whole = piece.str.contains(rf"{_YEAR}|{_AN_ID}")
    opens = piece.str.contains(rf"^(?:{_NAME}(?:,|$)|{_YEAR})")
    is_new = (cell != cell.shift()) | (~is_name.shift() & (is_whole.shift() | opens))
    numbered = pieces.with_columns(reference=is_new.fill_null(True).cum_sum())
    joined = numbered.group_by("reference", maintain_order=True).agg(
        cell.first(), piece.str.join("; ")
    )
    listed = joined.group_by("cell", maintain_order=True).agg(piece)["piece"]
    return listed.list.filter(pl.element() != "")


def _with_authors(table: pl.DataFrame) -> pl.DataFrame:
    """The `table` with lists of `authors` and `author_ids`, from full names where it has them."""
    short = pl.col("authors")
    by_commas = short.str.replace_all(_END_OF_A_NAME, "$1;")
    names = items(pl.when(short.str.contains(";")).then(short).otherwise(by_commas))
    # A spreadsheet rounds a lone id to 5.72E+10, which is no longer anyone's.
    ids = items(pl.col("author_ids")).list.eval(pl.element().str.extract(r"^([0-9]+)(?:\.0)?$"))
    full = items(pl.col("full_names"))
    has_ids = pl.col("full_names").str.contains(_ID_AT_END)
    ids_of_full = full.list.eval(pl.element().str.extract(_ID_AT_END))
    return table.with_columns(
        authors=pl.coalesce(full.list.eval(pl.element().str.replace(_ID_AT_END, "")), names),
        author_ids=pl.when(has_ids).then(ids_of_full).otherwise(ids),
    )


def _require_aligned(eids: pl.Series, source: str) -> None:
    strays = eids.filter(~eids.str.contains(f"^{EID}$"))
    if len(strays):
        raise CitebenchError(
            f"{source} has {first_few(strays)} in its column EID, so its rows do not line up with "
            "its header. Give each exported batch as a file of its own, instead of pasting them."
        )
