"""With default settings, series as sensors give them are classified correctly."""

import numpy as np
import pytest
from helpers import waves

from tsclass import ImageClassifier, RecurrenceFilterClassifier


def noise(seed, n=24):
    return np.random.default_rng(seed).normal(size=(n, 64)), np.arange(n) % 2


def huge_offset(seed):
    X, y = waves(seed=seed)
    return 1e6 + X / 100, y


def tiny_scale(seed):
    X, y = waves(seed=seed)
    return X * 1e-30, y


def nuisance_level_and_scale(seed):
    X, y = waves(seed=seed)
    rng = np.random.default_rng(seed)
    return X * 10 ** rng.uniform(-2, 2, (len(X), 1)) + rng.normal(0, 1e6, (len(X), 1)), y


def level_only(seed):
    X, y = noise(seed)
    return 1e6 + X + 2 * y[:, None], y


def amplitude_only(seed):
    X, y = noise(seed)
    return X * (1 + y[:, None]), y


def all_flat(seed):
    X, y = noise(seed)
    return np.repeat(X[:, :1] + 10 * y[:, None], 64, axis=1), y


def unequal_lengths_with_gaps(seed):
    X, y = waves(length=120, seed=seed)
    rng = np.random.default_rng(seed)
    X[rng.random(X.shape) < 0.05] = np.nan
    return [row[: rng.integers(70, 121)] for row in X], y


def one_useful_channel(seed):
    X, y = waves(seed=seed)
    return np.stack([1e4 * noise(seed + 9)[0], X / 1e4, np.ones_like(X)], axis=1), y


def two_cases_a_class(seed):
    return waves(n=24 if seed else 4, seed=seed)


def unbalanced(seed):
    X, y = waves(n=60, seed=seed)
    keep = (y == 0) | (np.arange(60) < (60 if seed else 6))
    return X[keep], y[keep]


@pytest.mark.parametrize(
    "make",
    [
        huge_offset,
        tiny_scale,
        nuisance_level_and_scale,
        level_only,
        amplitude_only,
        all_flat,
        unequal_lengths_with_gaps,
        one_useful_channel,
        two_cases_a_class,
        unbalanced,
    ],
)
@pytest.mark.parametrize(
    "model",
    [RecurrenceFilterClassifier(random_state=0), ImageClassifier(random_state=0)],
    ids=["filters", "resnet"],
)
def test_raw_series(model, make):
    assert model.fit(*make(0)).score(*make(1)) >= 0.9
