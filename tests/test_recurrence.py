import tracemalloc

import numpy as np
import pytest
from helpers import pyts_gives
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from tsclass import RecurrencePlot, cross_recurrence_plot, recurrence
from tsclass._kernels.recurrence_images import recurrence_diagonal

WALKS = np.random.default_rng(0).normal(size=(3, 90)).cumsum(axis=1)


def plot(series, variant, size, dimension=1, delay=1, **options):
    transformer = RecurrencePlot(variant, size, dimension=dimension, delay=delay, **options)
    return transformer.fit_transform([series])[0, :, :, 0]


@given(
    st.sampled_from(["rp", "rp1", "rp2"]), st.integers(1, 4), st.integers(1, 5), st.integers(0, 99)
)
def test_the_kernel_follows_the_definitions(variant, dimension, delay, seed):
    series = np.random.default_rng(seed).normal(size=16 + seed)
    expected = getattr(recurrence, variant)(series, dimension, delay)
    image = plot(series, variant, len(expected), dimension, delay, max_length=200)
    assert_allclose(image, expected, atol=1e-5)


@pytest.mark.parametrize(("dimension", "delay"), [(1, 1), (3, 7)])
def test_rp_matches_pyts_at_full_size_and_resized(dimension, delay, tmp_path):
    theirs = pyts_gives(
        f"image.RecurrencePlot({dimension}, {delay}).transform(X)", tmp_path, X=WALKS
    )
    for series, matrix in zip(WALKS, theirs, strict=True):
        grey = (matrix / matrix.max()).astype(np.float32)
        assert_allclose(plot(series, "rp", len(grey), dimension, delay), grey, atol=1e-6)
        small = np.asarray(Image.fromarray(grey).resize((30, 30), Image.BILINEAR))
        assert_allclose(plot(series, "rp", 30, dimension, delay), small, atol=1e-5)
        assert_array_equal(plot(series, "rp", len(grey), dimension, delay, threshold=2), matrix < 2)


def test_a_distance_equal_to_the_threshold_recurs():
    expected = [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]]
    assert_array_equal(plot([0, 1, 2, 3], "rp", 4, threshold=1), expected)
    assert plot([5, 5, 5], "rp", 3, threshold=0).all()


# Distances of (0, 1, 4, 2), over their largest:  0 1 4 2 / 1 0 3 1 / 4 3 0 2 / 2 1 2 0
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"delay": 1}, [[0, 1, 4, 2], [1, 0, 2, 0], [4, 3, 0, 1], [2, 1, 2, 0]]),
        ({"delay": 2}, [[0, 1, 4, 2], [1, 0, 0, 1], [4, 3, 0, 2], [2, 1, 2, 0]]),
        ({"raw_layout": "columns"}, [[0, 1, 4, 2], [1, 0, 4, 2], [4, 3, 0, 2], [2, 1, 2, 0]]),
    ],
)
def test_rp1_has_distances_below_and_shifted_values_above(options, expected):
    assert_allclose(plot([0, 1, 4, 2], "rp1", 4, **options), np.divide(expected, 4), atol=1e-7)


@pytest.mark.parametrize(
    ("warping", "expected"),
    [
        ("neighbors", [[0, 1, 5, 6], [1, 0, 3, 3], [5, 3, 0, 2], [6, 3, 2, 0]]),
        ("accumulated", [[0, 1, 5, 7], [1, 0, 3, 4], [5, 3, 0, 2], [7, 4, 2, 0]]),
    ],
)
def test_rp2_follows_algorithm_1(warping, expected):
    image = plot([0, 1, 4, 2], "rp2", 4, warping=warping)
    assert_allclose(image, np.divide(expected, np.max(expected)), atol=1e-7)


def test_rp2_can_warp_the_delay_vectors():
    # (0, 0, 1) warps onto (0, 1, 1) at no cost, and costs 5 against (1, 1, 4).
    image = plot([0, 0, 1, 1, 4], "rp2", 3, dimension=3, warping="vectors")
    assert_allclose(image, np.divide([[0, 0, 5], [0, 0, 4], [5, 4, 0]], 5), atol=1e-7)


def test_cross_recurrence_is_rectangular():
    assert_allclose(cross_recurrence_plot([0, 3, 0], [4, 0, 0, 3], dimension=2)[0], [5, 3, 0])
    assert_array_equal(
        cross_recurrence_plot([0, 3], [0, 1, 2], threshold=1), [[1, 1, 0], [0, 0, 1]]
    )


def test_a_band_row_is_a_diagonal_of_the_plot():
    series = WALKS[0].astype(np.float32)
    expected = cross_recurrence_plot(series, series, dimension=3, delay=2).diagonal(5)
    row = np.empty(len(expected), np.float32)
    recurrence_diagonal(series, 5, 3, 2, row)
    assert_allclose(row, expected, rtol=1e-5)


@given(st.sampled_from(["rp", "rp1", "rp2"]), st.floats(-1e6, 1e6), st.integers(-100, 100))
def test_level_and_scale_do_not_change_the_image(variant, offset, exponent):
    moved = (WALKS[0] + offset) * 10.0**exponent
    assert_allclose(plot(moved, variant, 20, 2), plot(WALKS[0], variant, 20, 2), atol=1e-5)


@pytest.mark.parametrize("variant", ["rp", "rp1", "rp2"])
def test_a_flat_series_is_black_and_leaves_the_others_alone(variant):
    transformer = RecurrencePlot(variant, 8, dimension=2, delay=1)
    images = transformer.fit_transform([np.full(90, 0.1), WALKS[0]])
    assert not images[0].any()
    assert_array_equal(images[1, :, :, 0], plot(WALKS[0], variant, 8, 2))


def test_each_channel_gets_its_own_image():
    images = RecurrencePlot(size=10, dimension=2, delay=1).fit_transform(WALKS[None])
    assert (images.shape, images.dtype) == ((1, 10, 10, 3), np.float32)
    assert_array_equal(images[0, :, :, 2], plot(WALKS[2], "rp1", 10, 2))


def test_a_million_points_need_memory_for_the_series_only():
    series = np.sin(np.arange(1_000_000) / 30_000)[None]
    RecurrencePlot().fit_transform(series[:, :1000])
    tracemalloc.start()
    image = RecurrencePlot().fit_transform(series)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert image.shape == (1, 50, 50, 1)
    assert image.max() > 0.9
    assert peak < 8 * series.nbytes


def test_images_that_cannot_fit_in_memory_are_refused_at_once():
    with pytest.raises(MemoryError, match=r"need 16777\.2 GB"):
        RecurrencePlot(size=2048).fit_transform(np.ones((1_000_000, 2)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "RP3"}, "variant must be one of 'rp', 'rp1', 'rp2'; got 'RP3'"),
        ({"size": 0}, "size must be a whole number from 1 to 2048; got 0"),
        ({"delay": 0.5}, "delay must be a whole number >= 1 or 'auto'; got 0.5"),
        ({"threshold": -1}, "threshold must be a finite number >= 0"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        RecurrencePlot(**options).fit(WALKS)
