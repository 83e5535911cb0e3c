import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.testing.corpora import tables
from tests.corpora import write_folder, yearly_counts
from tests.data.sources import opened, write_lines


def swapped(citations):
    return citations.select(citing="cited", cited="citing")


def test_swapped_citations_are_refused(small, way_in):
    papers, citations = tables(small)
    with pytest.raises(CitebenchError, match="citing and cited look swapped"):
        way_in(papers=papers, citations=swapped(citations))


def test_trust_takes_the_data_as_it_is(small, cli, tmp_path):
    papers, citations = tables(small)
    swapped(citations).write_csv(write_folder(small, tmp_path / "odd") / "citations.csv")
    assert cli("data import mine --format csv odd --trust").code == 0
    built = citebench.build_corpus(papers, swapped(citations), trust=True)
    assert built.citations.height == citations.height
    assert opened().fingerprint() == built.fingerprint()


@pytest.mark.parametrize("with_counts", [False, True])
@pytest.mark.parametrize(("matching", "message"), [(0, "None of the"), (3, "Only 3 of the")])
def test_references_of_which_almost_none_match(small, way_in, with_counts, matching, message):
    papers, citations = tables(small)
    foreign = citations[matching:].with_columns(pl.col("cited").str.replace("p", "W"))
    given = {"papers": papers, "citations": pl.concat([citations[:matching], foreign])}
    if with_counts:
        given["counts"] = yearly_counts(small)
    with pytest.raises(CitebenchError, match=message):
        way_in(**given)


def test_references_that_mostly_point_outside_are_kept(small, way_in):
    papers, citations = tables(small)
    elsewhere = papers.select(citing="id").join(
        pl.DataFrame({"cited": [f"q{number}" for number in range(30)]}), how="cross"
    )
    corpus = way_in(papers=papers, citations=pl.concat([citations[:20], elsewhere]))
    assert corpus.citations.height == 20


@pytest.mark.parametrize("spelling", ["P{}", "https://example.org/p{}", "p{}.0"])
def test_references_that_spell_ids_in_another_way_are_refused(small, spelling):
    papers, citations = tables(small)
    respelt = citations[300:].with_columns(cited=pl.format(spelling, pl.col("cited").str.slice(1)))
    with pytest.raises(CitebenchError, match="spell an id in another way"):
        citebench.build_corpus(papers, pl.concat([citations[:300], respelt]))


def dump_citing(reference):
    papers = [{"id": number, "year": 2000, "references": [reference]} for number in range(10)]
    write_lines("dump.gz", papers)


def test_a_sparse_part_of_a_dump_is_kept_and_says_so(cli):
    dump_citing(12345)
    said = cli("data import mine --format aminer dump.gz").out
    assert "all references point outside" in said
    assert "no forecast is possible" in said
    assert "citebench data import mine --lookup dump.gz\n" in said


def test_a_dump_whose_references_are_no_ids_is_refused():
    dump_citing("Quill A, 2015, J LANTERN STUD")
    with pytest.raises(CitebenchError, match="None of the 10 citations"):
        citebench.import_data("mine", "aminer", "dump.gz")


def test_running_totals_are_refused(small, way_in):
    totals = yearly_counts(small).with_columns(pl.col("count").cum_sum().over("id"))
    with pytest.raises(CitebenchError, match="look like running totals"):
        way_in(papers=small.papers, counts=totals)


def test_counts_that_rise_once_and_then_stay_level_are_kept(small):
    counts = yearly_counts(small).join(small.papers.select("id", born="year"), on="id")
    level = counts.with_columns(count=(pl.col("year") - pl.col("born") + 1).clip(0, 2))
    assert citebench.build_corpus(small.papers, counts=level).citation_counts()[0] == 23


def test_counts_that_list_uncited_papers_but_lack_others_are_refused(small, way_in):
    half = yearly_counts(small).filter(pl.col("id").is_in(small.papers["id"][::2].implode()))
    with pytest.raises(CitebenchError, match="lack 120 of the 240 papers"):
        way_in(papers=small.papers, counts=half)


def test_counts_without_zeros_may_lack_the_uncited_papers(small, way_in):
    counts = yearly_counts(small).filter(pl.col("count") > 0)
    corpus = way_in(papers=small.papers, counts=counts)
    assert corpus.citation_counts().tolist() == small.citation_counts().tolist()


def test_counts_without_zeros_may_not_lack_most_papers(small):
    tenth = pl.col("id").is_in(small.papers["id"][::10].implode())
    counts = yearly_counts(small).filter(tenth, pl.col("count") > 0)
    with pytest.raises(CitebenchError, match="too many to be uncited"):
        citebench.build_corpus(small.papers, counts=counts)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("swapped", "In 9,832 of the 9,832 citations"),
        ("cumulative.csv", "running totals"),
        ("half_counts", "lack 750 of the 1,500 papers"),
    ],
)
def test_the_reported_files(mirror, name, message):
    with pytest.raises(CitebenchError, match=message):
        opened(mirror / "cases/faults" / name)


def test_counts_without_zeros_that_lack_the_oldest_year_are_refused():
    corpus = citebench.simulate(900, years=10)
    oldest = corpus.papers.filter(year=2011)["id"]
    cited = yearly_counts(corpus).filter(pl.col("count") > 0)
    assert citebench.build_corpus(corpus.papers, counts=cited).counted == (2012, 2020)
    with pytest.raises(CitebenchError, match="too many to be uncited"):
        citebench.build_corpus(
            corpus.papers, counts=cited.filter(~pl.col("id").is_in(oldest.implode()))
        )


def test_half_the_papers_are_missed_without_the_zeros_too(mirror):
    papers, counts = (
        pl.read_csv(mirror / f"cases/faults/half_counts/{name}.csv")
        for name in ("papers", "counts")
    )
    with pytest.raises(CitebenchError, match="lack 897 of the 1,500 papers"):
        citebench.build_corpus(papers, counts=counts.filter(pl.col("count") > 0))
