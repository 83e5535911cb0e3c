"""ProNE against its equations, written out with dense matrices."""

import numpy as np
import polars as pl
import pytest
from scipy.special import iv

import citebench
from citebench import CitebenchError
from citebench.data.datasets import demos
from citebench_prone.embedding import adjacency, embed, factorise, propagate
from tests.corpora import write_parquet


@pytest.fixture
def links():
    """Four loose communities, with repeats and loops; the last node has no link."""
    rng = np.random.default_rng(0)
    first = rng.integers(80, size=700)
    return adjacency(
        first,
        np.where(
            rng.random(700) < 0.9,
            first // 20 * 20 + rng.integers(20, size=700),
            rng.integers(80, size=700),
        ),
        81,
    )


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-9, lengths, np.inf)


def test_stage_1_has_the_singular_values_of_its_matrix(links):
    dense = links.toarray()[:80, :80].astype(float)
    steps = dense / dense.sum(axis=1, keepdims=True)
    noise = steps.sum(axis=0) ** 0.75
    matrix = np.log(np.where(dense > 0, steps / (noise / noise.sum()), 1))
    assert factorise(links, 4, 0)[1] == pytest.approx(
        np.linalg.svd(matrix, compute_uv=False)[:4], rel=1e-3
    )


@pytest.mark.parametrize(("mu", "theta"), [(0.2, 0.5), (-1.0, 0.3), (0.2, 3.0)])
def test_stage_2_is_the_whole_series(links, mu, theta):
    start, identity = factorise(links, 8, 0)[0], np.eye(81)
    looped = links.toarray() + identity
    shifted = identity - looped / looped.sum(axis=1, keepdims=True) - mu * identity
    filter_ = shifted @ shifted / 2 - identity
    terms = [start, filter_ @ start]
    while len(terms) < 10:
        terms.append(2 * filter_ @ terms[-1] - terms[-2])
    series = iv(0, theta) * start + 2 * sum(
        (-1) ** i * iv(i, theta) * terms[i] for i in range(1, 10)
    )
    left, singular, _ = np.linalg.svd(looped @ (start - series), full_matrices=False)
    expected, found = unit(left * np.sqrt(singular)), propagate(links, start, 10, mu, theta)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_communities_come_together_and_a_lone_node_is_zero(links):
    vectors = embed(links, 4)
    likeness, same = (vectors @ vectors.T)[:80, :80], np.equal.outer(*[np.arange(80) // 20] * 2)
    assert likeness[same].mean() > likeness[~same].mean() + 0.5
    assert not vectors[80].any()


def test_a_named_corpus_is_cut_at_the_querys_year(tmp_path):
    documents = demos.documents(16)
    titles = documents.references["title"].unique().sort()
    rng = np.random.default_rng(0)
    papers = pl.DataFrame({"id": titles, "title": titles.str.to_uppercase(), "year": 2010})
    citations = pl.DataFrame({end: rng.choice(titles, 900) for end in ("citing", "cited")})
    later = pl.DataFrame(
        {"id": ["a", "b", "c"], "title": "Later", "year": [2022, 2023, 2024]}, papers.schema
    )

    def scores(papers, extra):
        write_parquet(
            citebench.build_corpus(
                pl.concat([papers, later]),
                pl.concat([citations, pl.DataFrame({"citing": "a", "cited": extra})]),
            ),
            tmp_path,
        )
        return citebench.run(
            "source-tracing", "prone", documents, settings={"corpus": str(tmp_path)}
        ).table()["prediction"]

    first = scores(papers, titles[:50])
    assert (first.equals(scores(papers, titles[50:])), first.n_unique() > 20) == (True, True)
    with pytest.raises(CitebenchError, match="has its title in the corpus"):
        scores(papers.with_columns(title=pl.lit("Something else")), titles)
