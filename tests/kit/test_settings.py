import pytest

import citebench
from citebench import CitebenchError
from citebench.registry import load


def settings_of(task, name):
    return load(citebench.list().model(task, name)).Settings


@pytest.mark.parametrize(
    ("task", "name", "settings"),
    [
        ("impact", "citecast", ["precision", "validations", "patience", "max_valid", "preset"]),
        ("impact", "gnn", ["preset"]),
        ("impact", "dppdcc-shared", ["preset", "second_hop"]),
        ("impact", "dppdcc", ["fanout"]),
        ("impact", "h2cgl", ["fanout"]),
        ("sequence", "gcn", ["window", "lstm_width"]),
        ("sequence", "lstm", ["width", "precision"]),
        ("source-tracing", "specter", ["cuts"]),
    ],
)
def test_a_model_neither_takes_nor_records_a_setting_that_it_never_uses(task, name, settings):
    assert set(settings_of(task, name)().model_dump()) & set(settings) == set()
    with pytest.raises(CitebenchError, match="Unknown setting"):
        settings_of(task, name).parse({settings[0]: 1})


@pytest.mark.parametrize(
    ("task", "name", "switch", "setting", "value"),
    [
        ("impact", "gnn", {"conv": "sage"}, "heads", 2),
        ("impact", "gnn", {"conv": "none"}, "layers", 3),
        ("impact", "gnn", {"gru": False}, "snapshots", 2),
        ("impact", "dppdcc", {"compgat": False}, "co_weight", 0.9),
        ("impact", "dppdcc", {"disentangle": False}, "beta", 0.9),
        ("impact", "dppdcc-shared", {"diffusion": False}, "augment_share", 0.9),
        ("impact", "h2cgl", {"contrast_weight": 0}, "temperature", 0.9),
        ("sequence", "gcn-lstm", {"features": ["venue"]}, "text", "tfidf"),
        ("cold-start", "ba-cite", {"two_stage": False}, "calibration", False),
    ],
)
def test_a_setting_that_another_switches_off_is_refused_but_a_stored_one_is_dropped(
    task, name, switch, setting, value
):
    settings, given = settings_of(task, name), switch | {setting: value}
    with pytest.raises(CitebenchError, match=f"{setting} has no effect"):
        settings.parse(given)
    assert settings.in_effect(given) == switch


def test_a_preset_may_hold_what_the_model_leaves_out():
    settings = settings_of("sequence", "lstm").parse({"preset": "paper", "features": "venue"})
    assert settings.epochs == 1000


@pytest.mark.parametrize(("task", "name"), [("impact", "dppdcc"), ("cold-start", "ba-cite")])
def test_the_heads_must_divide_the_width(task, name):
    with pytest.raises(CitebenchError, match=r"width \(9\) must be a multiple of heads"):
        settings_of(task, name).parse({"width": 9})
