import subprocess
import sys

import numpy as np
import pytest

import citebench
from tests.corpora import analysts_export, write_folder


def test_numpy_integers_and_a_pandas_frame(small):
    frame = analysts_export(small, since=2009).to_pandas()
    numbers = {"horizon": np.int64(2), "seed": np.int32(1), "last_full_year": np.int16(2020)}
    table = citebench.predict("impact", "persistence", frame, save="m.zip", **numbers).table
    assert table["likely_2021_2022"].sum() == frame["2019"].sum() + frame["2020"].sum()


def test_the_fitted_model_is_that_of_all_full_years(small):
    class Probe(citebench.Model):
        def fit(self, training):
            self.last_labelled = training.year + training.horizon

        def predict(self, query):
            return query.answer(1)

    model = citebench.predict("impact", Probe, small, last_full_year=2020).fitted
    assert model.last_labelled == 2020


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": ("impact", "sequence")}, "`task` must be text"),
        ({"horizon": 2.5}, "`horizon` must be a whole number"),
        ({"output": 3}, "`output` must be"),
        ({"group_by": 3}, "`group_by` must be text"),
        ({"papers": ["a"]}, "must be a polars or pandas data frame"),
        ({"model": 3}, "must subclass citebench.Model"),
        ({"horizont": 3}, "unexpected keyword argument 'horizont'"),
    ],
)
def test_a_wrong_type_gets_one_message(arguments, message):
    with pytest.raises(citebench.CitebenchError, match=message):
        citebench.predict(**arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--output out.xlsx", "must end in .csv"),
        ("--group-by venu", "Did you mean 'venue'"),
        ("--fractional", "Name them with --group-by"),
        ("--task cold-start --last-full-year 2020", "--papers FILE"),
        ("--task impact --papers mine/papers.csv", "no use for --papers"),
        ("--task impakt", "Did you mean 'impact'"),
        ("--papers mine/papers.csv", "holds already"),
        ("--horizon 15", "too short"),
        ("--horizon 0", "at least 1"),
        ("--load mine/papers.csv", "is not a saved forecaster"),
        ("--load nothing.zip", "There is no file nothing.zip"),
    ],
)
def test_mistakes(cli, small, tmp_path, options, message):
    write_folder(small, tmp_path / "mine")
    done = cli(f"predict --model mean --data mine {options}")
    assert done.code == 2
    assert message in done.err


@pytest.mark.slow
def test_matplotlib_is_imported_only_for_a_report():
    script = (
        "import sys; from citebench.cli.app import app; "
        "app('predict --model mean'.split(), standalone_mode=False); "
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
