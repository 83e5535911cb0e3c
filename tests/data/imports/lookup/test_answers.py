import gzip
import os

import pytest

from citebench.data.imports.lookup.answers import Answers
from citebench.data.imports.lookup.ids import DOI, PMID, WORK
from citebench.errors import CitebenchError
from tests.data.imports.openalex_server import KEY

DOIS = [f"10.5555/lan.{number}" for number in range(1, 251)]


def numbers(folder, kind, ids):
    """The numbers of the works that each of the ids gets."""
    answers = Answers(folder)
    answers.ask(kind, ids)
    return [[int(work.id.rpartition("W")[2]) for work in answers.found[each]] for each in ids]


def test_a_hundred_ids_take_one_call(server, tmp_path):
    assert numbers(tmp_path, DOI, DOIS) == [[number] for number in range(1, 251)]
    assert [query["filter"].count("|") + 1 for query in server.queries] == [100, 100, 50]
    assert server.singles == []


def test_long_dois_take_more_calls(server, tmp_path):
    dois = [f"10.5555/(sici)1099-0771(199806)11:2<{n}::aid-lan292>3.0.co;2-y" for n in range(90)]
    for work, doi in zip(server.works, dois, strict=False):
        work["doi"] = f"https://doi.org/{doi}"
    assert numbers(tmp_path, DOI, dois) == [[number] for number in range(1, 91)]
    assert server.singles == []


@pytest.mark.parametrize(
    "suffix", ["a,b", "a|10.5555/lan.2", "a+", "a!b", 'a"b', "type:a", "a&b=c#d?e", "%41", "../.."]
)
def test_a_doi_stays_text(server, tmp_path, suffix):
    server.works[6]["doi"] = f"https://doi.org/10.5555/{suffix}"
    assert numbers(tmp_path, DOI, [DOIS[0], f"10.5555/{suffix}"]) == [[1], [7]]


def test_pmids_and_what_is_unknown(server, tmp_path):
    assert numbers(tmp_path, PMID, ["pmid:900003", "pmid:4"]) == [[3], []]


def test_a_merged_work_is_followed_by_its_id_alone(server, tmp_path):
    server.merged = {"W901": "W902", "W902": "W5", "W903": "W903"}
    assert numbers(tmp_path, WORK, ["W901", "W903", "W1"]) == [[5], [], [1]]


def test_works_that_share_dois_fill_several_pages(server, tmp_path):
    for work in server.works[:150]:
        work["doi"] = f"https://doi.org/{DOIS[0]}"
    assert numbers(tmp_path, DOI, DOIS[:1]) == [list(range(1, 151))]


def test_nothing_is_asked_twice_even_if_the_list_changed(server, tmp_path):
    server.budget = 2
    with pytest.raises(CitebenchError, match="budget at OpenAlex is spent"):
        numbers(tmp_path, DOI, DOIS)
    server.budget = 1
    changed = ["10.5555/gone", *reversed(DOIS)]
    for _ in range(2):
        assert numbers(tmp_path, DOI, changed) == [[], *([n] for n in range(250, 0, -1))]
    assert len(server.queries) == 3
    assert server.singles == ["doi:10.5555/gone"]


def test_an_old_answer_is_fetched_again(server, tmp_path):
    numbers(tmp_path, DOI, DOIS[:1])
    (file,) = tmp_path.glob("*.json.gz")
    os.utime(file, (1e9, 1e9))
    numbers(tmp_path, DOI, DOIS[:1])
    assert len(server.queries) == 2


def test_no_kept_answer_holds_the_key(server, tmp_path):
    numbers(tmp_path, DOI, [DOIS[0], "10.5555/gone"])
    kept = [gzip.decompress(file.read_bytes()).decode() for file in tmp_path.glob("*.json.gz")]
    assert len(kept) == 2
    assert KEY not in "".join(kept)
