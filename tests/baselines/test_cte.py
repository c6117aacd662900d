"""Cross translation error against equations 4 to 9."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsclass import NearestNeighborClassifier
from tsclass.baselines.cte import cross_translation_error


@settings(max_examples=60)
@given(
    st.integers(0, 2**32),
    st.tuples(st.integers(1, 4), st.integers(1, 3)),
    st.tuples(st.integers(1, 9), st.integers(1, 3)),
    st.integers(1, 3),
    st.sampled_from([0, 1e7]),
)
def test_the_error_follows_the_equations(seed, embedding, sampling, channels, offset):
    rng = np.random.default_rng(seed)
    *train, query = (
        rng.standard_normal((channels, rng.integers(11, 30))) + offset * (index % 2)
        for index in range(rng.integers(2, 40))
    )
    (dimension, delay), (draws, repeats) = embedding, sampling
    model = NearestNeighborClassifier(
        "cte", dimension=dimension, delay=delay, draws=draws, repeats=repeats, random_state=0
    ).fit(train, np.arange(len(train)))
    model.fits_length = np.isfinite  # the search itself takes any length
    assert model.fractions_.shape == (repeats, draws)
    expected = [
        cross_translation_error(query, case, model.fractions_, *embedding) for case in train
    ]
    distances, indices = model.kneighbors([query])
    assert indices == np.argmin(expected)
    assert distances.item() == pytest.approx(min(expected), rel=1e-5)


@pytest.mark.parametrize(("query", "error"), [([7] * 6, 1), ([5, 4, 3, 2, 1, 0], np.inf)])
def test_a_resting_or_opposite_orbit_has_a_defined_error(query, error):
    ramp = [0, 1, 2, 3, 4, 5]
    model = NearestNeighborClassifier("cte").fit([ramp, ramp], [0, 1])
    np.testing.assert_array_equal(model.kneighbors([query]), [[[error]], [[0]]])


def test_two_resting_orbits_agree():
    model = NearestNeighborClassifier("cte").fit([range(6), [3] * 6], [0, 1])
    np.testing.assert_array_equal(model.kneighbors([[7] * 6]), [[[0]], [[1]]])


def test_a_seed_fixes_the_draws():
    data = np.random.default_rng(0).standard_normal((6, 50))

    def errors(seed):
        model = NearestNeighborClassifier("cte", random_state=seed).fit(data[:3], [0, 1, 1])
        return model.kneighbors(data[3:])[0].tolist()

    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    assert errors(0) == errors(np.int64(0)) == errors(np.random.RandomState(0))
    assert errors(0) != errors(1) != errors(None)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
