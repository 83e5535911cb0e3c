"""Source tracing without learning."""

import re
from bisect import bisect_left, bisect_right

import polars as pl

from citebench import TracingQuery
from citebench.kit.references import KEY, by_reference, mentions_in_running_text, random_scores
from citebench.kit.saving import Rule

_CUE = re.compile("motivated by|inspired by", re.IGNORECASE)
# In characters.
_REACH = 100


class Constant(Rule):
    """The same score for every reference."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """0 for each reference of the `query`."""
        return query.answer(0)


class Random(Rule):
    """A random order."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """A number from 0 to 1 for each reference of the `query`."""
        return query.answer(random_scores(query.documents, self.context.seed))


class Mentions(Rule):
    """The more often the text cites a reference, the likelier it is a source."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """The number of mentions of each reference of the `query`."""
        counts = query.documents.mentions.group_by(KEY).len()
        return query.answer(by_reference(query.documents, counts)["len"].fill_null(0))


class CueRule(Rule):
    """A source is cited fewer than 100 characters from the start of a cue like "inspired by"."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        """For each reference of the `query`, 1 if some mention is near a cue, or else 0."""
        mentions, texts = mentions_in_running_text(query.documents)
        cues = {
            paper: [cue.start() for cue in _CUE.finditer(text)] for paper, text in texts.items()
        }
        places = mentions.select("id", "start").iter_rows()
        near = pl.Series(
            [_is_near(start, cues[paper]) for paper, start in places], dtype=pl.Boolean
        )
        hits = mentions.with_columns(near=near).group_by(KEY).agg(pl.col("near").any())
        return query.answer(by_reference(query.documents, hits)["near"].fill_null(False))


def _is_near(start: int, cues: list[int]) -> bool:
    """Whether one of the `cues`, which ascend, lies within reach."""
    return bisect_left(cues, start + _REACH) > bisect_right(cues, start - _REACH)
