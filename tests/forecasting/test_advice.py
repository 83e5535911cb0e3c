import pytest

import citebench
from citebench import CitebenchError
from tests.data.sources import work, write, write_lines

LOOKUP = "citebench data import NAME --lookup few.csv$"


@pytest.fixture
def few():
    write("few.csv", "id,year,references\na,2000,\nb,2001,a\nc,2002,a\n")
    return "few.csv"


def test_a_short_export_gets_the_command_that_looks_it_up(few):
    with pytest.raises(CitebenchError, match=f"too short.*{LOOKUP}"):
        citebench.predict("impact", "persistence", few)


def test_a_short_import_is_told_of_the_option(few):
    citebench.import_data("mine", paths=few)
    with pytest.raises(CitebenchError, match=r"too short.*import them with --lookup\.$"):
        citebench.predict("impact", "persistence", "mine")


def test_a_few_papers_with_counts_can_take_the_forecaster_of_a_larger_corpus(steady):
    few = "few.csv"
    write(few, "id,year,2015,2016,2017\na,2015,1,4,1\n")
    with pytest.raises(CitebenchError, match="--load a forecaster of a larger corpus"):
        citebench.predict("impact", "persistence", few)
    citebench.predict("impact", "persistence", steady, horizon=1, save="large.model")
    assert citebench.predict(data=few, load="large.model").table["likely_2017"].item() == 4


def test_a_horizon_that_is_too_long_is_named_as_the_cause(steady):
    with pytest.raises(CitebenchError, match="Without --horizon"):
        citebench.predict("impact", "persistence", steady, horizon=5)


@pytest.mark.slow
@pytest.mark.parametrize("load", [None, "large.model"])
def test_a_sample_without_citations_gives_no_forecast(steady, load):
    citebench.predict("impact", "persistence", steady, horizon=1, save="large.model")
    write_lines("sample.gz", [work(1, 2015, [9]), work(2, 2016, [9])])
    with pytest.raises(CitebenchError, match=r"no forecast is possible.*--lookup sample\.gz$"):
        citebench.predict("impact", "persistence", "sample.gz", load=load)
