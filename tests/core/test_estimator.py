"""What every estimator shares: axes, names, lengths and weights."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import waves
from numpy.testing import assert_array_equal

from tsclass import NearestNeighborClassifier, RecurrencePlot, make_classifier
from tsclass._core import hardware
from tsclass._core.series_list import as_series_list

X = np.random.default_rng(0).normal(size=(6, 2, 9))
y = np.arange(6)


def euclid(**settings):
    return NearestNeighborClassifier("euclid", **settings)


FRAMES = [pd.DataFrame(case.T, columns=["a", "b"]) for case in X]
FORMS = {
    "frames": FRAMES,
    "nested": pd.DataFrame([[pd.Series(row) for row in case] for case in X], columns=["a", "b"]),
    "multi-index": pd.concat(FRAMES, keys=y, names=["instances", "timepoints"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_frames_have_their_channels_in_columns(form):
    assert_array_equal(list(euclid().fit(FORMS[form], y).train_), X)


def test_axes():
    assert euclid().fit(X[:, 0, :, None], y).n_channels_ == 1
    last = X.swapaxes(1, 2)
    for form in (last, list(last)):
        with pytest.raises(ValueError, match=r"shape \(6, 9, 2\).*channel_axis=-1"):
            euclid().fit(form, y)
        assert_array_equal(list(euclid(channel_axis=-1).fit(form, y).train_), X)
        assert euclid(channel_axis=1).fit(form, y).n_channels_ == 9


@pytest.mark.parametrize("shape", [(100,), (100, 1)])
def test_one_series_is_not_taken_for_many(shape):
    with pytest.raises(
        ValueError, match=r"shape \(100,.*100 series of one point.*reshape\(1, -1\)"
    ):
        RecurrencePlot().fit_transform(np.ones(shape))


def test_masked_values_are_gaps():
    masked = np.ma.masked_equal([[1, -9999, 3]], -9999)
    assert (
        as_series_list(masked)[0].tolist()
        == as_series_list(list(masked))[0].tolist()
        == [[1, 2, 3]]
    )


def test_columns_and_channels_are_matched_by_name():
    table = pd.DataFrame(X[:, 0]).add_prefix("t")
    assert_array_equal(euclid().fit(table, y).predict(table[table.columns[::-1]]), y)
    model = euclid().fit(FRAMES, y)
    assert_array_equal(model.predict([frame[["b", "a"]] for frame in FRAMES]), y)
    with pytest.raises(ValueError, match="has the channels a, c, not a, b"):
        model.predict([FRAMES[0].rename(columns={"b": "c"})])


@pytest.mark.parametrize("method", ["rp-filters", "dtw"])
def test_other_lengths_are_refused_until_they_are_stretched(method):
    series, labels = waves()
    model = make_classifier(method, random_state=0).fit(series, labels)
    assert model.score(list(series[:, 4:]), labels) == 1
    with pytest.raises(ValueError, match=r"X has 65 features.*Leave out"):
        model.predict(np.c_[labels, series])
    slow = list(series.repeat(2, axis=1))
    with pytest.raises(ValueError, match=r"128 points.*had 64.*WindowClassifier.*stretch"):
        model.predict(slow)
    assert model.score(model.stretch(slow), labels) == 1


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/job/step", "job", ("max", "current")),
        ("4:memory:/job/step", "memory/job", ("limit_in_bytes", "usage_in_bytes")),
    ],
)
def test_free_memory_is_that_of_the_container(tmp_path, monkeypatch, line, folder, names):
    (tmp_path / folder).mkdir(parents=True)
    contents = "500000000", "400000000", "anon 1\ninactive_file 30000000\nactive_file 20000000\n"
    for name, text in zip((*names, "stat"), contents, strict=True):
        (tmp_path / folder / f"memory.{name}").write_text(text)
    (tmp_path / "cgroup").write_text(line)
    limits = hardware._memory_limits(tmp_path / "cgroup", tmp_path)
    monkeypatch.setattr(hardware, "_memory_limits", lambda: limits)
    assert hardware.free_memory() == 150_000_000


def test_kernels_run_where_no_cache_can_be_written():
    script = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
        "import tsclass\n"
        "with tsclass.progress.show_progress():\n"
        "    print(tsclass.ValueChangeImage(2, 2).fit_transform([[0, 1, 0]]).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(1, 2, 2, 1)\n"
