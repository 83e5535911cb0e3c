"""What a paper's text says about each of its references."""

from functools import cached_property

import polars as pl

from citebench import TracingQuery
from citebench.kit.references import KEY, by_reference, mentions_in_context, reference_features

_CLAIM = r"(?i)\b(in this (paper|work|article|study)|we (propose|present|introduce))"
_OURS = r"\b([Ww]e|[Oo]ur)\b"
_WINDOW_BEFORE, _WINDOW_AFTER = 60, 40
_LONGEST_PASSAGE = 8


def _stems(text: pl.Expr) -> pl.Expr:
    return (
        text.fill_null("")
        .str.to_lowercase()
        .str.extract_all(r"[\p{L}\p{N}]{3,}")
        .list.eval(pl.element().str.strip_suffix("s").str.slice(0, 7))
    )


def _pairs(stems: pl.Expr) -> pl.Expr:
    return stems.list.eval(pl.element() + " " + pl.element().shift(-1)).list.drop_nulls()


class Reader:
    """Each public method gives a table with a row for each reference."""

    def __init__(self, query: TracingQuery) -> None:
        self._query, self._documents = query, query.documents
        self._mentions = mentions_in_context(query.documents)

    def plain(self) -> pl.DataFrame:
        return reference_features(self._documents, self._mentions)

    def contexts(self) -> pl.Series:
        """The words around each mention, which for each reference are joined."""
        text = pl.col("text")
        before = text.str.slice(
            (pl.col("start") - _WINDOW_BEFORE).clip(0),
            pl.col("start").clip(upper_bound=_WINDOW_BEFORE),
        )
        around = pl.concat_str(
            before, pl.lit(" THISREF "), text.str.slice("end", _WINDOW_AFTER), pl.lit(" "), "role"
        )
        return by_reference(
            self._documents,
            self._mentions.group_by(KEY).agg(around.str.replace_all(r"\d+", "").str.join(" ")),
        ).to_series()

    def attention(self) -> pl.DataFrame:
        """How long the text stays with a reference, and in what manner it is cited."""
        cited = (
            self._mentions.select("id", "sentence", "section")
            .unique(maintain_order=True)
            .sort("id", "sentence")
        )
        gaps = cited.select(
            "id",
            "sentence",
            passage=(pl.col("sentence").shift(-1) - pl.col("sentence"))
            .over("id", "section")
            .fill_null(3)
            .clip(1, _LONGEST_PASSAGE),
        )
        start, end, text, share = (
            pl.col("start"),
            pl.col("end"),
            pl.col("text"),
            1 / pl.col("company"),
        )
        apart = (start - end.shift(1)).over("id", "sentence").fill_null(99) > 3
        before, after = (
            text.str.slice(0, start).str.tail(40).str.to_lowercase(),
            text.str.slice(end, 40).str.to_lowercase(),
        )
        table = self._mentions.join(
            gaps, on=["id", "sentence"], maintain_order="left"
        ).with_columns(run=apart.cum_sum())
        table = table.with_columns(
            single=pl.len().over("run") == 1,
            in_run=1 / pl.len().over("run"),
            named=before.str.contains(
                r"\b(in|by|of|from|to|with|as|following|unlike|like|than|and) [\[(]?$"
            )
            | before.str.contains(r"et al\.?,? ?[\[(]?$"),
            taken=before.str.contains(
                r"inspir|motivat|based on|buil[dt]|extend|adapt|follow|similar to|adopt|same as|proposed (in|by)"
            ),
            subject=after.str.contains(
                r"^\W*(propos|introduc|present|show|develop|use|is|was|has|have)"
            ),
            contrast=text.str.contains(
                r"(?i)however|unlike|in contrast|differ|limitation|whereas|instead"
            ),
            closest=text.str.contains(
                r"(?i)(most|closely) (related|similar|relevant)|closest|state.of.the.art|recent"
            ),
            own=text.str.contains(
                r"(?i)\b(we (propos|present|introduc)|in this (paper|work)|our (work|approach|method|model))"
            ),
            in_caption=pl.col("kind") == "figure",
        )
        flags = (
            "single",
            "in_run",
            "named",
            "taken",
            "subject",
            "contrast",
            "closest",
            "own",
            "in_caption",
        )
        sums = table.group_by(KEY).agg(
            pl.col(flags).sum(),
            *(
                (pl.col("in_run") * (pl.col("role") == role)).sum().alias(f"share_{role}")
                for role in ("introduction", "method", "related", "experiments", "abstract")
            ),
            passage=(pl.col("passage") * share).sum(),
            longest_passage=(pl.col("passage") * share).max(),
            reach=pl.col("place").max() - pl.col("place").min(),
            roles=pl.col("role").n_unique(),
        )
        return by_reference(self._documents, sums).fill_null(0)

    def names(self) -> pl.DataFrame:
        """A method is cited once, and then called by its name: that in its title, or the one before its markers."""
        documents, title = self._documents, pl.col("title")
        before = pl.col("text").str.slice(0, "start").str.tail(40)
        candidates = pl.concat(
            [
                documents.references.select(
                    *KEY, name=title.str.extract(r"^\W*([\w+-]{3,20}):"), weight=pl.lit(1.0)
                ),
                documents.references.select(
                    *KEY,
                    name=pl.col("authors").list.first().str.extract(r"(\w{4,})$"),
                    weight=pl.lit(0.0),
                ),
                self._mentions.select(
                    *KEY,
                    name=before.str.extract(
                        r"\b([A-Za-z][\w+-]*[A-Z0-9][\w+-]*|[a-z,] [A-Z][a-z]{2,})\)? ?[\[(]?$"
                    ).str.replace(r"^[a-z,] ", ""),
                    weight=1 / pl.col("company").sqrt(),
                ),
            ]
        ).drop_nulls()
        names = candidates.group_by(
            *KEY, name=pl.col("name").str.to_lowercase().str.strip_suffix("s")
        ).agg(pl.col("weight").max())
        names = names.with_columns(pl.col("weight") / pl.len().over("id", "name"))
        tokens = (
            pl.col("text")
            .str.extract_all(r"[\w+-]*[A-Z][\w+-]+")
            .list.eval(pl.element().str.to_lowercase().str.strip_suffix("s"))
        )
        front = documents.papers.select("id", kind=pl.lit("title"), text="title")
        headings = documents.sections.select("id", kind=pl.lit("heading"), text="heading")
        uses = (
            pl.concat([documents.sentences.select("id", "kind", "text"), front, headings])
            .select("id", "kind", name=tokens)
            .explode("name")
        )
        counts = (
            uses.join(names, on=["id", "name"], how="semi")
            .group_by("id", "name")
            .agg(
                *(
                    (pl.col("kind") == kind).sum().alias(kind)
                    for kind in ("body", "abstract", "heading", "title", "figure")
                )
            )
        )
        weight = pl.col("weight")
        found = (
            names.join(counts, on=["id", "name"])
            .group_by(KEY)
            .agg(
                *(
                    (pl.col(kind) * weight).max().alias(f"name_in_{kind}")
                    for kind in ("body", "abstract", "heading", "title", "figure")
                ),
                author_named=(pl.col("body") * (weight == 0)).max(),
            )
        )
        return by_reference(documents, found).fill_null(0)

    def likeness(self) -> pl.DataFrame:
        """The cosine of its title, and of its contexts, with parts of the paper. Rare words weigh most."""
        documents, text = self._documents, _stems(pl.col("text"))
        title = _stems(pl.col("title"))
        titles, title_pairs = (
            self._vectors(documents.references.select(*KEY, term=terms), KEY)
            for terms in (title, _pairs(title))
        )
        contexts = self._vectors(self._mentions.select(*KEY, term=text), KEY)
        front = documents.papers.select(
            "id", text=pl.concat_str("title", "abstract", separator=" ", ignore_nulls=True)
        )
        ours = documents.sentences.filter(pl.col("text").str.contains(_OURS))
        parts = {
            "title": documents.papers.select("id", term=title),
            "front": front.select("id", term=text),
            "headings": documents.sections.select("id", term=_stems(pl.col("heading"))),
            "ours": ours.select("id", term=text),
            "text": documents.sentences.select("id", term=text),
        }
        vectors = {name: self._vectors(part, ["id"]) for name, part in parts.items()}
        columns = {
            f"title_like_{name}": self._cosine(titles, part) for name, part in vectors.items()
        }
        columns |= {
            f"contexts_like_{name}": self._cosine(contexts, vectors[name])
            for name in ("title", "front", "text")
        }
        columns |= {
            f"pairs_like_{name}": self._cosine(
                title_pairs, self._vectors(parts[name].with_columns(_pairs(pl.col("term"))), ["id"])
            )
            for name in ("front", "ours")
        }
        columns["title_like_others"] = self._cosine(
            titles, self._vectors(documents.references.select("id", term=title), ["id"])
        )
        return pl.DataFrame(columns)

    def place(self) -> pl.DataFrame:
        """How near its mentions stand to the paper's own claims, to its formulas, and to the start of its method."""
        sentences, sentence, role, text = (
            self._documents.sentences,
            pl.col("sentence"),
            pl.col("role"),
            pl.col("text"),
        )
        claims = sentences.filter(pl.col("kind") == "body", text.str.contains(_CLAIM)).select(
            "id", "sentence", claim="sentence"
        )
        formulas = sentences.filter(kind="formula").select("id", "sentence", formula="sentence")
        table = (
            self._mentions.join_asof(
                claims, on="sentence", by="id", strategy="nearest", check_sortedness=False
            )
            .join_asof(formulas, on="sentence", by="id", strategy="forward", check_sortedness=False)
            .join(claims.group_by("id").agg(first_claim=sentence.min()), on="id", how="left")
            .join(
                sentences.group_by("id", "section").agg(opening=sentence.min()),
                on=["id", "section"],
            )
        )
        share = 1 / pl.col("company")
        reaches = {"claim": 3, "first_claim": 5, "formula": 2}
        sums = table.group_by(KEY).agg(
            *(
                (share * (-(sentence - pl.col(name)).abs() / reach).exp())
                .sum()
                .alias(f"near_{name}")
                for name, reach in reaches.items()
            ),
            opens_method=(share * (sentence - pl.col("opening") < 2) * (role == "method")).sum(),
            with_ours=(share * text.str.contains(_OURS) * (role != "experiments")).sum(),
            only_experiments=(role == "experiments").all(),
            only_related=(role == "related").all(),
            introduction_and_method=(role == "introduction").any() & (role == "method").any(),
            as_a_tool=text.str.contains(
                r"(?i)data ?set|corpus|benchmark|implement|optimi[sz]er|simulator"
            ).mean(),
            in_background=pl.col("heading").str.contains(r"(?i)prelim|background").sum(),
        )
        return by_reference(self._documents, sums).fill_null(0)

    @cached_property
    def _rarity(self) -> pl.DataFrame:
        titles = self._query.library.references.select(term=_stems(pl.col("title")))
        terms = pl.concat([titles, titles.select(_pairs(pl.col("term")))])["term"].explode()
        return terms.value_counts().select(
            "term", rarity=((titles.height + 1) / (pl.col("count") + 1)).log()
        )

    def _vectors(self, terms: pl.DataFrame, key: list[str]) -> pl.DataFrame:
        counts = terms.explode("term").group_by(*key, "term").len().join(self._rarity, on="term")
        weight = (1 + pl.col("len").log()) * pl.col("rarity")
        return counts.select(
            *key, "term", weight=weight / (weight**2).sum().over(key).sqrt().clip(1e-9)
        )

    def _cosine(self, references: pl.DataFrame, papers: pl.DataFrame) -> pl.Series:
        products = (
            references.join(papers, on=["id", "term"])
            .group_by(KEY)
            .agg((pl.col("weight") * pl.col("weight_right")).sum())
        )
        return by_reference(self._documents, products).to_series().fill_null(0)
