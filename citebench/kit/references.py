"""Plain features of a paper's references, from its TEI file alone."""

import numpy as np
import polars as pl

from citebench._support.files import digest
from citebench.data.corpus import Documents, Floats, Ints

KEY = ["id", "slot"]
ROLES = ("introduction", "related", "method", "experiments", "ending")
# The first pattern that a heading matches gives its role.
_HEADINGS = {
    "introduction": r"introduction|motivation",
    "related": r"related|(previous|prior) (work|research|art)|literature",
    "ending": r"conclu|discussion|future|acknowledg|limitation",
    "experiments": (
        r"experiment|evaluat|result|data ?set|baseline|ablation|set-?up|setting|benchmark"
        r"|methodology"
    ),
}
CUES = {
    "inspired": r"inspir|motivated",
    "builds": r"\b(based on|buil[dt]s? (up)?on|extend|extension|adapt|generaliz|borrow|follow)",
    "uses": r"\bwe (also )?(use|adopt|employ|apply|leverage|utiliz)",
    "ours": r"\b(we|our)\b",
    "compares": r"compar|baseline|outperform",
}
_SHORTEST_TITLE_KEY = 8
# Sums are rounded, so that their order cannot decide a tie.
_TIE_DECIMALS = 9
_HEXADECIMAL = 16


def mentions_in_context(documents: Documents) -> pl.DataFrame:
    """A row for each mention in the `documents`, with its sentence's `text` and its `heading`.

    `role` is one of `ROLES`, or outside the body, the kind of the sentence. `place` runs from 0 to
    1 through the paper. `company` is the number of mentions in the sentence.
    """
    lengths = documents.sentences.group_by("id").len("sentences")
    return (
        documents.mentions_in_text()
        .join(_section_roles(documents), on=["id", "section"], maintain_order="left")
        .join(lengths, on="id", maintain_order="left")
        .with_columns(
            role=pl.when(kind="body").then("role").otherwise("kind"),
            place=pl.col("sentence") / pl.col("sentences"),
            company=pl.len().over("id", "sentence"),
        )
    )


def mentions_in_running_text(documents: Documents) -> tuple[pl.DataFrame, dict[str, str]]:
    """The mentions in the `documents`, and each paper's whole text by its id.

    A mention has its `id` and `slot`, and its `start` and `end` as places in that text.
    """
    sizes = pl.col("text").str.len_chars() + 1
    offset = (sizes.cum_sum() - sizes).over("id")
    offsets = documents.sentences.select("id", "sentence", offset=offset)
    mentions = (
        documents.mentions.drop_nulls("slot")
        .join(offsets, on=["id", "sentence"], maintain_order="left")
        .select(*KEY, pl.col("start", "end") + pl.col("offset"))
    )
    texts = documents.sentences.group_by("id").agg(pl.col("text").str.join(" "))
    return mentions, dict(texts.iter_rows())


def by_reference(documents: Documents, table: pl.DataFrame) -> pl.DataFrame:
    """The columns of a `table` but `id` and `slot`, in the order of the `documents`' references.

    They are null where the table has no row.
    """
    keys = documents.references.select(KEY)
    return keys.join(table, on=KEY, how="left", maintain_order="left").drop(KEY)


def paper_numbers(references: pl.DataFrame) -> Ints:
    """For each of the `references`, the number of its paper, from 0. Shape: (references,)."""
    return references["id"].rle_id().cast(pl.Int64).to_numpy()


def random_scores(documents: Documents, seed: int) -> Floats:
    """A number in [0, 1) for each reference of the `documents`. Shape: (references,).

    It is a hash of the `seed` and the reference, so it does not depend on the other papers.
    """
    hashes = (digest([seed, key]) for key in documents.references.select(KEY).iter_rows())
    return np.array([int(digits, _HEXADECIMAL) / _HEXADECIMAL ** len(digits) for digits in hashes])


def words(text: pl.Expr) -> pl.Expr:
    """The distinct words of a `text` that have four letters or more."""
    return text.fill_null("").str.to_lowercase().str.extract_all(r"\w{4,}").list.unique()


def title_key(title: pl.Expr) -> pl.Expr:
    """What two spellings of one `title` share, or null if that is too little to tell it by."""
    key = title.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    return pl.when(key.str.len_chars() >= _SHORTEST_TITLE_KEY).then(key)


def reference_features(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """A row of numbers for each reference in the `documents`. Null stands for unknown.

    `mentions` are those of `mentions_in_context`.
    """
    parts = [
        by_reference(documents, _mention_counts(mentions)).fill_null(0),
        by_reference(documents, _mention_places(mentions)),
        _entry_features(documents),
    ]
    mentioned = pl.col("mentions")
    table = pl.concat(parts, how="horizontal").with_columns(
        share_of_top=mentioned / mentioned.max().over("id").clip(1),
        rank=mentioned.rank(descending=True).over("id"),
    )
    return table.drop("id").cast(pl.Float32)


def _section_roles(documents: Documents) -> pl.DataFrame:
    heading = pl.col("heading").str.to_lowercase()
    by_heading = pl.coalesce(
        pl.when(heading.str.contains(pattern)).then(pl.lit(role))
        for role, pattern in _HEADINGS.items()
    )
    sections = documents.sections.with_columns(
        role=by_heading, chapter=pl.col("number").str.extract(r"^(\d+)")
    )
    # A numbered subsection is what its chapter is.
    is_numbered = pl.col("chapter").is_not_null()
    by_chapter = pl.when(is_numbered).then(pl.col("role").first().over("id", "chapter"))
    # Any other heading after the experiments have begun is theirs.
    have_begun = (pl.col("role") == "experiments").fill_null(False).cum_max().over("id")
    by_position = pl.when(have_begun & ~is_numbered).then(pl.lit("experiments"))
    role = pl.coalesce(by_chapter, "role", by_position, pl.lit("method"))
    return sections.select("id", "section", "heading", role=role)


def _mention_counts(mentions: pl.DataFrame) -> pl.DataFrame:
    text, company = pl.col("text").str.to_lowercase(), pl.col("company")
    cues = {f"cue_{name}": text.str.contains(pattern) for name, pattern in CUES.items()}
    return (
        mentions.with_columns(**cues)
        .group_by(KEY)
        .agg(
            pl.col(*cues).sum(),
            **{f"in_{role}": (pl.col("role") == role).sum() for role in ROLES},
            mentions=pl.len(),
            sections=pl.col("section").n_unique(),
            alone=(company == 1).sum(),
            shared_mentions=(1 / company).sum().round(_TIE_DECIMALS),
        )
    )


def _mention_places(mentions: pl.DataFrame) -> pl.DataFrame:
    place = pl.col("place")
    return mentions.group_by(KEY).agg(
        first=place.min(), last=place.max(), least_company=pl.col("company").min()
    )


def _entry_features(documents: Documents) -> pl.DataFrame:
    """What the entry in the list of references says, beside the paper's own header."""
    papers = documents.papers.select(
        "id",
        paper_title=words(pl.col("title")),
        abstract=words(pl.col("abstract")),
        paper_authors="authors",
        paper_year="year",
    )
    title = pl.col("title")
    entries = documents.references.with_columns(words(title))
    title_words = title.list.len().clip(1)
    return entries.join(papers, on="id", maintain_order="left").select(
        "analytic",
        "id",
        references=pl.len().over("id"),
        age=pl.col("paper_year") - pl.col("year"),
        shared_authors=pl.col("authors").list.set_intersection("paper_authors").list.len(),
        title_in_title=title.list.set_intersection("paper_title").list.len() / title_words,
        title_in_abstract=title.list.set_intersection("abstract").list.len() / title_words,
    )
