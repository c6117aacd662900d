import numpy as np
import pytest
from helpers import pyts_gives

from tsclass import make_classifier

METHODS = ("gasf-resnet", "gadf-resnet", "mtf-resnet")


def test_the_images_equal_pytss(tmp_path):
    X = np.random.default_rng(0).normal(size=(4, 137)).cumsum(axis=1)
    X[1], X[2] = X[1].round() // 4, 3  # equal quantiles, and a flat series
    theirs = pyts_gives(
        "list(map(lambda field, X=X: field.fit_transform(X), [image.GramianAngularField(50), "
        "image.GramianAngularField(50, method='d'), image.MarkovTransitionField(50)]))",
        tmp_path,
        X=X,
    )
    ours = [make_classifier(method).image.fit_transform(X)[..., 0] for method in METHODS]
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_short_series_and_tiny_units(method):
    X = np.random.default_rng(0).normal(size=(2, 3, 24))
    image = make_classifier(method).image
    assert image.fit_transform(X).shape == (2, 50, 50, 3)
    np.testing.assert_allclose(image.transform(X * 1e-12), image.transform(X), atol=1e-6)
