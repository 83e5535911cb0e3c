import gc
from dataclasses import replace
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest

import citebench
from citebench import CitebenchError


@pytest.fixture
def task(small):
    return citebench.task("impact", small, test_year=np.int64(2017), horizon=3)


@pytest.fixture
def counts(task):
    (query,) = task.queries
    return query.corpus.citation_counts(first=2015)


@pytest.fixture
def persistence(small):
    return citebench.run("impact", "persistence", small, test_year=2017, horizon=3, out=None)


FORMS = {
    "array": lambda query, counts: counts,
    "list of numbers": lambda query, counts: counts.tolist(),
    "list of arrays": lambda query, counts: [counts],
    "answer": lambda query, counts: query.answer(counts),
    "list of answers": lambda query, counts: [query.answer(counts)],
    "pandas frame": lambda query, counts: query.answer(counts).reverse().to_pandas(),
    "indexed frame": lambda query, counts: query.answer(counts).to_pandas().set_index("id"),
    "answer to a series": lambda query, counts: query.answer(
        pd.Series(counts, query.ids.to_list())[::-1]
    ),
    "series by id": lambda query, counts: pd.Series(counts, query.ids.to_list())[::-1],
}


@pytest.mark.parametrize("form", FORMS)
def test_its_scores_are_those_of_a_run(task, counts, persistence, form):
    assert task.score(FORMS[form](task.queries[0], counts)).metrics == persistence.metrics


def test_no_attribute_leads_to_a_later_year(task):
    reached, waiting = {}, [task]
    while waiting:
        value = waiting.pop()
        if id(value) not in reached and not isinstance(value, FunctionType | ModuleType | type):
            reached[id(value)] = value
            waiting += gc.get_referents(value)
    corpora = [value for value in reached.values() if isinstance(value, citebench.Corpus)]
    assert {corpus.last_full_year for corpus in corpora} == {2017}
    assert not any(isinstance(value, citebench.Examples) for value in reached.values())


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (np.ones(3), r"shape \(3,\), not \(\d+,\)"),
        (pd.Series([1], ["p0000000"]), "the id of each target once"),
        ({"a": 1}, "no array of numbers"),
        (pd.DataFrame({"id": ["p0000000"], "prediction": [1]}), "missing"),
    ],
)
def test_predictions_that_do_not_fit(task, predictions, message):
    with pytest.raises(CitebenchError, match=message):
        task.score(predictions)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda task: task.queries[0].corpus.cut(2010.5), "`year` must be a whole number"),
        (lambda task: task.queries[0].corpus.cut(3000), "complete only to 2017"),
        (lambda task: task.queries[0].corpus.citation_counts([2010, 2011]), "`first` must be"),
        (lambda task: task.training.recent("many"), "`cuts` must be a whole number"),
        (lambda task: task.score(0)["male"], "Unknown slice 'male'"),
    ],
)
def test_a_wrong_argument_gets_one_message(task, call, message):
    with pytest.raises(CitebenchError, match=message):
        call(task)


def test_several_cohorts_take_an_answer_each(small):
    dataset = replace(citebench.open_dataset(small), cohorts=3, horizon=2, test_year=2018)
    task = citebench.task("cold-start", dataset)
    table = task.score([np.full(len(query), query.year) for query in task.queries]).table()
    assert table["prediction"].to_list() == table["year"].to_list()
    with pytest.raises(CitebenchError, match="3 sets of targets"):
        task.score(np.ones(table.height))


def test_source_tracing():
    task = citebench.task("source-tracing")
    scores = task.score([query.answer(0) for query in task.queries])
    assert scores.metrics == citebench.run("source-tracing", "constant", out=None).metrics
