"""What the mentions of a reference say about it.

Each function takes documents and their `mentions_in_context`, and gives a row for each reference.
"""

import polars as pl

from citebench import Documents
from citebench.kit.references import KEY, by_reference

OURS = r"\b([Ww]e|[Oo]ur)\b"
# In characters: the stretch on either side of a mention that speaks of it.
NEARBY = 40
_CONTEXT_BEFORE = 60
# Markers at most this many characters apart are one run, as in "[1], [2]".
_GAP_IN_RUN = 3
# In sentences. A passage runs until the next citation; the last of a section has no such end.
_LONGEST_PASSAGE = 8
_LAST_PASSAGE = 3
_ROLES = ("introduction", "method", "related", "experiments", "abstract")

# Patterns for the text just before a mention, just after it, and for its whole sentence.
_BEFORE = {
    "named": (
        r"(\b(in|by|of|from|to|with|as|following|unlike|like|than|and) |et al\.?,? ?)[\[(]?$"
    ),
    "taken": (
        r"inspir|motivat|based on|buil[dt]|extend|adapt|follow|similar to|adopt|same as"
        r"|proposed (in|by)"
    ),
}
_AFTER = {"subject": r"^\W*(propos|introduc|present|show|develop|use|is|was|has|have)"}
_SENTENCE = {
    "contrast": r"(?i)however|unlike|in contrast|differ|limitation|whereas|instead",
    "closest": r"(?i)(most|closely) (related|similar|relevant)|closest|state.of.the.art|recent",
    "own": (
        r"(?i)\b(we (propos|present|introduc)|in this (paper|work)"
        r"|our (work|approach|method|model))"
    ),
}
_CLAIM = r"(?i)\b(in this (paper|work|article|study)|we (propose|present|introduce))"
_TOOL = r"(?i)data ?set|corpus|benchmark|implement|optimi[sz]er|simulator"
_BACKGROUND = r"(?i)prelim|background"
# In sentences: the distance at which nearness to each landmark falls to 1/e.
_REACHES = {"claim": 3, "first_claim": 5, "formula": 2}
_OPENING_SENTENCES = 2


def contexts(documents: Documents, mentions: pl.DataFrame) -> pl.Series:
    """For each reference in the `documents`, the words around its `mentions`, as one text."""
    text, start = pl.col("text"), pl.col("start")
    first = (start - _CONTEXT_BEFORE).clip(0)
    before = text.str.slice(first, start.clip(upper_bound=_CONTEXT_BEFORE))
    after = text.str.slice("end", NEARBY)
    around = pl.concat_str(before, pl.lit(" THISREF "), after, pl.lit(" "), "role")
    joined = mentions.group_by(KEY).agg(around.str.replace_all(r"\d+", "").str.join(" "))
    return by_reference(documents, joined).to_series()


def attention(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """How long the `documents` stay with each reference, and how its `mentions` are worded."""
    text = pl.col("text")
    before = text.str.slice(0, "start").str.tail(NEARBY).str.to_lowercase()
    after = text.str.slice("end", NEARBY).str.to_lowercase()
    gap = (pl.col("start") - pl.col("end").shift(1)).over("id", "sentence")
    starts_a_run = (gap > _GAP_IN_RUN).fill_null(True)
    run_length = pl.len().over("run")
    manners = {
        "single": run_length == 1,
        "in_run": 1 / run_length,
        **{name: before.str.contains(pattern) for name, pattern in _BEFORE.items()},
        **{name: after.str.contains(pattern) for name, pattern in _AFTER.items()},
        **{name: text.str.contains(pattern) for name, pattern in _SENTENCE.items()},
        "in_caption": pl.col("kind") == "figure",
    }
    table = (
        mentions.join(_passages(mentions), on=["id", "sentence"], maintain_order="left")
        .with_columns(run=starts_a_run.cum_sum())
        .with_columns(**manners)
    )
    role, place = pl.col("role"), pl.col("place")
    own_passage = pl.col("passage") * (1 / pl.col("company"))
    sums = table.group_by(KEY).agg(
        pl.col(*manners).sum(),
        **{f"share_{name}": (pl.col("in_run") * (role == name)).sum() for name in _ROLES},
        passage=own_passage.sum(),
        longest_passage=own_passage.max(),
        reach=place.max() - place.min(),
        roles=role.n_unique(),
    )
    return by_reference(documents, sums).fill_null(0)


def place(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """How near the `mentions` stand to the claims, formulas and methods of their `documents`."""
    sentence, role, text = pl.col("sentence"), pl.col("role"), pl.col("text")
    share = 1 / pl.col("company")
    nearness = {
        f"near_{landmark}": (share * (-(sentence - pl.col(landmark)).abs() / reach).exp()).sum()
        for landmark, reach in _REACHES.items()
    }
    opens_section = sentence - pl.col("opening") < _OPENING_SENTENCES
    table = _with_landmarks(mentions, documents.sentences)
    sums = table.group_by(KEY).agg(
        **nearness,
        opens_method=(share * opens_section * (role == "method")).sum(),
        with_ours=(share * text.str.contains(OURS) * (role != "experiments")).sum(),
        only_experiments=(role == "experiments").all(),
        only_related=(role == "related").all(),
        introduction_and_method=(role == "introduction").any() & (role == "method").any(),
        as_a_tool=text.str.contains(_TOOL).mean(),
        in_background=pl.col("heading").str.contains(_BACKGROUND).sum(),
    )
    return by_reference(documents, sums).fill_null(0)


def _passages(mentions: pl.DataFrame) -> pl.DataFrame:
    """For each citing sentence, the number of sentences until the next one."""
    citing = mentions.select("id", "sentence", "section").unique().sort("id", "sentence")
    until_next = (pl.col("sentence").shift(-1) - pl.col("sentence")).over("id", "section")
    passage = until_next.fill_null(_LAST_PASSAGE).clip(1, _LONGEST_PASSAGE)
    return citing.select("id", "sentence", passage=passage)


def _with_landmarks(mentions: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Adds the sentences of the nearest and first claim, next formula, and section's opening."""
    claims = sentences.filter(pl.col("text").str.contains(_CLAIM), kind="body")
    claims = claims.select("id", "sentence", claim="sentence")
    first_claims = claims.group_by("id").agg(first_claim=pl.col("sentence").min())
    formulas = sentences.filter(kind="formula").select("id", "sentence", formula="sentence")
    openings = sentences.group_by("id", "section").agg(opening=pl.col("sentence").min())
    return (
        mentions.join_asof(
            claims, on="sentence", by="id", strategy="nearest", check_sortedness=False
        )
        .join_asof(formulas, on="sentence", by="id", strategy="forward", check_sortedness=False)
        .join(first_claims, on="id", how="left")
        .join(openings, on=["id", "section"])
    )
