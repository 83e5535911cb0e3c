import pytest

import citebench
from citebench import CitebenchError
from tests.data.formats import library
from tests.data.sources import opened, write

DATES = "# Paper\tDate\n0001001\t2015-03-01\n0001002\t2017-03-01\n"


@pytest.mark.parametrize(
    ("seed", "separator", "day"), [(0, "\t", "-03-01"), (1, " ", ""), (2, ",", "/3/1")]
)
def test_pairs_and_dates_give_the_library(seed, separator, day):
    papers = library.library(seed)
    # These ids could be years.
    edges = [(1990 + paper.number, 1990 + cited) for paper in papers for cited in paper.cites]
    dates = [(f"{1990 + paper.number:07}", f"{paper.year}{day}") for paper in papers]
    for name, rows in {"a": edges, "b": dates}.items():
        write(f"folder/{name}.txt", "".join(f"{one}{separator}{other}\n" for one, other in rows))
    corpus = opened("folder")
    assert corpus.years.tolist() == [paper.year for paper in papers]
    inside = {(str(citing), str(cited)) for citing, cited in edges if cited < 2100}
    assert library.links_in(corpus, "id") == inside


def test_the_columns_can_be_swapped():
    write("folder/dates.txt", DATES)
    write("folder/edges.txt", '"# Cited","Citing"\n"1001","1002"\n')
    citebench.import_data("mine", paths="folder", columns={"citing": "Citing"})
    assert opened().citations.rows() == [(1, 0, 2017)]


def test_a_paper_that_was_listed_again_keeps_its_first_date():
    again = "# cross-listed papers have ids 11<true_id>\n"
    write("folder/dates.txt", f"{again}{DATES}110001001\t2016-01-01\n")
    write("folder/edges.txt", "1002 1001\n")
    assert opened("folder").papers.select("id", "year").rows() == [("1001", 2015), ("1002", 2017)]


def test_ids_keep_their_zeros_beside_a_table_with_a_header():
    write("folder/nodes.csv", "id,year\n007,2000\n7,2001\n")
    write("folder/edges.txt", "7 007\n")
    assert opened("folder").citations.rows() == [(1, 0, 2001)]


def test_a_line_that_is_no_pair_is_named():
    write("folder/dates.txt", DATES)
    write("folder/edges.txt", "1002 1001\n1002 9\n\n1002\n")
    with pytest.raises(CitebenchError, match=r"edges\.txt, line 4"):
        opened("folder")
