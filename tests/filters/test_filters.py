import numpy as np
import pandas as pd
import pytest
from helpers import bumps, waves
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tsclass import RecurrenceFilterClassifier
from tsclass._core.series_list import as_series_list
from tsclass.filters import classifier, pooling, ridge, snippets
from tsclass.filters.bands import IMAGES, band_signal, draw_band, draw_bands
from tsclass.filters.forest import forest_votes, grow_forest


def plain_features(case, band, filters):
    taps = np.empty(9, np.int64)
    pixels, n_places = draw_band(case, band, taps)
    places = np.arange(0, n_places, max(1, band["smoothing"] // 2))
    responses = pixels[places[:, None] + taps] @ filters[:9].astype(float)
    above = responses >= filters[9]
    count, groups = np.maximum(above.sum(0), 1), responses.reshape(len(places), 8, 16)
    runs = [np.diff(np.flatnonzero(np.diff(np.r_[0, column, 0])))[::2] for column in above.T]
    if band["pooling"]:
        second = ((places + 0.5) / n_places - 0.5) @ above / count
        third = [len(lengths) for lengths in runs]
        prizes = groups * (groups == groups.max(1, keepdims=True))
    else:
        second = np.sqrt(((responses - filters[9]) * above).sum(0) / count)
        third = [max(lengths, default=0) for lengths in runs]
        prizes = groups <= np.minimum(groups.min(1), groups.max(1) - 1e-5)[:, None]
    won = np.sqrt(np.maximum(prizes.mean(0), 0)).ravel()
    return np.r_[above.mean(0), second, np.divide(third, len(places)), won]


@given(st.integers(1, 150), st.integers(1, 150), st.integers(1, 3))
def test_pooling_matches_its_plain_definition(length, usual_length, n_channels):
    rng = np.random.default_rng(length)
    case = rng.standard_normal((n_channels, length), np.float32)
    bands = draw_bands(list(IMAGES)[:4], 1, usual_length, n_channels, rng)[rng.permutation(11)[:3]]
    filters, out = pooling.draw_filters(bands, rng), np.empty((1, 3, 512), np.float32)
    filters[:, 9] = rng.normal(0, 0.2, (3, 128))
    pooling.pool_responses(as_series_list([case], 1), bands, np.arange(3), filters, out)
    expected = [plain_features(case, *pair) for pair in zip(bands, filters, strict=True)]
    # A response within rounding error of its bias may count either way.
    assert np.mean(np.abs(out[0] - expected) < 2e-3) > 0.995


@given(st.integers(1, 150), st.integers(4, 150), st.integers(1, 3))
def test_snippets_match_the_cross_recurrence_plot(length, usual_length, n_channels):
    rng = np.random.default_rng(length)
    case, source = (rng.standard_normal((n_channels, n), np.float32) for n in (length, 200))
    bands = draw_bands(["crp"], 1, usual_length, n_channels, rng)
    tables, out = pooling.draw_filters(bands, rng), np.empty((2, 2, 512), np.float32)
    pooling.set_biases(as_series_list([source], 1), bands, np.arange(2), tables, rng)
    pooling.pool_responses(as_series_list([case, source], 1), bands, np.arange(2), tables, out)
    for band, table, features in zip(bands, tables, out[0], strict=True):
        m, delay, signal = band["dimension"], band["dilation"], band_signal(case, band)
        places = np.arange(0, max(1, len(signal) - (m - 1) * delay), max(1, delay // 2))
        signal = signal if len(signal) else np.zeros(1)
        vectors = signal[np.minimum(places[:, None] + np.arange(m) * delay, len(signal) - 1)]
        centred, shapes = vectors - vectors.mean(1, keepdims=True), table[2 : m + 2].T
        cosines = centred @ shapes.T / np.sqrt(np.square(centred).sum(1, keepdims=True) + 1e-8)
        means, norms = table[:2, :, None]
        pairs = (centred, shapes * norms), (vectors, shapes * norms + means)
        distances = [1 - cosines, *(cdist(*pair, "sqeuclidean") / norms.T**2 for pair in pairs)]
        expected = [(distance.min(0) + 1e-3) ** (1 / 8) for distance in distances]
        expected.append(np.sqrt(np.maximum(cosines - 0.8, 0).mean(0)))
        assert_allclose(features, np.ravel(expected), atol=5e-3)
    exact = bands["dilation"] < 4  # these try every place, and so find each snippet in its source
    assert_allclose(out[1, exact, : snippets.DISTANCES], 1e-3 ** (1 / 8), atol=0.01)


def test_a_snippet_does_not_vouch_for_its_own_series():
    features = np.random.default_rng(0).random((5, 2, 512), np.float32)
    expected, distances = features.copy(), np.s_[:, 1, : snippets.DISTANCES]
    expected[distances] = np.maximum(features[distances], np.sort(features[distances], axis=0)[1])
    snippets.hide_own_matches(features, np.array([1]))
    assert_array_equal(features, expected)


def test_a_shape_is_found_anywhere_from_three_cases_of_each_class():
    rng, y = np.random.default_rng(0), np.arange(160) % 20
    X, shapes = rng.normal(size=(160, 800)), rng.normal(size=(20, 32))
    for case, code in zip(X, y, strict=True):
        case[(start := rng.integers(700)) : start + 96] = np.tile(shapes[code], 3)
    X += rng.normal(0, 0.3, X.shape)
    without, default = (
        RecurrenceFilterClassifier(images=images, random_state=0)
        .fit(X[:60], y[:60])
        .score(X[60:], y[60:])
        for images in (list(IMAGES)[:4], list(IMAGES))
    )
    assert default > max(0.8, without + 0.05)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_ridge_and_its_held_out_scores_match_scikit_learn(monkeypatch, weighted):
    monkeypatch.setattr(ridge, "_PENALTIES", [0.1])
    rng, codes = np.random.default_rng(0), np.arange(15) % 3
    features, targets = rng.random((15, 256), np.float32), np.eye(3, dtype=np.float32)[codes]
    weights, folds = (rng.uniform(0.2, 3, 15), np.arange(15) // 4) if weighted else (None, None)
    counts = weights / weights.mean() if weighted else np.ones(15)
    centred = features - np.average(features, 0, counts)
    variance = np.average(centred**2, 0, counts)
    splits = PredefinedSplit(folds) if weighted else LeaveOneOut()
    expected = cross_val_predict(
        Ridge(0.1 * variance.sum()), features, targets, cv=splits, params={"sample_weight": counts}
    )
    held_out = ridge.cross_validate_ridge(features, targets, weights, folds)[1]
    assert_allclose(held_out, expected, atol=1e-3)

    means = [np.average(centred[codes == c], 0, counts[codes == c]) for c in range(3)]
    share = np.average(np.square(means)[codes], 0, counts) / variance
    relevance = share * share.reshape(2, 128).mean(1).repeat(128)
    scaled = features * np.sqrt(relevance / (relevance @ variance))
    slopes, intercepts = ridge.fit_ridge(features.copy(), targets, 0.1, weights)
    expected = Ridge(0.1).fit(scaled, targets, counts).predict(scaled)
    assert_allclose(features @ slopes.T + intercepts, expected, atol=1e-3)


def test_the_forest_learns_a_rule_and_does_not_vote_on_what_it_saw():
    rng = np.random.default_rng(0)
    features = rng.random((600, 5), np.float32)
    rule = (features[:, 0] > 0.5).astype(int) ^ (features[:, 1] > 0.5)
    nodes, roots, held_out = grow_forest(features[:400], rule[:400], 2, 100, rng)
    assert np.mean(forest_votes(nodes, roots, features[400:], 2).argmax(1) == rule[400:]) > 0.9
    assert np.mean(held_out.argmax(1) == rule[:400]) > 0.9
    chance = rng.integers(2, size=600)
    assert np.mean(grow_forest(features, chance, 2, 100, rng)[2].argmax(1) == chance) < 0.6


def test_probabilities_are_calibrated():
    model = RecurrenceFilterClassifier(24, random_state=0).fit(*bumps(200, noise=1.3)[:2])
    X, y, _ = bumps(1000, noise=1.3, seed=1)
    accuracy = model.score(X, y)
    assert 0.65 < accuracy < 0.95
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


@pytest.mark.parametrize("n_parts", [3, 13])  # many parts share the bands out
def test_a_large_set_is_fitted_in_parts(monkeypatch, n_parts):
    monkeypatch.setattr(classifier, "CASES_PER_PART", 10)
    X, y = waves(10 * n_parts)
    y[0] = 2  # a class that most parts lack
    model = RecurrenceFilterClassifier(12, n_trees=50, random_state=0).fit(X, y)
    assert len(model.forests_) == n_parts
    assert model.weights_.any(axis=0).reshape(-1, 512).any(axis=1).all()
    assert model.score(*waves(seed=1)) == 1


@pytest.mark.parametrize("n_trees", [0, 50])
def test_a_seed_repeats_the_model_and_the_batch_does_not_matter(n_trees):
    X, y = waves()
    first, second = (
        RecurrenceFilterClassifier(12, n_trees=n_trees, random_state=3).fit(X, y) for _ in range(2)
    )
    crowded = second.predict_proba([X[0][:60], 1e9 * X[1], *X])
    assert_array_equal(first.predict_proba(X), crowded[2:])
    assert_array_equal(first.predict_proba(X[:1]), crowded[2:3])


def test_fine_detail_in_long_series_is_kept():
    rng, y = np.random.default_rng(0), np.arange(24) % 2
    X = rng.normal(size=(24, 6000)).cumsum(1) + 0.3 * y[:, None] * (-1) ** np.arange(6000)
    assert RecurrenceFilterClassifier(random_state=0).fit(X[:12], y[:12]).score(X[12:], y[12:]) == 1


def test_the_explanation_finds_a_planted_bump():
    model = RecurrenceFilterClassifier(random_state=0).fit(*bumps(40, 100)[:2])
    X, y, places = bumps(12, 100, seed=1)
    for why, place in zip(model.explain(X[y == 1]), places[y == 1], strict=True):
        assert why.label == 1
        assert abs(why.relevance.argmax() - place) <= 5


def test_it_cross_validates_in_a_pipeline():
    model = make_pipeline(FunctionTransformer(np.negative), RecurrenceFilterClassifier(12))
    assert cross_val_score(model, *waves(), cv=3, error_score="raise").mean() == 1


@pytest.mark.parametrize(
    "labels", [["b", "A"], [True, False], [0.5, -1.5], [10**12, -3], ["x", 7], np.uint8([9, 2])]
)
def test_labels_come_back_as_they_went_in(labels):
    X, codes = waves()
    y = [labels[code] for code in codes]
    model = RecurrenceFilterClassifier(12, random_state=0).fit(X, y)
    assert model.predict(X).tolist() == y
    assert model.score(X, y) == 1


@pytest.mark.parametrize(
    ("y", "message"),
    [([0, 1, None], "Label 2 is missing"), ([0, 1], "X has 3 series but y has 2 labels")],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        RecurrenceFilterClassifier().fit(np.eye(3), y)


def test_a_rare_class_is_kept_at_any_size(monkeypatch):
    monkeypatch.setattr(classifier, "CASES_PER_PART", 100)
    X, y = waves(450)
    X[0], y[0] = np.arange(64) % 32 / 16, 2
    assert RecurrenceFilterClassifier(12, random_state=0).fit(X, y).predict(X[:1]) == [2]


def test_repeated_noise_gives_no_confidence():
    X, y = np.random.default_rng(0).normal(size=(300, 40)), np.arange(100) % 2
    model = RecurrenceFilterClassifier(12, random_state=0).fit(X[:100].repeat(2, 0), y.repeat(2))
    assert model.predict_proba(X[100:]).max(axis=1).mean() < 0.6


def test_groups_calibrate_the_probabilities_for_a_new_group():
    rng, groups = np.random.default_rng(0), np.arange(1000) // 5
    X, y = rng.normal(size=(200, 50))[groups] + rng.normal(0, 0.2, (1000, 50)), groups % 2
    confidence = [
        RecurrenceFilterClassifier(12, random_state=0)
        .fit(X[:500], y[:500], groups=given)
        .predict_proba(X[500:])
        .max(axis=1)
        .mean()
        for given in (None, groups[:500])
    ]
    assert confidence[1] < 0.6 < 0.7 < confidence[0]


def test_balanced_weights_find_a_rare_class():
    X, y, _ = bumps(3000, noise=0.9)
    kept = np.flatnonzero((y == 0) | (np.arange(3000) < 30))
    new, labels, _ = bumps(400, noise=0.9, seed=1)
    plain, balanced = (
        RecurrenceFilterClassifier(24, class_weight=weight, random_state=0)
        .fit(X[kept], y[kept])
        .score(new, labels)
        for weight in (None, "balanced")
    )
    assert balanced > max(0.72, plain + 0.1)


def test_the_explanation_names_the_channel_that_matters():
    X, y, _ = bumps(40, 100)
    frames = [
        pd.DataFrame({"noise": other, "signal": row})
        for row, other in zip(X, bumps(80, 100, 1)[0][::2], strict=True)
    ]
    why = RecurrenceFilterClassifier(random_state=0).fit(frames, y).explain(frames[1:2])[0]
    assert why.channel_names[why.channel_relevance.max(axis=1).argmax()] == "signal"
    assert [text.get_text() for axes in why.figure().axes for text in axes.texts] == [
        "noise",
        "signal",
    ]
