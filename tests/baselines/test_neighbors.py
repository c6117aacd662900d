"""The elastic search against tslearn, and against the plain definitions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsclass import NearestNeighborClassifier
from tsclass._kernels.search import elastic, products, tasks
from tsclass.baselines import distances as definitions


def spiked(walk, rng):
    return np.where(rng.random(walk.shape) < 0.02, 10.0 ** rng.choice([7, 20, 100]), walk)


# Each kind of data, and the size of its ordinary variation.
KINDS = {
    "walks": (lambda walk, rng: walk, 1),
    "whole numbers, full of ties": (lambda walk, rng: np.round(walk / 2), 1),
    "tenths, at LCSS's threshold": (lambda walk, rng: np.round(walk * 3) / 10, 0.1),
    "equal in float32": (lambda walk, rng: np.sin(np.arange(walk.shape[1])) + walk * 1e-9, 1e-9),
    "offset": (lambda walk, rng: walk + 1e9, 1),
    "an offset each": (lambda walk, rng: walk + 1e7 * rng.integers(3), 1),
    "tiny": (lambda walk, rng: walk * 1e-120, 1e-120),
    "huge": (lambda walk, rng: walk * 1e120, 1e120),
    "outliers": (spiked, 1),
    "flat": (lambda walk, rng: np.zeros_like(walk) + rng.integers(3), 1),
}


@st.composite
def problems(draw, kinds, most_cases, lengths):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape, unit = KINDS[draw(st.sampled_from(kinds))]
    channels, length = draw(st.sampled_from([1, 1, 3])), draw(st.sampled_from(lengths))
    shortest = draw(st.sampled_from([length, length, max(1, length - 3), 1]))

    def case():
        size = channels, rng.integers(shortest, length + 1)
        return shape(rng.standard_normal(size).cumsum(axis=1), rng)

    train = [case() for _ in range(rng.integers(1, most_cases))]
    train += [train[index] for index in rng.integers(len(train), size=3)]
    radius = draw(st.sampled_from([None, None, 0, 1, 3, 11, 60, 10**20]))
    return train, [case(), case(), case(), train[-1]], radius, unit


def fitted(train, *args, **settings):
    model = NearestNeighborClassifier(*args, **settings, channel_axis=1)
    model.fits_length = np.isfinite  # the search itself takes any length
    return model.fit(train, np.arange(len(train)))


@pytest.mark.parametrize("metric", ["euclid", "dtw", "lcss"])
@settings(max_examples=150)
@given(problems(list(KINDS), 90, [1, 2, 7, 8, 9, 24, 45, 130]))
def test_same_neighbour_and_distance_as_tslearn(metric, problem):
    train, queries, radius, unit = problem
    radius = radius and min(radius, 1000)
    ours = fitted(train, metric, radius, epsilon=unit)
    distances, indices = fitted(train, metric, radius, "tslearn", epsilon=unit).kneighbors(queries)
    np.testing.assert_array_equal(ours.predict(queries), indices[:, 0])
    np.testing.assert_array_equal(ours.kneighbors(queries), (distances, indices))


@pytest.mark.parametrize("metric", ["dtw", "lcss", "twed", "msm"])
@settings(max_examples=40)
@given(problems(list(KINDS), 20, [1, 2, 9, 20]), st.sampled_from([0, 0.125, 1, 1e6]))
def test_elastic_distances_follow_their_definitions(metric, problem, penalty):
    train, queries, radius, unit = problem
    costs = {
        "dtw": {},
        "lcss": {"epsilon": unit},
        "twed": {"penalty": penalty * unit, "stiffness": unit / 64},
        "msm": {"penalty": penalty * unit},
    }[metric]
    plain = getattr(definitions, metric)
    expected = np.array([[plain(a, b, radius, **costs) for b in train] for a in queries])
    model = fitted(train, metric, radius, **costs)
    distances, indices = model.kneighbors(queries)
    np.testing.assert_allclose(distances[:, 0], expected.min(axis=1), rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(expected, indices, 1), distances, rtol=1e-12)
    np.testing.assert_array_equal(model.predict(queries), indices[:, 0])


@pytest.mark.parametrize("metric", ["dtw", "lcss", "twed", "msm"])
@settings(max_examples=25)
@given(problems(["walks", "whole numbers, full of ties", "equal in float32"], 70, [150, 300]))
def test_pruning_never_changes_the_neighbour(metric, problem):
    train, queries, radius, unit = problem
    costs = {"epsilon": unit, "penalty": unit, "stiffness": unit / 64}
    alone = np.hstack([fitted([b], metric, radius, **costs).kneighbors(queries)[0] for b in train])
    model = fitted(train, metric, radius, **costs)
    np.testing.assert_array_equal(model.predict(queries), alone.argmin(axis=1))


@pytest.mark.parametrize("metric", ["dtw", "twed", "msm"])
@settings(max_examples=150)
@given(problems(list(KINDS), 70, [1, 2, 9, 24, 130, 200]))
def test_queries_in_the_lanes_find_the_same_neighbours(metric, problem):
    cases, more, radius, unit = problem
    train, queries = cases[::3] + cases[-3:], cases + more
    model, results = fitted(train, metric, radius, penalty=unit, stiffness=unit / 64), []
    for queries_take_lanes in (False, True):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                elastic, "_queries_take_lanes", lambda *_, answer=queries_take_lanes: answer
            )
            results.append([model.predict(queries), *model.kneighbors(queries)])
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("metric", ["dtw", "lcss", "twed", "msm"])
@settings(max_examples=25)
@given(problems(list(KINDS), 70, [2, 24, 130]))
def test_the_first_small_jobs_need_no_screening_and_give_the_same(metric, problem):
    train, queries, radius, unit = problem
    model = fitted(train, metric, radius, epsilon=unit, penalty=unit, stiffness=unit / 64)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elastic, "_plain_jobs_left", iter([0]))
        plain = model.kneighbors(queries)
        assert "_sorted" not in vars(model._search)
        np.testing.assert_equal(model.kneighbors(queries), plain)
        assert "_sorted" in vars(model._search)


@pytest.mark.parametrize("metric", ["euclid", "dtw", "lcss", "twed", "msm", "cte"])
@pytest.mark.parametrize(("fewest", "most"), [(1, 10**10), (1, 1000)])
def test_dividing_the_work_changes_nothing(metric, fewest, most, monkeypatch):
    data = np.random.default_rng(0).integers(2, size=(130, 6))
    model = fitted(data[:100], metric, random_state=0)
    whole = np.array(model.kneighbors(data[100:]))
    monkeypatch.setattr(tasks, "_FEWEST_ENTRIES", fewest)
    monkeypatch.setattr(tasks, "MOST_ENTRIES", most)
    monkeypatch.setattr(products, "_MOST_PRODUCTS", 700)
    monkeypatch.setattr(tasks, "thread_count", lambda: 4)
    np.testing.assert_array_equal(model.kneighbors(data[100:]), whole)
    np.testing.assert_array_equal(model.kneighbors(data[100:101]), whole[:, :1])


@pytest.mark.parametrize("metric", ["euclid", "dtw", "twed", "msm"])
def test_the_first_minimum_wins(metric):
    train = np.array([[2.0], [2], [1], [1], [-1]]) * np.ones(5)
    assert fitted(train, metric).predict(np.zeros((1, 5))) == [2]


@pytest.mark.parametrize(
    ("metric", "settings", "a", "b", "expected"),
    [
        ("dtw", {}, [0, 0], [3, 4], 5),
        ("dtw", {}, [0, 1, 1, 2], [0, 1, 2], 0),
        ("dtw", {"radius": 0}, [0, 1, 2], [0, 0, 0, 1, 1, 2, 2], 0),
        ("euclid", {}, [0, 1, 1], [0, 0, 1], 1),
        ("lcss", {"epsilon": 1}, [0, 0, 0], [1, 1, 1], 0),
        ("lcss", {"epsilon": np.nextafter(1, 0)}, [0, 0, 0], [1, 1, 1], 1),
        ("lcss", {"epsilon": 0}, [9, 1, 2, 3], [1, 2, 3, 7], 0.25),
        ("lcss", {"epsilon": 0, "radius": 0}, [9, 1, 2, 3], [1, 2, 3, 7], 1),
        ("msm", {"penalty": 0.5}, [1, 1, 4], [1, 3], 1.5),
        ("twed", {"penalty": 1, "stiffness": 0.5}, [1, 2], [1], 2.5),
    ],
)
def test_worked_distances_in_both_orders(metric, settings, a, b, expected):
    for train, query in (a, b), (b, a):
        assert fitted([train], metric, **settings).kneighbors([query])[0] == expected
        assert getattr(definitions, metric)(query, train, **settings) == expected
