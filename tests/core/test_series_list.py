import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from tsclass._core.levels import learn_level_scales, level_features, mean_and_spread
from tsclass._core.series_list import as_series_list
from tsclass._kernels.resampling import resample

nan = np.nan
ragged = st.lists(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=9), min_size=1, max_size=5)


@given(ragged)
def test_a_list_and_its_padded_forms_are_the_same_series(rows):
    padded = pd.DataFrame([pd.Series(row) for row in rows])
    for form in (rows, padded, padded.to_numpy(), padded.to_numpy()[:, None]):
        assert [case[0].tolist() for case in as_series_list(form)] == rows


@pytest.mark.parametrize(
    ("given_case", "filled"),
    [
        ([1, nan, 3, 4], [[1, 2, 3, 4]]),
        ([nan, nan, 3, 4, nan], [[3, 3, 3, 4]]),
        ([[1, 2, nan, nan], [5, nan, 7, nan]], [[1, 2, 2], [5, 6, 7]]),
    ],
)
def test_gaps_are_filled_by_the_stated_rule(given_case, filled):
    assert_array_equal(as_series_list([given_case])[0], filled)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [nan, nan]], "Series 1 has no values"),
        ([[1, 2], [3, np.inf]], "Series 1 contains infinity"),
        ([[1, 2], []], r"Series 1 has shape \(0,\)"),
        ([[1, 2], ["a", "b"]], "Series 1 is not an array of real numbers"),
        ([np.ones((2, 5)), np.ones((3, 5))], "Series 1 has 3 channels but series 0 has 2"),
        (np.ones((2, 2, 2, 2)), "must have shape"),
        ([1.0, 2.0], r"shape \(2,\).*reshape\(1, -1\)"),
    ],
)
def test_bad_series_are_refused_by_name(X, message):
    with pytest.raises(ValueError, match=message):
        as_series_list(X)


@given(st.integers(1, 300), st.integers(1, 120))
def test_resampling_is_pillows_bilinear_filter(length, target):
    row = np.random.default_rng(length).random((1, length), np.float32)
    expected = np.asarray(Image.fromarray(row).resize((target, 1), Image.BILINEAR))
    assert_allclose(resample(as_series_list(row), target)[0], expected, atol=1e-5)


@given(ragged)
def test_mean_and_spread_match_numpy(rows):
    mean, spread = mean_and_spread(as_series_list(rows))
    assert_allclose(mean[:, 0], [np.mean(row) for row in rows], atol=1e-6)
    assert_allclose(spread[:, 0], [np.std(row) for row in rows], atol=1e-6)


def test_z_normalised_series_have_no_level_features():
    X = np.random.default_rng(0).normal(size=(20, 50))
    raw, normalised = as_series_list(X), as_series_list(((X.T - X.mean(1)) / X.std(1)).T.round(5))
    assert level_features(raw, learn_level_scales(raw)).shape == (20, 2)
    assert level_features(normalised, learn_level_scales(normalised)).shape == (20, 0)
