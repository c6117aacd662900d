"""`NearestNeighborClassifier` as users meet it: defaults, bad settings, saving and memory."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from tsclass import NearestNeighborClassifier, load
from tsclass._core.levels import level_and_spread
from tsclass._core.series_list import as_series_list
from tsclass.baselines.neighbors import METRICS


def waves(count, seed):
    """Noisy sines of one period or three."""
    rng = np.random.default_rng(seed)
    periods = np.arange(count) % 2 * 2 + 1
    clean = np.sin(periods[:, None] * np.linspace(0, 2 * np.pi, 40))
    return clean + 0.03 * rng.standard_normal(clean.shape), periods


X, y = waves(20, 0)
X_new, y_new = waves(10, 1)


def fitted(metric, X=X):
    return NearestNeighborClassifier(metric, random_state=0).fit(X, y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e-250, 0), (1e140, 0), (0.01, 1e6)])
def test_defaults_do_not_depend_on_the_units(metric, scale, offset):
    model = fitted(metric, X * scale + offset)
    assert model.score(X_new * scale + offset, y_new) == 1
    found = model.kneighbors(X_new * scale + offset, return_distance=False)
    np.testing.assert_array_equal(found, fitted(metric).kneighbors(X_new)[1])


@pytest.mark.parametrize("metric", METRICS)
def test_a_series_is_at_no_distance_from_itself(metric):
    np.testing.assert_array_equal(fitted(metric).kneighbors(X)[0], 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", METRICS)
def test_the_rest_of_the_batch_does_not_matter(metric):
    model = fitted(metric)
    batch = [X_new[0] * 1e140, X_new[1][:37], X_new[2], np.tile(X_new[3], 2)[:44]]
    one_by_one = np.hstack([model.kneighbors([case]) for case in batch])
    np.testing.assert_array_equal(model.kneighbors(batch), one_by_one)


@pytest.mark.parametrize("metric", METRICS)
def test_a_model_survives_saving_pickling_and_changes_to_its_data(metric, tmp_path):
    data = X.copy()
    model = fitted(metric, data)
    expected = model.kneighbors(X_new)
    data[:] = 0
    model.save(tmp_path / "model.tsc")
    for copy in model, load(tmp_path / "model.tsc"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(copy.kneighbors(X_new), expected)


def test_euclid_stretches_series_to_the_longest_in_training():
    model = NearestNeighborClassifier("euclid").fit([[1, 1], [5, 5, 5, 5]], ["low", "high"])
    np.testing.assert_array_equal(model.kneighbors([[2], [5] * 7]), [[[2], [0]], [[0], [1]]])


def test_lcss_tells_flat_series_apart_by_default():
    model = NearestNeighborClassifier("lcss").fit([[0, 0, 0], [1, 1, 1]], [0, 1])
    assert model.predict([[1, 1, 1], [0, 0, 0]]).tolist() == [1, 0]


def test_the_spread_is_a_typical_standard_deviation():
    data = np.tile([4.0, 10.0], (2500, 3))
    data[0], data[2, 0] = 0, 1e30
    level, spread = level_and_spread(as_series_list(data))
    assert (level, spread) == ([7], 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": "cosine"}, "metric must be one of 'euclid', .*; got 'cosine'"),
        ({"engine": "gpu"}, "engine must be one of"),
        ({"metric": "msm", "engine": "tslearn"}, "With engine='tslearn', metric must be one of"),
        ({"radius": 0.1}, "radius, in samples, must be a whole number >= 0 or None; got 0.1"),
        ({"radius": -1}, "got -1"),
        ({"epsilon": -1}, "epsilon must be a finite number >= 0"),
        ({"penalty": np.nan}, "penalty must be a finite number >= 0"),
        ({"stiffness": "high"}, "stiffness must be a finite number >= 0"),
        ({"draws": 0}, "draws must be a whole number >= 1"),
        ({"metric": "cte", "delay": 13}, "at least 41 points; series 0 has 40"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        NearestNeighborClassifier(**settings).fit(X, y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", ["dtw", "lcss"])
def test_memory_does_not_grow_with_test_times_train(metric):
    data = np.random.default_rng(0).standard_normal((2, 4000, 3))
    model = NearestNeighborClassifier(metric).fit(data[0], np.arange(4000) % 2)
    model.predict(data[1, :1])
    tracemalloc.start()
    model.predict(data[1])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4000 * 4000 / 4


def test_scikit_learn_contract():
    check_estimator(NearestNeighborClassifier(), on_skip=None)


def test_a_new_process_compiles_nothing_and_imports_no_peer():
    fitted("dtw").kneighbors(X_new)
    script = """
import sys
from numba.core.event import install_recorder
from tsclass import NearestNeighborClassifier, TSBFClassifier
with install_recorder("numba:run_pass") as compiled:
    NearestNeighborClassifier().fit([[0, 1], [1, 0]], [0, 1]).kneighbors([[0, 2]])
print(len(compiled.buffer), {"pyts", "tslearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0 set()"
