"""The simulated `demo` of source tracing, and that of sentiment."""

from dataclasses import replace

import numpy as np
import polars as pl

from citebench.data.corpus import Documents, Sentiments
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


def documents(papers: int = 160, seed: int = 0) -> Documents:
    """Sources are mentioned more often, more in the method, after telling words, and lend words to the abstract."""
    files, answers = tei_files(papers, seed)
    return replace(
        collect([parse(name, text.encode(), name) for name, text in files.items()]),
        answers=answers,
        simulated=True,
    )


def tei_files(papers: int, seed: int) -> tuple[dict[str, str], pl.DataFrame]:
    """Simulated papers as TEI, by id, and their answers."""
    rng = np.random.default_rng(seed)
    titles = [
        " ".join(f"w{work % _TOPICS}x{word}" for word in rng.integers(200, size=6))
        for work in range(_WORKS)
    ]
    files, answers = {}, []
    for number in range(papers):
        year, pool = 2015 + 6 * number // papers, np.arange(number % _TOPICS, _WORKS, _TOPICS)
        cited = [titles[work] for work in rng.choice(pool, rng.integers(12, 30), replace=False)]
        sources = cited[: rng.integers(1, 3)]
        name = f"d{number:05}"
        files[name] = _tei(rng, year, rng.permutation(cited).tolist(), sources)
        answers.append({"id": name, "part": "labelled", "year": year, "sources": sources})
    return files, pl.DataFrame(answers, schema_overrides={"year": pl.Int32})


def _tei(rng: np.random.Generator, year: int, cited: list[str], sources: list[str]) -> str:
    sections: list[list[str]] = [[] for _ in _HEADINGS]
    entries = []
    for slot, title in enumerate(cited):
        source = title in sources
        for _ in range(1 + rng.poisson(1.8 if source else 0.5)):
            opening = rng.choice(_TELLING if rng.random() < (0.35 if source else 0.05) else _PLAIN)
            section = rng.choice(
                len(_HEADINGS), p=[0.3, 0.15, 0.4, 0.15] if source else [0.25, 0.45, 0.1, 0.2]
            )
            sections[section].append(
                f'{opening} <ref type="bibr" target="#b{slot}">[{slot + 1}]</ref>.'
            )
        entries.append(
            f'<biblStruct xml:id="b{slot}"><analytic><title>{title}</title></analytic>'
            f'<monogr><imprint><date when="{year - rng.integers(1, 12)}"/></imprint></monogr></biblStruct>'
        )
    words = [*rng.choice(" ".join(cited).split(), 20), *rng.choice(" ".join(sources).split(), 3)]
    body = "".join(
        f"<div><head>{heading}</head><p>{' '.join(rng.permutation(sentences))}</p></div>"
        for heading, sentences in zip(_HEADINGS, sections, strict=True)
    )
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>{" ".join(words[-6:])}'
        f'</title></titleStmt><publicationStmt><date when="{year}"/></publicationStmt></fileDesc><profileDesc>'
        f"<abstract><p>{' '.join(words)}.</p></abstract></profileDesc></teiHeader><text><body>{body}</body>"
        f"<back><listBibl>{''.join(entries)}</listBibl></back></text></TEI>"
    )


def sentiments(papers: int = 60, seed: int = 0) -> Sentiments:
    """Three regimes, whatever the length: steady praise, one turn from praise to blame, and lasting dispute.

    The last two have the same share of praise, so only their order tells them apart.
    """
    rng = np.random.default_rng(seed)
    rows: list[tuple[str, str, int, int]] = []
    for number in range(papers):
        time = np.linspace(0, 1, rng.integers(20, 60))
        praise = (
            np.full(len(time), 0.96),
            np.where(time < 0.5, 0.96, 0.04),
            np.full(len(time), 0.5),
        )[number % 3]
        for citer, (moment, chance) in enumerate(zip(time, praise, strict=True)):
            stance = 1 if rng.random() < chance else -1
            for polarity in (
                stance,
                *rng.choice([stance, 0, -stance], rng.poisson(1), p=[0.45, 0.5, 0.05]),
            ):
                rows.append(
                    (f"s{number:05}", f"c{number}-{citer}", 2001 + int(19 * moment), int(polarity))
                )
    schema = {"cited": pl.String, "citing": pl.String, "year": pl.Int32, "polarity": pl.Int8}
    sentences = pl.DataFrame(rows, schema, orient="row")
    regimes = pl.DataFrame(
        {"id": sentences["cited"].unique(maintain_order=True), "regime": np.arange(papers) % 3}
    )
    return Sentiments(sentences, regimes, simulated=True)
