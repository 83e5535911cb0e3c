import json
from zipfile import ZipFile

import numpy as np
import pytest
from sklearn import (
    calibration,
    cluster,
    ensemble,
    feature_selection,
    gaussian_process,
    impute,
    linear_model,
    model_selection,
    neighbors,
    neural_network,
    preprocessing,
    svm,
)
from sklearn.pipeline import make_pipeline

from citebench import CitebenchError, ModelError
from citebench.kit.estimators import read_estimators, write_estimators

FEATURES = np.random.default_rng(0).integers(4, size=(30, 3)).astype(float)
LABELS = np.arange(30) % 2
ESTIMATORS = [
    ensemble.RandomForestRegressor(2, random_state=0),
    ensemble.GradientBoostingRegressor(n_estimators=2),
    ensemble.HistGradientBoostingRegressor(max_iter=2, categorical_features=[0]),
    ensemble.StackingRegressor([("ridge", linear_model.Ridge())], cv=2),
    neural_network.MLPRegressor(hidden_layer_sizes=2, tol=1e9, random_state=0),
    neighbors.KNeighborsRegressor(algorithm="kd_tree"),
    neighbors.KNeighborsRegressor(algorithm="ball_tree"),
    gaussian_process.GaussianProcessRegressor(alpha=0.1),
    linear_model.TweedieRegressor(),
    calibration.CalibratedClassifierCV(cv=2),
    model_selection.GridSearchCV(
        svm.SVR(), {"C": [1]}, cv=model_selection.KFold(2), scoring="neg_mean_absolute_error"
    ),
    make_pipeline(impute.SimpleImputer(), feature_selection.SelectKBest(k=2), svm.SVR()),
]


def double(values):
    return 2 * values


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_an_estimator_predicts_the_same_after_loading(estimator, tmp_path):
    expected = estimator.fit(FEATURES, LABELS).predict(FEATURES)
    write_estimators(estimator, tmp_path / "file")
    assert np.array_equal(read_estimators(tmp_path / "file").predict(FEATURES), expected)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [(preprocessing.FunctionTransformer(double), "double"), (cluster.Birch(), "Birch")],
    ids=["own function", "unsupported"],
)
def test_what_could_not_be_loaded_is_refused_when_saving(estimator, cause, tmp_path):
    with pytest.raises(ModelError, match=f"cannot be saved.*{cause}"):
        write_estimators(estimator.fit(FEATURES), tmp_path / "file")
    assert not (tmp_path / "file").exists()


@pytest.mark.parametrize(
    "name", ["builtins.print", "sklearn.datasets._base.get_data_home", "sklearn.calibration.clone"]
)
def test_a_file_that_names_other_code_is_refused(name, tmp_path):
    write_estimators(feature_selection.f_classif, tmp_path / "file")
    with ZipFile(tmp_path / "file") as archive:
        schema = json.loads(archive.read("schema.json"))
    schema["__module__"], _, schema["__class__"] = name.rpartition(".")
    with ZipFile(tmp_path / "file", "w") as archive:
        archive.writestr("schema.json", json.dumps(schema))
    with pytest.raises(CitebenchError, match=f"may not hold '{name}'"):
        read_estimators(tmp_path / "file")
