"""Plain features of a paper's references, from its TEI file alone."""

import polars as pl

from citebench.data.corpus import Documents

KEY = ["id", "slot"]
ROLES = ("introduction", "related", "method", "experiments", "ending")
_HEADINGS = {
    "introduction": r"introduction|motivation",
    "related": r"related|(previous|prior) (work|research|art)|literature",
    "ending": r"conclu|discussion|future|acknowledg|limitation",
    "experiments": r"experiment|evaluat|result|data ?set|baseline|ablation|set-?up|setting|benchmark|methodology",
}
CUES = {
    "inspired": r"inspir|motivated",
    "builds": r"\b(based on|buil[dt]s? (up)?on|extend|extension|adapt|generaliz|borrow|follow)",
    "uses": r"\bwe (also )?(use|adopt|employ|apply|leverage|utiliz)",
    "ours": r"\b(we|our)\b",
    "compares": r"compar|baseline|outperform",
}


def mentions_in_context(documents: Documents) -> pl.DataFrame:
    """Each mention with its sentence, its section's `role`, its `place` from 0 to 1, and the `company` it has there."""
    heading = pl.col("heading").str.to_lowercase()
    named = pl.coalesce(
        pl.when(heading.str.contains(words)).then(pl.lit(role)) for role, words in _HEADINGS.items()
    )
    # A numbered subsection is what its chapter is, and any other heading after the experiments have begun is theirs.
    sections = documents.sections.with_columns(
        role=named, chapter=pl.col("number").str.extract(r"^(\d+)")
    )
    inherited = pl.when(pl.col("chapter").is_not_null()).then(
        pl.col("role").first().over("id", "chapter")
    )
    begun = (pl.col("role") == "experiments").fill_null(False).cum_max().over("id") & pl.col(
        "chapter"
    ).is_null()
    role = pl.coalesce(
        inherited, "role", pl.when(begun).then(pl.lit("experiments")), pl.lit("method")
    )
    lengths = documents.sentences.group_by("id").len("sentences")
    return (
        documents.mentions_in_text()
        .join(
            sections.select("id", "section", "heading", role=role),
            on=["id", "section"],
            maintain_order="left",
        )
        .join(lengths, on="id", maintain_order="left")
        .with_columns(
            role=pl.when(kind="body").then("role").otherwise("kind"),
            place=pl.col("sentence") / pl.col("sentences"),
            company=pl.len().over("id", "sentence"),
        )
    )


def by_reference(documents: Documents, table: pl.DataFrame) -> pl.DataFrame:
    """The other columns of a table with `id` and `slot`, in the order of the references; null where it has no row."""
    return (
        documents.references.select(KEY)
        .join(table, on=KEY, how="left", maintain_order="left")
        .drop(KEY)
    )


def mentions_in_running_text(documents: Documents) -> tuple[pl.DataFrame, dict[str, str]]:
    """The mentions, with `start` and `end` as places in their paper's whole text; and those texts, by id."""
    sizes = pl.col("text").str.len_chars() + 1
    offsets = documents.sentences.select(
        "id", "sentence", offset=(sizes.cum_sum() - sizes).over("id")
    )
    mentions = documents.mentions.drop_nulls("slot").join(
        offsets, on=["id", "sentence"], maintain_order="left"
    )
    texts = documents.sentences.group_by("id").agg(pl.col("text").str.join(" "))
    return mentions.select(*KEY, pl.col("start", "end") + pl.col("offset")), dict(texts.iter_rows())


def words(text: pl.Expr) -> pl.Expr:
    """The distinct words of a text that have four letters or more."""
    return text.fill_null("").str.to_lowercase().str.extract_all(r"\w{4,}").list.unique()


def title_key(title: pl.Expr) -> pl.Expr:
    """What two spellings of one title share; null if that is too little to tell a paper by."""
    key = title.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    return pl.when(key.str.len_chars() >= 8).then(key)


def reference_features(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """A row of numbers for each reference, from `mentions_in_context`. Null stands for unknown."""
    text, company = pl.col("text").str.to_lowercase(), pl.col("company")
    flagged = mentions.with_columns(
        **{f"cue_{name}": text.str.contains(cue) for name, cue in CUES.items()}
    )
    counts = flagged.group_by(KEY).agg(
        pl.col("^cue_.*$").sum(),
        *((pl.col("role") == role).sum().alias(f"in_{role}") for role in ROLES),
        mentions=pl.len(),
        sections=pl.col("section").n_unique(),
        alone=(company == 1).sum(),
        shared_mentions=(1 / company).sum().round(9),
    )
    places = mentions.group_by(KEY).agg(
        first=pl.col("place").min(), last=pl.col("place").max(), least_company=company.min()
    )
    papers = documents.papers.select(
        "id",
        paper_title=words(pl.col("title")),
        abstract=words(pl.col("abstract")),
        paper_authors="authors",
        paper_year="year",
    )
    title, mentioned = pl.col("title"), pl.col("mentions")
    table = documents.references.with_columns(words(title)).join(
        papers, on="id", maintain_order="left"
    )
    return (
        pl.concat(
            [
                by_reference(documents, counts).fill_null(0),
                by_reference(documents, places),
                table.select(
                    "analytic",
                    "id",
                    references=pl.len().over("id"),
                    age=pl.col("paper_year") - pl.col("year"),
                    shared_authors=pl.col("authors")
                    .list.set_intersection("paper_authors")
                    .list.len(),
                    title_in_title=title.list.set_intersection("paper_title").list.len()
                    / title.list.len().clip(1),
                    title_in_abstract=title.list.set_intersection("abstract").list.len()
                    / title.list.len().clip(1),
                ),
            ],
            how="horizontal",
        )
        .with_columns(
            share_of_top=mentioned / mentioned.max().over("id").clip(1),
            rank=mentioned.rank(descending=True).over("id"),
        )
        .drop("id")
        .cast(pl.Float32)
    )
