"""scikit-learn's own checks, on every public estimator, with none waived."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import tsclass
from tsclass.baselines import tsbf

ESTIMATORS = [
    tsclass.RecurrencePlot(size=6),
    tsclass.ValueChangeImage(5, 5),
    tsclass.ReplicatedValues(),
    tsclass.CompressedSeries(),
    tsclass.GramianAngularField(5),
    tsclass.MarkovTransitionField(5),
    tsclass.TSBFClassifier(),
    tsclass.WindowClassifier(tsclass.NearestNeighborClassifier("euclid"), window=1),
    tsclass.NearestNeighborClassifier(),
    tsclass.RecurrenceFilterClassifier(n_bands=11, n_trees=30),
    tsclass.ImageClassifier(tsclass.CompressedSeries(), "cnn", epochs=8, learning_rate=0.01),
]


def test_every_public_estimator_is_checked():
    public = [getattr(tsclass, name) for name in tsclass.__all__]
    assert set(map(type, ESTIMATORS)) == {thing for thing in public if isinstance(thing, type)}


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setitem(
        tsbf.EFFORTS, "bounded", [tsbf.Effort(100, 1000, 1000, n, n) for n in (2, 20)]
    )
    check(estimator)
