"""`ImageClassifier` with a user's image, network and callbacks."""

import multiprocessing
import subprocess
import sys

import numpy as np
import pytest
from helpers import waves
from numpy.testing import assert_allclose, assert_array_equal

from tsclass import ImageClassifier, load
from tsclass._keras.backend import keras
from tsclass._keras.training import batch_order

X, y = waves(length=16)
IMAGES = np.abs(X[:, :, None] - X[:, None])


def one_series(series):
    return np.abs(series[:, None] - series[None])


def a_batch(rows):
    return np.abs(rows[:, :, None] - rows[:, None])


def small(x):
    return keras.layers.Conv2D(8, 3, activation="relu")(x)


def fitted(image, data=X, network=small, **settings):
    settings = {"epochs": 3, "levels": False, "random_state": 0} | settings
    return ImageClassifier(image, network, **settings).fit(data, y)


def test_functions_and_ready_images_give_one_model():
    expected = fitted(one_series).predict_proba(X)
    for image, data in ((a_batch, X), ("passthrough", IMAGES), (None, IMAGES[..., None])):
        assert_array_equal(fitted(image, data).predict_proba(data), expected)


def test_each_channel_gets_its_own_image():
    model = fitted(one_series, np.stack([X, X[::-1]], axis=1))
    assert_allclose(
        model.explain(np.stack([X[:1], X[1:2]], axis=1))[0].image[..., 1], IMAGES[1], atol=1e-6
    )


def test_own_parts_load_only_when_they_are_trusted(tmp_path):
    model, path = fitted(one_series), tmp_path / "m.tsc"
    model.save(path)
    for trusted, lacking in (([], "one_series"), ([one_series, "os"], "small")):
        with pytest.raises(ValueError, match=f"needs .*:{lacking}, which is not part of tsclass"):
            load(path, trusted=trusted)
    assert_array_equal(
        load(path, trusted=[one_series, small]).predict_proba(X), model.predict_proba(X)
    )


def test_a_pyts_image_and_a_keras_application_under_jax(tmp_path):
    script = """
import os; os.environ["KERAS_BACKEND"] = "jax"
import numba; lazy = numba.njit
numba.njit = lambda *a, **k: lazy(a[0]) if a and callable(a[0]) else lazy  # pyts starts sooner
from pyts.image import GramianAngularField; numba.njit = lazy
import keras, numpy as np, tsclass
def vgg(x):
    net = keras.applications.VGG16(input_tensor=x, weights=None, include_top=False)
    return net.get_layer("block1_pool").output
y = np.arange(16) % 2
X = np.sin(np.arange(32) / (1 + 3 * y[:, None]) + np.arange(16)[:, None])
model = tsclass.ImageClassifier(GramianAngularField(), vgg, epochs=15, levels=False, random_state=0)
model.fit(X, y).save("m.tsc")
again = tsclass.load("m.tsc", trusted=["pyts", vgg])
is_same = (again.predict_proba(X) == model.predict_proba(X)).all()
print(keras.backend.backend(), again.score(X, y), is_same)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["jax", "1.0", "True"]


def test_callbacks_see_the_scores_and_can_stop_and_slow_training(tmp_path):
    seen = []
    callbacks = [
        keras.callbacks.LambdaCallback(on_epoch_end=lambda _, logs: seen.append(logs["val_loss"])),
        keras.callbacks.LearningRateScheduler(lambda epoch: 0.01 * (epoch == 0)),
        keras.callbacks.EarlyStopping("val_loss", patience=2),
    ]
    model = ImageClassifier(one_series, small, epochs=50, schedule="constant", callbacks=callbacks)
    model.fit(X, y, validation_data=(X, y)).save(tmp_path / "m.tsc")
    assert seen == model.history_["val_loss"].tolist() == [seen[0]] * 3


@pytest.mark.parametrize(
    ("image", "network", "message"),
    [
        (3, small, "image must be a transformer"),
        (np.sum, small, "image must give finite numbers"),
        (one_series, lambda x: None, "network must map"),
    ],
)
def test_bad_parts_are_named(image, network, message):
    with pytest.raises(ValueError, match=message):
        fitted(image, network=network)


def test_weights_set_how_often_a_case_is_drawn():
    order = batch_order(4, 100, 4, np.random.default_rng(0), np.array([0, 0.25, 1, 2.75]))
    assert_allclose(np.bincount(order), [0, 25, 100, 275], atol=2)
    shares = fitted(one_series, epochs=30, class_weight={0: 50}, learning_rate=0.02).predict_proba(
        X
    )
    assert shares[:, 0].mean() > 0.6


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_fails_at_once():
    model = fitted("passthrough", IMAGES, "cnn", epochs=1)
    with (
        multiprocessing.get_context("fork").Pool(1) as pool,
        pytest.raises(RuntimeError, match="spawn"),
    ):
        pool.apply_async(model.predict_proba, [IMAGES]).get(60)
