import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore

from tsclass import ReplicatedValues, ValueChangeImage
from tsclass.multichannel import replicated_values, value_change

ORDERS = {"value-change": (0, 1), "value-change2": (0, 2), "change-change2": (1, 2)}


@given(st.sampled_from(list(ORDERS)), st.integers(6, 200), st.integers(1, 9))
def test_counts_are_a_capped_histogram(pair, length, cap):
    series = np.random.default_rng(length).standard_t(2, length)
    across, down = (np.diff(series, order)[ORDERS[pair][1] - order :] for order in ORDERS[pair])
    clipped = [np.clip(zscore(values), -3, 3) for values in (down, across)]
    counts = np.histogram2d(*clipped, bins=(5, 7), range=[(-3, 3)] * 2)[0]
    image = ValueChangeImage(7, 5, cap=cap, pair=pair).fit_transform([series])[0, :, :, 0]
    assert_allclose(image, np.minimum(counts, cap) / cap, atol=1e-6)


def test_the_log_pixel_saturates_at_the_cap():
    images = ValueChangeImage(3, 3, cap=7, pixel="log").fit_transform([np.ones(4), np.ones(50)])
    assert_allclose(images[:, 1, 1, 0], [np.log(4) / np.log(8), 1], atol=1e-6)


def test_a_straight_line_has_one_change():
    image = ValueChangeImage(5, 5).fit_transform([np.linspace(0.1, 7.3, 40)])[0, :, :, 0]
    assert_array_equal(image.any(axis=1), [0, 0, 1, 0, 0])


def test_replicated_values_use_the_training_range_and_clip_to_it():
    transformer = ReplicatedValues().fit([[10, 20, 30], [10, 10, 10]])
    assert_array_equal(transformer.transform([[0, 15, 99]])[0, :, :, 0], [[0, 0.25, 1]] * 3)


@pytest.mark.parametrize(
    ("transformer", "shape"), [(ValueChangeImage(), (35, 35)), (ReplicatedValues(), (128, 128))]
)
def test_long_multivariate_series_of_unequal_length(transformer, shape):
    rng = np.random.default_rng(0)
    images = transformer.fit_transform([rng.normal(size=(3, n)) for n in (2000, 700, 1)])
    assert images.shape == (3, *shape, 3)
    assert 0 <= images.min() < images.max() <= 1


@given(st.integers(4, 200), st.integers(1, 9))
def test_the_transformers_follow_the_definitions(length, size):
    series = np.random.default_rng(length).standard_t(2, length)
    counts = ValueChangeImage(size, 5, cap=3).fit_transform([series])[0, :, :, 0]
    assert_allclose(counts, value_change(series, size, 5, cap=3), atol=1e-6)
    rows = ReplicatedValues(length, size).fit([series / 2]).transform([series])[0, :, :, 0]
    expected = replicated_values(series, size, series.min() / 2, series.max() / 2)
    assert_allclose(rows, expected, atol=1e-6)
