import pytest

import citebench
from citebench.tasks.tracing.labelled import LabelledDocuments

# By year and id, with a missing year first.
TRAIN, VALID, TEST = [23, *range(11)], list(range(11, 17)), list(range(17, 23))


@pytest.fixture
def labelled(release):
    return LabelledDocuments(citebench.open_dataset(release, holds="documents"))


@pytest.mark.parametrize(("part", "papers"), [("train", TRAIN), ("valid", VALID), ("test", TEST)])
def test_the_split(labelled, part, papers):
    assert [int(name[1:]) for name in labelled.part(part)] == papers


@pytest.mark.parametrize(
    ("split", "train", "valid"),
    [
        ("valid", TRAIN, []),
        ("test", TRAIN, VALID),
        ("kdd-valid", TRAIN + VALID, TEST),
        (None, TRAIN + VALID, TEST),
    ],
)
def test_a_model_learns_from_all_papers_before_the_scored_ones(labelled, split, train, valid):
    def papers(part):
        examples = labelled.training_examples(part, split)
        return {int(name[1:]) for each in examples for name in each.documents.papers["id"]}

    assert papers("train") == set(train)
    assert papers("valid") == set(valid)


def test_pst(real_data):
    release = LabelledDocuments(citebench.open_dataset("pst"))
    every, test = map(release.documents.subset, (release.labelled, release.part("test")))
    assert every.references["official"].sum() == 30_893
    assert release.labels(every).sum() == 1062
    assert test.references["official"].sum() == 8852
    assert release.labels(test).sum() == 277
    assert [len(release.part(name)) for name in ("train", "valid", "test")] == [394, 197, 197]
