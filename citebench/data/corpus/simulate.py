"""A seeded growth model of a literature, for the demo, tests and benchmarks."""

from dataclasses import replace

import numpy as np
import polars as pl

from citebench._support.arguments import checked
from citebench.data.corpus.assembly import build_corpus
from citebench.data.corpus.corpus import Corpus, Floats, Ints
from citebench.errors import CitebenchError

_GROWTH = 1.07
_FEWEST_TOPICS = 4
_TOPICS_EXPONENT = 0.3
_ID_DIGITS = 7

_MEAN_COAUTHORS = 2.0
# The standard deviation of an author's papers in time, as a share of the corpus.
_CAREER_SPREAD = 0.06
_AUTHORS_PER_INSTITUTE = 25
# Quality is about standard normal, and owed in equal parts to the authors' talent and to luck.
_TALENT_WEIGHT = _LUCK_WEIGHT = 0.7
_REVIEW_NOISE = 0.7
_VENUE_TIERS = (-0.5, 0.5, 1.3)
_TOPICS_PER_VENUE = 2

_FITNESS_PER_QUALITY = 0.6
_FASHION_DRIFT = 0.15
_HEAD_START, _ATTACHMENT_EXPONENT = 2, 0.7
_RISE_EXPONENT, _DECAY_YEARS = 0.5, 2.5
_OWN_TOPIC_SHARE = 0.75

_TITLE_WORDS, _ABSTRACT_WORDS = 6, 24
_QUALITY_WORDS, _COMMON_WORDS, _WORDS_PER_TOPIC = 20, 300, 30
# The shares of common words, of the topic's, and of those that tell the quality.
_WORD_SHARES = (0.4, 0.45, 0.15)
_WORDING_NOISE, _WORDS_PER_QUALITY = 1.5, 3


@checked
def simulate(
    papers: int = 1500,
    *,
    references: float = 7.5,
    years: int = 20,
    last_year: int = 2020,
    seed: int = 0,
) -> Corpus:
    """Grow a corpus year by year.

    A paper is cited in proportion to its fitness, an ageing curve, its topic's fashion and its
    citations so far, mostly from its own topic. Fitness shows in its authors, venue and wording.

    Parameters
    ----------
    papers
        How many there are. Each year has 7% more than the one before.
    references
        The mean number drawn for each paper. The first year has none, and repeats are dropped.
    years, last_year
        How many years it spans, and the last of them, which is full.
    seed
        Decides everything random.
    """
    if min(papers, years) <= 1 or references <= 0 or seed < 0:
        raise CitebenchError(
            "`papers` and `years` must be at least 2, `references` above 0, and `seed` at least 0."
        )
    rng = np.random.default_rng(seed)
    share = _GROWTH ** np.arange(years)
    midpoints = (np.arange(papers) + 0.5) / papers
    year = np.searchsorted(np.cumsum(share / share.sum()), midpoints)
    topics = max(_FEWEST_TOPICS, round(papers**_TOPICS_EXPONENT))
    topic = rng.integers(topics, size=papers)
    bylines, quality = _authors_and_quality(rng, topic, topics)
    tier = np.digitize(quality + rng.normal(0, _REVIEW_NOISE, papers), _VENUE_TIERS)
    fashion = np.exp(rng.normal(0, _FASHION_DRIFT, (years, topics)).cumsum(axis=0))
    fitness = np.exp(_FITNESS_PER_QUALITY * quality)
    citing, cited = _grow_citations(rng, year, topic, fitness, fashion, references)

    ids = "p" + pl.int_range(papers, eager=True).cast(pl.String).str.zfill(_ID_DIGITS)
    first_year = last_year - years + 1
    table = bylines.with_columns(id=ids, year=first_year + year, topic=topic, tier=tier)
    table = table.with_columns(
        title=_text(rng, topic, quality, _TITLE_WORDS),
        abstract=_text(rng, topic, quality, _ABSTRACT_WORDS),
        keywords=pl.format("topic {}", "topic"),
        venue=pl.format("venue {}-{}", pl.col("topic") // _TOPICS_PER_VENUE, "tier"),
    )
    citations = pl.DataFrame({"citing": ids.gather(citing), "cited": ids.gather(cited)})
    corpus = build_corpus(table, citations, simulated=True, trust=True)
    return replace(corpus, last_full_year=last_year)


def _authors_and_quality(
    rng: np.random.Generator, topic: Ints, topics: int
) -> tuple[pl.DataFrame, Floats]:
    """Each paper's `authors` and `affiliations`, and its quality. An author has one topic."""
    papers = len(topic)
    # A topic has three authors for every four papers.
    pool = max(2, papers // topics // 2 + papers // topics // 4)
    paper = np.repeat(np.arange(papers), 1 + rng.poisson(_MEAN_COAUTHORS, papers))
    seat = (paper / papers + rng.normal(0, _CAREER_SPREAD, len(paper))) * pool
    author = seat.clip(0, pool - 1).astype(np.int64) * topics + topic[paper]
    talent = rng.normal(size=pool * topics)
    quality = _TALENT_WEIGHT * np.bincount(paper, talent[author]) / np.sqrt(np.bincount(paper))
    quality += _LUCK_WEIGHT * rng.normal(size=papers)
    authorships = pl.DataFrame({"paper": paper, "author": author})
    bylines = authorships.group_by("paper", maintain_order=True).agg(
        authors=pl.format("author {}", "author"),
        affiliations=pl.format("institute {}", pl.col("author") // _AUTHORS_PER_INSTITUTE),
    )
    return bylines, quality


def _grow_citations(
    rng: np.random.Generator,
    year: Ints,
    topic: Ints,
    fitness: Floats,
    fashion: Floats,
    references: float,
) -> tuple[Ints, Ints]:
    received = np.zeros(len(year))
    pairs = [np.empty(0, np.int64)]
    for now in np.unique(year)[1:]:
        start, stop = np.searchsorted(year, [now, now + 1])
        earlier = np.argsort(topic[:start], kind="stable")
        age = now - year[earlier]
        fame = (received[earlier] + _HEAD_START) ** _ATTACHMENT_EXPONENT
        appeal = fitness[earlier] * fame * age**_RISE_EXPONENT * np.exp(-age / _DECAY_YEARS)
        # Each earlier paper has a stretch as long as its appeal, and a reference is a random point.
        bounds = np.r_[0, np.cumsum(appeal * fashion[now, topic[earlier]])]
        topic_ends = bounds[np.searchsorted(topic[earlier], np.arange(fashion.shape[1] + 1))]

        citing = np.repeat(np.arange(start, stop), rng.poisson(references, stop - start))
        low, high = topic_ends[topic[citing]], topic_ends[topic[citing] + 1]
        own = (rng.random(len(citing)) < _OWN_TOPIC_SHARE) & (high > low)
        point = rng.uniform(np.where(own, low, 0), np.where(own, high, bounds[-1]))
        cited = earlier[np.searchsorted(bounds[1:-1], point, side="right")]
        pairs.append(np.unique(citing * len(year) + cited))
        received += np.bincount(pairs[-1] % len(year), minlength=len(year))
    return np.divmod(np.concatenate(pairs), len(year))


def _text(rng: np.random.Generator, topic: Ints, quality: Floats, length: int) -> pl.Series:
    papers = len(topic)
    first_topical = _QUALITY_WORDS + _COMMON_WORDS
    vocabulary = first_topical + (int(topic.max()) + 1) * _WORDS_PER_TOPIC
    spelling = pl.Series([f"w{word}" for word in range(vocabulary)])
    words = []
    for _ in range(length):
        common = _QUALITY_WORDS + rng.integers(_COMMON_WORDS, size=papers)
        topical = first_topical + topic * _WORDS_PER_TOPIC
        topical += rng.integers(_WORDS_PER_TOPIC, size=papers)
        impression = quality + rng.normal(0, _WORDING_NOISE, papers)
        level = impression * _WORDS_PER_QUALITY + _QUALITY_WORDS / 2
        telling = level.clip(0, _QUALITY_WORDS - 1).astype(np.int64)
        kind = rng.choice(len(_WORD_SHARES), size=papers, p=_WORD_SHARES)
        words.append(spelling.gather(np.choose(kind, [common, topical, telling])))
    return pl.select(pl.concat_str([pl.lit(word) for word in words], separator=" ")).to_series()
