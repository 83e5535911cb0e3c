"""Models that citebench 0.1.0 saved, with what they learned among their notes."""

import pytest

from citebench import Context
from citebench.kit.migration import learned_values
from citebench.tasks.citations.sequence import Sequence
from citebench_gcn_lstm.model import Gcn
from tests.kit.helpers import rewrite_header, small_task


def header_with(**details):
    return {"settings": {"snapshots": 5}, "notes": {"details": details}}


def test_the_sampler_is_put_together(tmp_path):
    sampler = learned_values(header_with(snapshots=3, fanout=4), tmp_path)["sampler"]
    assert sampler == {"snapshots": 5, "trained_snapshots": 3, "fanout": 4}


def test_a_venue_ranking_is_taken_from_its_file(tmp_path):
    (tmp_path / "ranking.json").write_text('{"icml": 5}', encoding="utf-8")
    values = learned_values(header_with(reference_year=2000), tmp_path)
    assert values["ranked_venues"] == {"icml": 5}


@pytest.mark.slow
def test_a_file_with_settings_that_were_ignored_opens_and_predicts_the_same():
    task = small_task(Sequence)
    model = Gcn(Gcn.Settings(max_steps=1, width=4, features="history"), Context(device="cpu"))
    model.fit(task.training())
    model.save("model")

    def to_format_1(header):
        del header["learned"], header["notes"]["curves"]
        header["notes"]["details"]["outputs"] = 2
        header["settings"] |= {"lstm_width": 7, "window": 3, "text": "tfidf"}
        return header | {"format": 1}

    rewrite_header("model", to_format_1)
    assert task.ask(Gcn.load("model", "cpu").predict).equals(task.ask(model.predict))
