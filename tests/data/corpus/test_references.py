import polars as pl
import pytest

import citebench
from tests.data.sources import opened

LINKS = [(1, 0, 2001), (2, 0, 2002), (2, 1, 2002)]
IDS = {"words": ["p1", "p2", "p3"], "numbers": ["11", "12", "13"]}
IDS["DOIs"] = ["10.1000/a", "10.1000/b(2)", "10.1000/c-3"]


def papers_citing(ids, join):
    references = [None, join(ids[:1]), join(ids[:2])]
    return pl.DataFrame({"id": ids, "year": [2000, 2001, 2002], "references": references})


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
@pytest.mark.parametrize("joiner", [";", ",", ", ", "|", " ", "\n", "\u00a0", '", "', "\uff0c"])
def test_references_however_they_are_joined(ids, joiner):
    assert citebench.build_corpus(papers_citing(ids, joiner.join)).citations.rows() == LINKS


@pytest.mark.parametrize("ids", [["p1", "p2", "p3"], [11, 12, 13]])
def test_lists_as_pandas_prints_them(ids):
    assert citebench.build_corpus(papers_citing(ids, str)).citations.rows() == LINKS


def test_every_way_in_splits_references(way_in):
    assert way_in(papers=papers_citing(IDS["words"], ", ".join)).citations.rows() == LINKS


@pytest.mark.parametrize("joiner", [";", " "])
def test_a_table_of_citations_may_list_several_to_a_row(way_in, joiner):
    papers = papers_citing(IDS["words"], joiner.join)
    citations = papers[1:].select(citing="id", cited="references")
    assert way_in(papers=papers.drop("references"), citations=citations).citations.rows() == LINKS


def test_what_is_part_of_the_ids_separates_nothing():
    papers = papers_citing(["Graphs, 2000", "Trees", "Maps and charts"], ";".join)
    assert citebench.build_corpus(papers).citations.rows() == LINKS


def test_a_doi_with_a_semicolon_stays_whole_in_a_table_of_citations():
    ids = ["10.1002/(sici)1097-4571<1::aid>3.0.co;2-1", *(f"10.1000/{n}" for n in range(30))]
    papers = pl.DataFrame({"id": ids, "year": 2000})
    citations = pl.DataFrame({"citing": ids[1:], "cited": ids[0]})
    assert citebench.build_corpus(papers, citations).citations.height == 30


def test_the_reported_file(mirror):
    assert opened(mirror / "cases/faults/refs_comma.csv").citations.height == 9832


@pytest.mark.parametrize("joiner", [",", "|", " "])
def test_most_references_may_be_ids_of_another_kind(joiner):
    def join(ids):
        return joiner.join([*ids, *(f"arXiv:1234.5678{number}" for number in range(9))])

    assert citebench.build_corpus(papers_citing(IDS["DOIs"], join)).citations.rows() == LINKS


def test_an_unknown_joiner_is_refused_although_single_references_match():
    with pytest.raises(citebench.CitebenchError, match=r"several of the papers' ids.*'p1\+p2'"):
        citebench.build_corpus(papers_citing(IDS["words"], "+".join))


DAMAGED = {
    "a DOI": ([f"10.1000/a{number}" for number in range(40)], "10.1000/a1 7"),
    "a number in groups": ([str(number) for number in range(100, 140)], "1 101"),
    "a word after an id": ([f"p{number}" for number in range(40)], "p1 erratum"),
}


@pytest.mark.parametrize(("ids", "damaged"), DAMAGED.values(), ids=DAMAGED)
@pytest.mark.parametrize("joiner", [";", ",", "|"])
def test_a_damaged_id_is_one_unknown_reference(ids, damaged, joiner):
    cells = [None, None, None, *[joiner.join([ids[0], ids[2]])] * 36, damaged]
    papers = pl.DataFrame({"id": ids, "year": range(1980, 2020), "references": cells})
    corpus = citebench.build_corpus(papers)
    assert corpus.citation_counts()[:3].tolist() == [36, 0, 36]
    assert corpus.dropped.unknown_id == 1


@pytest.mark.parametrize(("ids", "damaged"), DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_id_does_not_part_a_table_of_citations(ids, damaged):
    citations = pl.DataFrame({"citing": ids[2:], "cited": [*[ids[0]] * 37, damaged]})
    corpus = citebench.build_corpus(pl.DataFrame({"id": ids, "year": 2000}), citations)
    assert corpus.citations.height == 37
    assert corpus.dropped.unknown_id == 1


@pytest.mark.parametrize("joiner", [", ", " "])
def test_one_list_among_single_references_is_parted(joiner):
    ids = [f"p{number}" for number in range(40)]
    cells = [None, *["p0"] * 38, joiner.join(["p0", "p1"])]
    papers = pl.DataFrame({"id": ids, "year": range(1980, 2020), "references": cells})
    assert citebench.build_corpus(papers).citation_counts()[:2].tolist() == [39, 1]
