"""ProNE against its equations, written out with dense matrices."""

import numpy as np
import polars as pl
import pytest
from scipy.special import iv

import citebench
from citebench import CitebenchError
from citebench.data.datasets import demos
from citebench_prone.embedding import adjacency, embed, factorise, propagate
from citebench_prone.model import Prone
from tests.corpora import write_parquet


@pytest.fixture
def links():
    """Four loose communities, with repeats and loops; the last node has no link."""
    rng = np.random.default_rng(0)
    first = rng.integers(80, size=700)
    stays_inside = rng.random(700) < 0.9
    inside = first // 20 * 20 + rng.integers(20, size=700)
    anywhere = rng.integers(80, size=700)
    return adjacency(first, np.where(stays_inside, inside, anywhere), 81)


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-9, lengths, np.inf)


def test_stage_1_has_the_singular_values_of_its_matrix(links):
    dense = links.toarray()[:80, :80].astype(float)
    steps = dense / dense.sum(axis=1, keepdims=True)
    noise = steps.sum(axis=0) ** 0.75
    matrix = np.log(np.where(dense > 0, steps / (noise / noise.sum()), 1))
    _, singular = factorise(links, 4, 0)
    assert singular == pytest.approx(np.linalg.svd(matrix, compute_uv=False)[:4], rel=1e-3)


@pytest.mark.parametrize(("mu", "theta"), [(0.2, 0.5), (-1.0, 0.3), (0.2, 3.0)])
def test_stage_2_is_the_whole_series(links, mu, theta):
    start, _ = factorise(links, 8, 0)
    identity = np.eye(81)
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
    expected = unit(left * np.sqrt(singular))
    found = propagate(links, start, 10, mu, theta)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_communities_come_together(links):
    vectors = embed(links, 4)[:80]
    community = np.arange(80) // 20
    same = np.equal.outer(community, community)
    likeness = vectors @ vectors.T
    assert likeness[same].mean() > likeness[~same].mean() + 0.5


def test_a_lone_node_is_zero(links):
    assert not embed(links, 4)[80].any()


@pytest.fixture(scope="module")
def documents():
    return demos.documents(16)


def write_graph(documents, folder, *, cited_later=slice(50), title=None):
    """A corpus of the documents' references, and later papers that cite some of them."""
    titles = documents.references["title"].unique().sort()
    rng = np.random.default_rng(0)
    papers = pl.DataFrame({"id": titles, "title": title or titles.str.to_uppercase(), "year": 2010})
    citations = pl.DataFrame({end: rng.choice(titles, 900) for end in ("citing", "cited")})
    later_papers = pl.DataFrame(
        {"id": ["a", "b", "c"], "title": "Later", "year": [2022, 2023, 2024]}, papers.schema
    )
    later_citations = pl.DataFrame({"citing": "a", "cited": titles[cited_later]})
    corpus = citebench.build_corpus(
        pl.concat([papers, later_papers]), pl.concat([citations, later_citations])
    )
    return write_parquet(corpus, folder)


def scores(documents, corpus):
    settings = {"corpus": str(corpus), "width": 8}
    result = citebench.run("source-tracing", "prone", documents, settings=settings)
    return result.table()["prediction"].to_list()


def test_a_named_corpus_is_cut_at_the_querys_year(documents, tmp_path):
    first = scores(documents, write_graph(documents, tmp_path))
    second = scores(documents, write_graph(documents, tmp_path, cited_later=slice(50, None)))
    assert len(set(first)) > 20
    assert first == second


def test_a_corpus_without_the_references_is_refused(documents, tmp_path):
    with pytest.raises(CitebenchError, match="has its title in the corpus"):
        scores(documents, write_graph(documents, tmp_path, title="Something else"))


def test_the_corpus_may_lie_under_the_home_folder(documents, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path.parent))
    folder = write_graph(documents, tmp_path)
    assert scores(documents, f"~/{folder.name}") == scores(documents, folder)


def test_the_result_says_which_graph_it_had(documents, tmp_path):
    settings = {"corpus": str(write_graph(documents, tmp_path)), "width": 8}
    named = citebench.run("source-tracing", "prone", documents, settings=settings)
    assert named.details["graph"] == f"the citations of {tmp_path.name}"
    own = citebench.run("source-tracing", "prone", documents)
    assert own.details["graph"] == "the papers' own bibliographies"


def test_ties_are_broken_and_no_other_order_changes(documents):
    result = citebench.run("source-tracing", "prone", documents, settings={"width": 8})
    (query, *_) = citebench.task("source-tracing", documents).queries
    tied = Prone(result.fitted.settings).predict(query)
    broken = tied.with_columns(broken=result.fitted.predict(query)["prediction"])
    assert tied.select("id", "prediction").n_unique() < len(query)
    assert broken.select("id", "broken").n_unique() == len(query)
    assert broken.sort("broken")["prediction"].is_sorted()
