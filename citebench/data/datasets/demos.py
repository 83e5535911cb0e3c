"""The simulated `demo` of source tracing, and that of sentiment."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from citebench.data.corpus import Documents, Sentiments
from citebench.data.corpus.sentiments import SCHEMAS
from citebench.data.formats.tei import collect, parse

_HEADINGS = ("Introduction", "Related work", "Method", "Experiments")
_PLAIN = (
    "See",
    "Earlier work includes",
    "This was studied in",
    "We compare with",
    "Data come from",
)
_TELLING = ("Our idea is inspired by", "We build on", "Following", "Motivated by", "We extend")
_WORKS, _TOPICS = 900, 6
_WORDS_PER_TOPIC, _TITLE_WORDS = 200, 6
_FIRST_YEAR, _YEARS = 2015, 6
# Ranges to draw from, without their upper ends.
_REFERENCES, _SOURCES, _AGES = (12, 30), (1, 3), (1, 12)
# An abstract has so many words of all cited titles, and then some of the sources'.
_WORDS_OF_CITED, _WORDS_OF_SOURCES = 20, 3


@dataclass(frozen=True)
class _Treatment:
    """How a paper mentions one kind of reference."""

    further_mentions: float
    share_telling: float
    share_by_section: tuple[float, ...]


_OF_A_SOURCE = _Treatment(1.8, 0.35, (0.3, 0.15, 0.4, 0.15))
_OF_ANOTHER = _Treatment(0.5, 0.05, (0.25, 0.45, 0.1, 0.2))

# The chance of praise in each regime: in the first half of a paper's citers, and in the second.
_REGIMES = ((0.96, 0.96), (0.96, 0.04), (0.5, 0.5))
_CITERS = (20, 60)
_FIRST_CITING_YEAR, _CITING_YEARS = 2001, 19
# A citer's further sentences agree with its first, are neutral, or disagree.
_FURTHER_SENTENCES = (0.45, 0.5, 0.05)


def documents(papers: int = 160, seed: int = 0) -> Documents:
    """So many `papers` with their sources, drawn from a `seed`.

    Sources are mentioned more often, more in the method and after telling words, and they lend
    words to the abstract.
    """
    files, answers = tei_files(papers, seed)
    parsed = collect([parse(name, text.encode(), name) for name, text in files.items()])
    return replace(parsed, answers=answers, simulated=True)


def tei_files(papers: int, seed: int) -> tuple[dict[str, str], pl.DataFrame]:
    """So many `papers` from a `seed` as TEI, by id, and their answers."""
    rng = np.random.default_rng(seed)
    titles = [_title(rng, topic=work % _TOPICS) for work in range(_WORKS)]
    files, answers = {}, []
    for number in range(papers):
        year = _FIRST_YEAR + _YEARS * number // papers
        of_its_topic = np.arange(number % _TOPICS, _WORKS, _TOPICS)
        works = rng.choice(of_its_topic, rng.integers(*_REFERENCES), replace=False)
        cited = [titles[work] for work in works]
        sources = cited[: rng.integers(*_SOURCES)]
        name = f"d{number:05}"
        files[name] = _tei(rng, year, rng.permutation(cited).tolist(), sources)
        answers.append({"id": name, "part": "labelled", "year": year, "sources": sources})
    return files, pl.DataFrame(answers, schema_overrides={"year": pl.Int32})


def _title(rng: np.random.Generator, topic: int) -> str:
    return " ".join(
        f"w{topic}x{word}" for word in rng.integers(_WORDS_PER_TOPIC, size=_TITLE_WORDS)
    )


def _tei(rng: np.random.Generator, year: int, cited: list[str], sources: list[str]) -> str:
    sections: list[list[str]] = [[] for _ in _HEADINGS]
    entries = []
    for slot, title in enumerate(cited):
        treatment = _OF_A_SOURCE if title in sources else _OF_ANOTHER
        marker = f'<ref type="bibr" target="#b{slot}">[{slot + 1}]</ref>'
        for _ in range(1 + rng.poisson(treatment.further_mentions)):
            opening = rng.choice(_TELLING if rng.random() < treatment.share_telling else _PLAIN)
            section = rng.choice(len(_HEADINGS), p=treatment.share_by_section)
            sections[section].append(f"{opening} {marker}.")
        entries.append(
            f'<biblStruct xml:id="b{slot}"><analytic><title>{title}</title></analytic>'
            f'<monogr><imprint><date when="{year - rng.integers(*_AGES)}"/></imprint></monogr>'
            "</biblStruct>"
        )
    words = [
        *rng.choice(" ".join(cited).split(), _WORDS_OF_CITED),
        *rng.choice(" ".join(sources).split(), _WORDS_OF_SOURCES),
    ]
    body = "".join(
        f"<div><head>{heading}</head><p>{' '.join(rng.permutation(sentences))}</p></div>"
        for heading, sentences in zip(_HEADINGS, sections, strict=True)
    )
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>'
        f"<titleStmt><title>{' '.join(words[-_TITLE_WORDS:])}</title></titleStmt>"
        f'<publicationStmt><date when="{year}"/></publicationStmt></fileDesc>'
        f"<profileDesc><abstract><p>{' '.join(words)}.</p></abstract></profileDesc></teiHeader>"
        f"<text><body>{body}</body>"
        f"<back><listBibl>{''.join(entries)}</listBibl></back></text></TEI>"
    )


def sentiments(papers: int = 60, seed: int = 0) -> Sentiments:
    """So many cited `papers` in three regimes, drawn from a `seed`.

    The regimes are steady praise, one turn from praise to blame, and lasting dispute. The last two
    have the same share of praise, so only their order tells them apart.
    """
    rng = np.random.default_rng(seed)
    ids = [f"s{number:05}" for number in range(papers)]
    regimes = np.arange(papers) % len(_REGIMES)
    rows: list[tuple[str, str, int, int]] = []
    for number, (cited, regime) in enumerate(zip(ids, regimes, strict=True)):
        early, late = _REGIMES[regime]
        for citer, moment in enumerate(np.linspace(0, 1, rng.integers(*_CITERS))):
            chance = early if moment < 1 / 2 else late
            stance = 1 if rng.random() < chance else -1
            further = rng.choice([stance, 0, -stance], rng.poisson(1), p=_FURTHER_SENTENCES)
            year = _FIRST_CITING_YEAR + int(_CITING_YEARS * moment)
            rows += [(cited, f"c{number}-{citer}", year, int(each)) for each in (stance, *further)]
    sentences = pl.DataFrame(rows, SCHEMAS["sentences"], orient="row")
    return Sentiments(sentences, pl.DataFrame({"id": ids, "regime": regimes}), simulated=True)
