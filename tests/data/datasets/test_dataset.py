import numpy as np
import pandas as pd
import pytest

import citebench
from citebench import CitebenchError
from tests.corpora import analysts_export, write_folder
from tests.data.sources import opened


def test_a_data_frame_is_read_like_its_file(small):
    export = analysts_export(small, since=2015)
    export.write_csv("export.csv")
    frame = export.to_pandas().rename(columns=lambda name: int(name) if name.isdigit() else name)
    corpus = opened(frame)
    assert corpus.fingerprint() == opened("export.csv").fingerprint()
    assert corpus.extras.columns == ["department"]


def test_a_data_frame_with_references():
    frame = pd.DataFrame({"ID": ["a", "b"], "Year": [2000, 2001], "References": [None, "a"]})
    assert opened(frame).citations.rows() == [(1, 0, 2001)]


def test_a_data_frame_of_sentiments():
    frame = pd.DataFrame({"cited": ["a"], "citing": ["b"], "year": [2001], "polarity": [-1]})
    sentiments = citebench.open_dataset(frame, holds="sentiments").corpus
    assert sentiments.sentences.rows() == [("a", "b", 2001, -1)]


def test_a_numpy_integer_is_a_last_full_year(small):
    assert citebench.open_dataset(small, np.int64(2015)).corpus.last_full_year == 2015


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": 7}, "The data has the type int"),
        ({"data": "demo", "last_full_year": 2015.5}, "must be a whole number"),
        ({"data": "demo", "holds": "papers"}, "Unknown kind of data"),
        ({"data": "pst", "holds": "corpus"}, "It is for: source-tracing"),
    ],
)
def test_a_wrong_argument_gets_one_message(arguments, message):
    with pytest.raises(CitebenchError, match=message):
        citebench.open_dataset(**arguments)


def test_a_tilde_is_the_home_folder(small, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    write_folder(small, tmp_path / "home/mine")
    assert len(opened("~/mine")) == 240
