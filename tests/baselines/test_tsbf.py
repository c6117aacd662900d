"""TSBF: equal to pyts's at equal settings, within its limits, and usable on awkward data."""

import pickle

import numpy as np
import pytest
from helpers import pyts_gives

from tsclass import TSBFClassifier
from tsclass.baselines import tsbf


def bumps(count, length, seed):
    """Noise with a wide bump, up or down, anywhere."""
    rng = np.random.default_rng(seed)
    signs = np.arange(count) % 2 * 2 - 1
    distance = np.linspace(0, 1, length) - rng.uniform(0.3, 0.7, (count, 1))
    noise = 0.1 * rng.standard_normal((count, length))
    return signs[:, None] * np.exp(-20 * distance**2) + noise, signs


X, y = bumps(16, 60, 0)
X_new, y_new = bumps(10, 60, 1)


@pytest.fixture
def small_forests(monkeypatch):
    effort = tsbf.Effort(100, 10_000, 2_000, 30, 30)
    monkeypatch.setitem(tsbf.EFFORTS, "bounded", (effort, effort))


def test_the_stages_add_up_to_the_class_in_pyts(tmp_path):
    labels = np.arange(16) % 3  # unrelated to the series, so the probabilities are not all 0 or 1
    effort = tsbf.Effort(np.inf, np.inf, np.inf, 40, 40)
    ours = tsbf.Bag(X[:, None].shape, 0.25, effort, 7).fit(X[:, None], labels)
    theirs = "classification.TSBF(40, 0.25, 5, criterion='gini', random_state=7).fit(X, y)"
    expected = pyts_gives(f"{theirs}.predict_proba(new)", tmp_path, X=X, y=labels, new=X_new)
    np.testing.assert_array_equal(ours.predict_proba(X_new[:, None]), expected)


@pytest.mark.parametrize(
    ("effort", "cases", "length", "expected"),
    [
        ("bounded", 50, 150, (37, 5, 23)),
        ("bounded", 50, 2000, (500, 20, 75)),
        ("bounded", 2000, 500, (125, 5, 20)),
        ("bounded", 9000, 500, (125, 5, 8)),
        ("bounded", 5, 3, (3, 3, 1)),
        ("full", 9000, 2000, (500, 5, 300)),
    ],
)
def test_shortest_subsequence_interval_and_count(effort, cases, length, expected):
    shortest, interval, count = expected
    bag = tsbf.Bag((cases, 1, length), 0.25, tsbf.EFFORTS[effort][1], 0)
    assert bag.bounds.shape == (count, shortest // interval + 1)
    assert np.diff(bag.bounds).min() >= interval


def test_defaults_choose_by_out_of_bag_error(tmp_path):
    model = TSBFClassifier(random_state=0).fit(X, y)
    assert model.score(X_new, y_new) == 1
    assert model.oob_errors_[tsbf.FRACTIONS.index(model.fraction_)] == min(model.oob_errors_)
    assert pickle.loads(pickle.dumps(model)).score(X_new, y_new) == 1
    with pytest.raises(ValueError, match="cannot be saved"):
        model.save(tmp_path / "model.tsc")


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-9,
        lambda X: X * 0.01 + 1e6,
        lambda X: X[:, 30:31],
        lambda X: [case[: 45 + index] for index, case in enumerate(X)],
        lambda X: np.stack([np.ones_like(X) * np.arange(60), X * 1e-9], axis=1),
    ],
    ids=["tiny", "offset", "one point", "unequal lengths", "two channels"],
)
def test_awkward_series_are_classified(change, small_forests):
    assert TSBFClassifier(0).fit(change(X), y).score(change(X_new), y_new) >= 0.9


@pytest.mark.parametrize("count", [1, 2])
def test_tiny_training_sets(count, small_forests):
    model = TSBFClassifier(0).fit(X[:count, :4], y[:count])
    assert set(model.predict(X_new[:, :4])) <= set(y[:count])


def test_a_seed_fixes_the_model_whatever_the_batch(small_forests, monkeypatch):
    labels = np.arange(16) % 3
    whole = TSBFClassifier(0).fit(X, labels).predict_proba(X_new)
    monkeypatch.setattr(tsbf, "_VALUES_PER_CHUNK", 1)
    np.testing.assert_array_equal(TSBFClassifier(0).fit(X, labels).predict_proba(X_new), whole)


def test_an_unknown_effort_is_named():
    with pytest.raises(ValueError, match="effort must be one of 'bounded', 'full'; got 'low'"):
        TSBFClassifier(effort="low").fit(X, y)
