import numpy as np
import pytest
from helpers import waves
from hypothesis import given
from hypothesis import strategies as st

from tsclass import NearestNeighborClassifier, RecurrenceFilterClassifier, WindowClassifier, load
from tsclass._core.series_list import as_series_list
from tsclass.windows import Windows


def test_recordings_of_any_length_are_classified_and_the_model_keeps_its_window(tmp_path):
    model = WindowClassifier(RecurrenceFilterClassifier(12, random_state=0), 64, 32)
    model.fit(*waves(4, 400)).save(tmp_path / "m.tsc")
    X, y = waves(2, 1000, seed=1)
    model = load(tmp_path / "m.tsc")
    assert model.predict(X).tolist() == y.tolist()
    [labels] = model.predict_windows([np.append(X[0, :320], X[1, :320])])
    assert (len(labels), labels[:9].tolist(), labels[10:].tolist()) == (19, [0] * 9, [1] * 9)
    with pytest.raises(ValueError, match="Recording 0 has at most 50 points"):
        model.predict(X[:, :50])


def test_a_window_takes_its_most_common_label_and_in_a_tie_the_last():
    windows = Windows.cut(as_series_list([np.arange(8)]), 4, 1)
    assert windows.labels([list("bbbbaaaa")]).tolist() == list("bbaaa")
    assert windows.labels([list("aaaabbbb")]).tolist() == list("aabbb")


def test_no_window_spans_two_recordings_or_a_gap():
    times = [np.r_[0:25, 26:50], np.arange(25).astype("datetime64[s]")]
    values = [times[0], 100 + np.arange(25)]
    model = WindowClassifier(NearestNeighborClassifier("euclid"), 10, 5).fit(
        values, [0, 1], times=times
    )
    windows = np.array(list(model.estimator_.train_))[:, 0]
    assert windows[:, 0].tolist() == [0, 5, 10, 15, 26, 31, 36, 100, 105, 110, 115]
    assert (np.diff(windows) == 1).all()


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 99))
def test_overlap_is_a_shared_point(size, step, seed):
    windows = Windows.cut(as_series_list([np.arange(30), 30 + np.arange(17)]), size, step)
    chosen = np.flatnonzero(np.random.default_rng(seed).random(len(windows)) < 0.2)
    points = np.array(list(windows.take(slice(None))))[:, 0]
    assert (windows.overlapping(chosen) == np.isin(points, points[chosen]).any(axis=1)).all()
