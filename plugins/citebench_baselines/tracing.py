"""Source tracing without learning."""

import re
from bisect import bisect_left

import polars as pl

from citebench import TracingQuery
from citebench.kit import digest
from citebench.kit.references import KEY, by_reference, mentions_in_running_text
from citebench.kit.saving import Rule

_CUE = re.compile("motivated by|inspired by", re.IGNORECASE)
_REACH = 100


class Constant(Rule):
    def predict(self, query: TracingQuery) -> pl.DataFrame:
        return query.answer(0)


class Random(Rule):
    """A hash of the seed and the reference, so that no score depends on the other papers."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        keys = query.documents.references.select(KEY).iter_rows()
        return query.answer([int(digest([self.context.seed, key]), 16) / 16**16 for key in keys])


class Mentions(Rule):
    def predict(self, query: TracingQuery) -> pl.DataFrame:
        counts = query.documents.mentions.group_by(KEY).len()
        return query.answer(by_reference(query.documents, counts)["len"].fill_null(0))


class CueRule(Rule):
    """1 if a mention starts fewer than 100 characters from the start of a cue."""

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        mentions, texts = mentions_in_running_text(query.documents)
        cues = {
            paper: [match.start() for match in _CUE.finditer(text)] for paper, text in texts.items()
        }
        near = [
            bisect_left(cues[paper], start + _REACH) > bisect_left(cues[paper], start - _REACH + 1)
            for paper, start in mentions.select("id", "start").iter_rows()
        ]
        hits = (
            mentions.with_columns(near=pl.Series(near, dtype=pl.Boolean))
            .group_by(KEY)
            .agg(pl.col("near").any())
        )
        return query.answer(by_reference(query.documents, hits)["near"].fill_null(False))
