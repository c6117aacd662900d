"""scikit-learn's own checks, on every public estimator, with none waived."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import tsclass

ESTIMATORS = [
    tsclass.RecurrencePlot(size=6),
    tsclass.ValueChangeImage(5, 5),
    tsclass.ReplicatedValues(),
    tsclass.CompressedSeries(),
    tsclass.NearestNeighborClassifier(),
    tsclass.RecurrenceFilterClassifier(n_bands=11, n_trees=30),
    tsclass.ImageClassifier(tsclass.CompressedSeries(), "cnn", epochs=8, learning_rate=0.01),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check):
    check(estimator)
