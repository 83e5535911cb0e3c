from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeRegressor

from citebench import CitebenchError, ModelError
from citebench.kit.saving import Learned, SavableModel
from tests.kit.helpers import rewrite_header, room_for


@dataclass(frozen=True)
class Bounds:
    low: int
    high: float


@dataclass(frozen=True)
class Greeting:
    words: str
    device: str = ""

    def write(self, stem):
        stem.write_text(self.words, encoding="utf-8")

    @classmethod
    def read(cls, stem, device):
        return cls(stem.read_text(encoding="utf-8"), device)


def model_that_learns(declared, value):
    class Learner(SavableModel):
        state: declared

        def predict(self, query):
            pass

    model = Learner()
    model.state = value
    return model


def reopened(model):
    model.save("model")
    return type(model).load("model", "cpu")


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        (Learned[float], 0.1 + 0.2),
        (Learned[float], float("inf")),
        (Learned[int], np.int64(3)),
        (Learned[dict[int, tuple[str, ...]]], {2000: ("a", "b")}),
        (Learned[Bounds | None], Bounds(1, 2.5)),
        (Learned[Bounds | None], None),
        ("Learned[Bounds]", Bounds(1, 2.5)),
    ],
    ids=str,
)
def test_a_plain_value_comes_back_with_its_type(declared, value):
    assert reopened(model_that_learns(declared, value)).state == value


def test_an_array_comes_back():
    state = reopened(model_that_learns(Learned[np.ndarray], np.float32([[1, 2]]))).state
    assert state.tolist() == [[1, 2]]
    assert state.dtype == np.float32


def test_a_table_comes_back():
    table = pl.DataFrame({"venue": ["J", None]})
    assert reopened(model_that_learns(Learned[pl.DataFrame], table)).state.equals(table)


def test_an_estimator_comes_back():
    tree = DecisionTreeRegressor().fit([[0], [1]], [5, 7])
    state = reopened(model_that_learns(Learned[DecisionTreeRegressor], tree)).state
    assert state.predict([[1], [0]]).tolist() == [7, 5]


def test_a_member_saves_itself_and_is_told_the_device():
    model = model_that_learns(Learned[Greeting], Greeting("hello"))
    assert reopened(model).state == Greeting("hello", "cpu")


@pytest.mark.parametrize(
    ("declared", "message"),
    [(Learned[int], "Learner.state is not of its declared type"), (int, "has nothing to save")],
)
def test_what_would_not_come_back_is_refused_when_saving(declared, message, tmp_path):
    with pytest.raises(ModelError, match=message):
        model_that_learns(declared, "three").save("model")
    assert not (tmp_path / "model").exists()


def test_a_model_that_is_not_fitted_is_refused():
    with pytest.raises(ModelError, match=r"state is not set\. Fit"):
        type(model_that_learns(Learned[int], 3))().save("model")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    model = model_that_learns(Learned[int], 3)
    model.save("~/model")
    assert (tmp_path / "home" / "model").is_file()
    assert model.load("~/model").state == 3


def test_a_full_disk_is_one_message_and_keeps_the_earlier_file():
    model = model_that_learns(Learned[list[int]], [3])
    model.save("model")
    model.state = list(range(10_000))
    with room_for(2000), pytest.raises(CitebenchError, match="no room on the disk"):
        model.save("model")
    assert model.load("model").state == [3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "newer citebench"),
        ({"class": "Other"}, "holds a Other, not a Learner"),
        ({"learned": {}}, "is damaged"),
        ({"learned": {"state": "three"}}, "is damaged"),
    ],
    ids=str,
)
def test_an_unfit_file_is_refused(change, message):
    model = model_that_learns(Learned[int], 3)
    model.save("model")
    rewrite_header("model", lambda header: header | change)
    with pytest.raises(CitebenchError, match=message):
        model.load("model")
