"""Papers with their full text and bibliography."""

from dataclasses import dataclass

import polars as pl

from citebench.data.corpus.fingerprint import fingerprint, telling_columns

_TEXT = pl.String()
_NUMBER = pl.Int32()
_NAMES = pl.List(pl.String)
SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "papers": {"id": _TEXT, "title": _TEXT, "abstract": _TEXT, "authors": _NAMES, "year": _NUMBER},
    "references": {
        "id": _TEXT,
        "slot": _NUMBER,
        "title": _TEXT,
        "analytic": pl.Boolean(),
        "authors": _NAMES,
        "year": _NUMBER,
        "venue": _TEXT,
        "official": pl.Boolean(),
    },
    "sections": {"id": _TEXT, "section": _NUMBER, "number": _TEXT, "heading": _TEXT},
    "sentences": {
        "id": _TEXT,
        "sentence": _NUMBER,
        "section": _NUMBER,
        "kind": _TEXT,
        "text": _TEXT,
    },
    "mentions": {
        "id": _TEXT,
        "slot": _NUMBER,
        "sentence": _NUMBER,
        "start": _NUMBER,
        "end": _NUMBER,
    },
}
# What every fingerprint covers. A new column goes into the schemas above, and never here.
_ORIGINAL_COLUMNS = {
    "papers": ("id", "title", "abstract", "authors", "year"),
    "references": ("id", "slot", "title", "analytic", "authors", "year", "venue", "official"),
    "sections": ("id", "section", "number", "heading"),
    "sentences": ("id", "sentence", "section", "kind", "text"),
    "mentions": ("id", "slot", "sentence", "start", "end"),
    "answers": ("id", "part", "year", "sources"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Documents:
    """What TEI files hold. Each table has the paper's `id`, and is in the order of the text.

    Attributes
    ----------
    papers
        `title`, `abstract`, `authors` and `year`. The year is that of the header or, failing it,
        of the newest reference.
    references
        `slot` (the N of `bN`), `title`, `authors`, `year` and `venue`. `analytic` is false where
        the entry was not read as an article, as with books and many preprints. `official` is false
        for the entries after the last article, which PST-Bench does not score.
    sections, sentences
        Numbered from 0 in each paper. A sentence's `kind` is abstract, body, back, figure, note or
        formula.
    mentions
        Where a reference is cited: a `sentence`, and the characters from `start` to `end` in it.
        `slot` is null if the marker names no entry.
    answers
        Of a labelled release: each paper's `part`, `year` and the titles of its `sources`. No
        subset holds them.
    simulated
        Whether the data is made up, which every output then says.
    """

    papers: pl.DataFrame
    references: pl.DataFrame
    sections: pl.DataFrame
    sentences: pl.DataFrame
    mentions: pl.DataFrame
    answers: pl.DataFrame | None = None
    simulated: bool = False

    def __len__(self) -> int:
        return self.papers.height

    def __repr__(self) -> str:
        return f"<Documents: {len(self):,} papers, {self.references.height:,} references>"

    @property
    def tables(self) -> list[pl.DataFrame]:
        """All tables but the answers."""
        return [getattr(self, name) for name in SCHEMAS]

    def subset(self, ids: pl.Series) -> "Documents":
        """Only the papers with these `ids`, without any answers."""
        chosen = pl.col("id").is_in(ids.implode())
        return Documents(
            **{name: getattr(self, name).filter(chosen) for name in SCHEMAS},
            simulated=self.simulated,
        )

    @staticmethod
    def join(parts: list["Documents"]) -> "Documents":
        """The papers of all `parts`, without any answers."""
        tables = {
            name: pl.concat([getattr(part, name) for part in parts], rechunk=True)
            for name in SCHEMAS
        }
        return Documents(**tables, simulated=parts[0].simulated)

    def mentions_in_text(self) -> pl.DataFrame:
        """The mentions of known references, each with the columns of its sentence."""
        return self.mentions.drop_nulls("slot").join(
            self.sentences, on=["id", "sentence"], maintain_order="left"
        )

    def fingerprint(self) -> str:
        """A hash of the content, whatever files it came from."""
        return fingerprint(
            telling_columns(table, _ORIGINAL_COLUMNS.get(name, ()))
            for name in (*SCHEMAS, "answers")
            if (table := getattr(self, name)) is not None
        )
