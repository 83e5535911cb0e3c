"""A seeded growth model of a literature, for the demo, tests and benchmarks."""

import numpy as np
import polars as pl

from citebench.data.corpus.build import build_corpus
from citebench.data.corpus.corpus import Corpus, Floats, Ints

_GROWTH = 1.07
_OWN_TOPIC_SHARE = 0.75
_WORDS_PER_TOPIC = 30
_COMMON_WORDS = 300
_QUALITY_WORDS = 20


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
    references
        Mean references drawn per paper. The first year has none, and repeats are dropped.
    """
    rng = np.random.default_rng(seed)
    share = _GROWTH ** np.arange(years)
    age_order = np.searchsorted(np.cumsum(share / share.sum()), (np.arange(papers) + 0.5) / papers)
    topics = max(4, round(papers**0.3))
    topic = rng.integers(topics, size=papers)

    # An author writes on one topic, and careers last about a fifth of the corpus.
    pool = max(2, papers // topics // 2 + papers // topics // 4)
    byline = np.repeat(np.arange(papers), 1 + rng.poisson(2.0, papers))
    seat = (byline / papers + rng.normal(0, 0.06, len(byline))) * pool
    author = seat.clip(0, pool - 1).astype(np.int64) * topics + topic[byline]
    talent = rng.normal(size=pool * topics)
    quality = 0.7 * np.bincount(byline, talent[author]) / np.sqrt(np.bincount(byline))
    quality += 0.7 * rng.normal(size=papers)
    tier = np.digitize(quality + rng.normal(0, 0.7, papers), [-0.5, 0.5, 1.3])

    fashion = np.exp(rng.normal(0, 0.15, (years, topics)).cumsum(axis=0))
    citing, cited = _grow_citations(
        rng, age_order, topic, np.exp(0.6 * quality), fashion, references
    )

    ids = pl.select(pl.format("p{}", pl.int_range(papers).cast(pl.String).str.zfill(7))).to_series()
    bylines = pl.DataFrame({"paper": byline, "author": author}).group_by(
        "paper", maintain_order=True
    )
    table = pl.DataFrame(
        {"id": ids, "year": last_year - years + 1 + age_order, "topic": topic, "tier": tier}
    )
    table = table.hstack(
        bylines.agg(
            authors=pl.format("author {}", "author"),
            affiliations=pl.format("institute {}", pl.col("author") // 25),
        )
    ).with_columns(
        title=_text(rng, topic, quality, 6),
        abstract=_text(rng, topic, quality, 24),
        keywords=pl.format("topic {}", "topic"),
        venue=pl.format("venue {}-{}", pl.col("topic") // 2, "tier"),
    )
    citations = pl.DataFrame({"citing": ids.gather(citing), "cited": ids.gather(cited)})
    return build_corpus(table, citations, last_full_year=last_year, simulated=True)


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
        appeal = fitness[earlier] * (received[earlier] + 2) ** 0.7 * age**0.5 * np.exp(-age / 2.5)
        ladder = np.r_[0, np.cumsum(appeal * fashion[now, topic[earlier]])]
        topic_ends = ladder[np.searchsorted(topic[earlier], np.arange(fashion.shape[1] + 1))]

        citing = np.repeat(np.arange(start, stop), rng.poisson(references, stop - start))
        low, high = topic_ends[topic[citing]], topic_ends[topic[citing] + 1]
        own = (rng.random(len(citing)) < _OWN_TOPIC_SHARE) & (high > low)
        rung = rng.uniform(np.where(own, low, 0), np.where(own, high, ladder[-1]))
        cited = earlier[np.searchsorted(ladder[1:-1], rung, side="right")]
        pairs.append(np.unique(citing * len(year) + cited))
        received += np.bincount(pairs[-1] % len(year), minlength=len(year))
    return np.divmod(np.concatenate(pairs), len(year))


def _text(rng: np.random.Generator, topic: Ints, quality: Floats, length: int) -> pl.Series:
    vocabulary = _QUALITY_WORDS + _COMMON_WORDS + (int(topic.max()) + 1) * _WORDS_PER_TOPIC
    spelling = pl.Series([f"w{word}" for word in range(vocabulary)])
    words = []
    for _ in range(length):
        common = _QUALITY_WORDS + rng.integers(_COMMON_WORDS, size=len(topic))
        topical = _QUALITY_WORDS + _COMMON_WORDS + topic * _WORDS_PER_TOPIC
        topical += rng.integers(_WORDS_PER_TOPIC, size=len(topic))
        telling = ((quality + rng.normal(0, 1.5, len(topic))) * 3 + _QUALITY_WORDS / 2).clip(
            0, _QUALITY_WORDS - 1
        )
        kind = rng.choice(3, size=len(topic), p=[0.4, 0.45, 0.15])
        words.append(spelling.gather(np.choose(kind, [common, topical, telling.astype(np.int64)])))
    return pl.select(pl.concat_str([pl.lit(word) for word in words], separator=" ")).to_series()
