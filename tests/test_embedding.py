import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import mutual_info_score

from tsclass import RecurrencePlot
from tsclass.embedding import delay_vectors, estimate_delay, estimate_dimension, mutual_information


def unit(rows):
    return (rows - rows.min()) / np.ptp(rows)


def test_delay_vectors_follow_equation_3():
    assert_array_equal(delay_vectors(np.arange(7), 3, 2), [[0, 2, 4], [1, 3, 5], [2, 4, 6]])


def test_mutual_information_matches_scikit_learn():
    row = np.random.default_rng(0).random(500)
    bins = (row * 16).astype(int)
    assert mutual_information(row[None], 3) == pytest.approx(mutual_info_score(bins[:-3], bins[3:]))


def test_the_delay_of_a_noisy_sine_is_a_quarter_period():
    rng = np.random.default_rng(0)
    rows = np.sin(2 * np.pi * (np.arange(400) / 40 + rng.random((30, 1))))
    assert estimate_delay(unit(rows + rng.normal(0, 0.2, rows.shape)), 30) in (9, 10, 11)


@pytest.mark.parametrize(("memory", "dimension"), [(0.0, 1), (0.3, 2)])
def test_false_neighbours_find_the_dimension_of_a_map(memory, dimension):
    x = [0.1, 0.1]  # the Henon map; without its memory term it is one-dimensional
    for _ in range(600):
        x.append(1 - (1.4 if memory else 1.9) * x[-1] ** 2 + memory * x[-2])
    assert estimate_dimension(unit(np.array([x[100:]])), 1, 50) == dimension


@pytest.mark.parametrize("length", [1, 2, 3, 5, 20])
def test_the_search_skips_pairs_that_do_not_fit(length):
    plot = RecurrencePlot().fit(list(np.random.default_rng(0).random((4, length))))
    assert (plot.dimension_ - 1) * plot.delay_ < length


def test_an_impossible_pair_names_the_length_needed():
    with pytest.raises(ValueError, match="at least 41 points; they have 20"):
        RecurrencePlot(dimension=5, delay=10).fit(np.ones((2, 20)))
