"""How much a reference's title and contexts are like parts of the paper, by TF-IDF."""

import polars as pl

from citebench import Documents
from citebench.kit.references import KEY, by_reference
from citebench_citetrace.mentions import OURS

_WORD = r"[\p{L}\p{N}]{3,}"
_STEM_LENGTH = 7
_SHORTEST_LENGTH = 1e-9


class TermCounter:
    """Counts the stems, and pairs of stems, in the titles of all references of a library.

    One year's library is nearly the next year's, so only the titles in which a library differs
    from the last one are read.
    """

    def __init__(self) -> None:
        self._titles = pl.DataFrame(schema={"title": pl.String, "count": pl.Int64})
        self._terms = pl.DataFrame(schema={"term": pl.String, "count": pl.Int64})

    def rarity(self, library: Documents) -> pl.DataFrame:
        """Each `term` in the `library`, and its `rarity`: the log of titles for each use of it."""
        count = pl.col("count")
        titles = library.references.group_by("title").agg(count=pl.len().cast(pl.Int64))
        changes = _summed([titles, self._titles.with_columns(-count)], "title")
        stems = changes.select(_stems(pl.col("title")).alias("term"), count)
        pairs = stems.with_columns(_pairs(pl.col("term")))
        self._terms = _summed([self._terms, stems.explode("term"), pairs.explode("term")], "term")
        self._titles = titles
        rarity = ((library.references.height + 1) / (count + 1)).log()
        return self._terms.select("term", rarity=rarity)


def likeness(documents: Documents, mentions: pl.DataFrame, rarity: pl.DataFrame) -> pl.DataFrame:
    """For each reference, the cosines of its title and `mentions` with parts of its `documents`.

    Terms weigh by their `rarity`, which a `TermCounter` gives.
    """

    def of_references(terms: pl.DataFrame) -> pl.DataFrame:
        return _vectors(terms, KEY, rarity)

    def of_papers(terms: pl.DataFrame) -> pl.DataFrame:
        return _vectors(terms, ["id"], rarity)

    def cosine(references: pl.DataFrame, papers: pl.DataFrame) -> pl.Series:
        shared = references.join(papers, on=["id", "term"])
        products = shared.group_by(KEY).agg((pl.col("weight") * pl.col("weight_right")).sum())
        return by_reference(documents, products).to_series().fill_null(0)

    in_pairs = _pairs(pl.col("term"))
    title_terms = documents.references.select(*KEY, term=_stems(pl.col("title")))
    titles = of_references(title_terms)
    title_pairs = of_references(title_terms.with_columns(in_pairs))
    contexts = of_references(mentions.select(*KEY, term=_stems(pl.col("text"))))
    part_terms = _parts(documents)
    parts = {name: of_papers(terms) for name, terms in part_terms.items()}

    columns = {f"title_like_{name}": cosine(titles, part) for name, part in parts.items()}
    for name in ("title", "front", "text"):
        columns[f"contexts_like_{name}"] = cosine(contexts, parts[name])
    for name in ("front", "ours"):
        part_pairs = of_papers(part_terms[name].with_columns(in_pairs))
        columns[f"pairs_like_{name}"] = cosine(title_pairs, part_pairs)
    columns["title_like_others"] = cosine(titles, of_papers(title_terms.drop("slot")))
    return pl.DataFrame(columns)


def _parts(documents: Documents) -> dict[str, pl.DataFrame]:
    """The stems of each part of the papers. `ours` are the sentences that say "we" or "our"."""
    front = pl.concat_str("title", "abstract", separator=" ", ignore_nulls=True)
    text = pl.col("text")
    ours = documents.sentences.filter(text.str.contains(OURS))
    return {
        "title": documents.papers.select("id", term=_stems(pl.col("title"))),
        "front": documents.papers.select("id", term=_stems(front)),
        "headings": documents.sections.select("id", term=_stems(pl.col("heading"))),
        "ours": ours.select("id", term=_stems(text)),
        "text": documents.sentences.select("id", term=_stems(text)),
    }


def _vectors(terms: pl.DataFrame, key: list[str], rarity: pl.DataFrame) -> pl.DataFrame:
    """The `weight` of each `term` for each key, at length 1."""
    counts = terms.explode("term").group_by(*key, "term").len().join(rarity, on="term")
    weight = (1 + pl.col("len").log()) * pl.col("rarity")
    length = (weight**2).sum().over(key).sqrt()
    return counts.select(*key, "term", weight=weight / length.clip(_SHORTEST_LENGTH))


def _stems(text: pl.Expr) -> pl.Expr:
    words = text.fill_null("").str.to_lowercase().str.extract_all(_WORD)
    return words.list.eval(pl.element().str.strip_suffix("s").str.slice(0, _STEM_LENGTH))


def _pairs(stems: pl.Expr) -> pl.Expr:
    return stems.list.eval(pl.element() + " " + pl.element().shift(-1)).list.drop_nulls()


def _summed(tables: list[pl.DataFrame], key: str) -> pl.DataFrame:
    sums = pl.concat(tables).group_by(key).agg(pl.col("count").sum())
    return sums.filter(pl.col("count") != 0)
