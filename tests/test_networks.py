import pickle
import random

import numpy as np
import pytest
from helpers import bumps, waves
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import tsclass
from tsclass import ImageClassifier, make_classifier
from tsclass._core.series_list import as_series_list
from tsclass._keras.backend import keras
from tsclass._keras.optimizer import Adam
from tsclass._keras.training import batch_order, build_network
from tsclass.fcn import fcn
from tsclass.resnet import resnet

X, y = waves()


def quick(**settings):
    image = tsclass.RecurrencePlot(size=12)
    return ImageClassifier(image, "fcn", epochs=2, random_state=0).set_params(**settings)


@pytest.mark.parametrize(
    ("shape", "flat"),
    [((70, 70, 1), 16**2), ((100, 100, 1), 23**2), ((200, 200, 1), 48**2), ((200, 1), 48)],
)
def test_the_fcn_has_table_1s_layers(shape, flat):
    network, kernel = build_network(fcn, shape, 5), (3,) * (len(shape) - 1)
    kernels = [tuple(weights.shape) for weights in network.weights[::2]]
    assert kernels == [(*kernel, 1, 64), (*kernel, 64, 32), (32 * flat, 512), (512, 5)]
    assert [x.rate for x in network.layers if isinstance(x, keras.layers.Dropout)] == [0.5]


def test_the_fcn_trains_with_table_1s_values():
    model = make_classifier("rp1-fcn")
    assert (model.epochs, model.learning_rate, model.schedule) == (200, 0.002, "constant")


@given(st.integers(1, 40), st.integers(1, 5), st.data())
def test_every_epoch_sees_every_case_once(n_cases, epochs, data):
    batch_size = data.draw(st.integers(1, n_cases))
    order = batch_order(n_cases, epochs, batch_size, np.random.default_rng(0))
    assert len(order) % batch_size == 0
    assert len(order) - n_cases * epochs in range(batch_size)
    assert (np.sort(order[: n_cases * epochs].reshape(epochs, -1)) == np.arange(n_cases)).all()


@pytest.mark.parametrize(
    ("image", "network"),
    [
        (tsclass.RecurrencePlot("rp2", 5), "cnn"),
        (tsclass.ValueChangeImage(9, 14), "resnet"),
        (tsclass.ReplicatedValues(height=1), "row-cnn"),
        (tsclass.ReplicatedValues(), "fcn"),
        (tsclass.CompressedSeries(), "fine-resnet"),
    ],
)
def test_any_image_with_any_network_explains_its_own_logits(image, network):
    cases = [np.stack([row, -row])[:, : 30 + index] for index, row in enumerate(X)]
    model = ImageClassifier(image, network, epochs=1, random_state=0).fit(cases, y)
    log_proba = np.log(model.predict_proba(cases))
    for case, why, row in zip(cases, model.explain(cases), log_proba, strict=True):
        assert why.heat.shape == why.image.shape[:-1]
        assert why.relevance.shape == case.shape[1:]
        assert why.heat.mean() + why.bias == pytest.approx(row.max() - row.mean(), abs=1e-3)


@pytest.mark.parametrize("method", ["rp1-resnet", "rp1-fcn", "resnet-1d"])
def test_the_explanation_finds_a_planted_bump(method):
    model = make_classifier(method, random_state=0, epochs=40).fit(*bumps(40, 100)[:2])
    new, labels, places = bumps(20, 100, seed=1)
    assert model.score(new, labels) >= 0.9
    found = np.array([why.relevance.argmax() for why in model.explain(new[labels == 1])])
    assert np.median(np.abs(found - places[labels == 1])) <= 10


def test_a_seed_of_any_type_repeats_the_model_and_leaves_global_state_alone():
    before, given_X = (random.getstate(), pickle.dumps(np.random.get_state())), X.copy()  # noqa: NPY002
    seeds = (0, np.int64(0), np.random.RandomState(0), 1, None)
    results = [quick(random_state=seed).fit(given_X, y).predict_proba(X) for seed in seeds]
    assert [np.array_equal(result, results[0]) for result in results] == [1, 1, 1, 0, 0]
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == before  # noqa: NPY002
    assert keras.config.dtype_policy().name == "float32"
    assert_array_equal(given_X, X)


def test_a_prediction_does_not_depend_on_the_batch():
    model = quick().fit(X, y)
    crowded = model.predict_proba(np.vstack([1e6 * X, X, X])[::-1])
    assert_array_equal(model.predict_proba(X[-1:]), crowded[:1])


def test_a_non_finite_loss_raises():
    with pytest.raises(FloatingPointError, match="non-finite loss"):
        quick(learning_rate=1e30, epochs=5).fit(X, y)


def test_refitting_and_pickling_use_the_current_weights():
    model = quick().fit(X, y)
    model.predict(X)
    expected = clone(model).fit(X, 1 - y).predict_proba(X)
    assert_allclose(model.fit(X, 1 - y).predict_proba(X), expected)
    assert_allclose(pickle.loads(pickle.dumps(model)).predict_proba(X), expected)


def test_a_grid_search_reaches_the_default_image():
    model = ImageClassifier(network="fcn", epochs=1, random_state=0)
    search = GridSearchCV(model, {"image__size": [10, 14]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_estimator_.input_shape_[0] == search.best_params_["image__size"]


def test_a_network_too_large_for_memory_is_refused_at_once():
    with pytest.raises(MemoryError, match="weights of a dense layer need"):
        build_network(fcn, (20_000, 20_000, 1), 2)


def test_no_resnet_kernel_is_wider_than_an_axis_of_one_cell():
    layers = build_network(resnet, (50, 2, 1), 2).layers
    convolutions = [layer for layer in layers if isinstance(layer, keras.layers.Conv2D)]
    assert [layer.kernel_size[1] for layer in convolutions] == [3] + [1] * 8


@pytest.mark.parametrize("decays", [False, True])
def test_the_update_of_a_large_layer_is_that_of_keras(decays):
    gradients = np.random.default_rng(0).normal(size=(4, 2048, 1024)).astype(np.float32)
    rate = keras.optimizers.schedules.CosineDecay(0.002, 4) if decays else 0.002
    results = []
    for optimizer in (Adam(rate), keras.optimizers.Adam(rate)):
        weights = keras.Variable(np.zeros_like(gradients[0]))
        for gradient in gradients:
            optimizer.apply([keras.ops.convert_to_tensor(gradient)], [weights])
        results.append(weights.numpy())
    assert not np.array_equal(*results)  # so the one-step kernel did run
    assert np.abs(results[1]).mean() > 0.001
    np.testing.assert_allclose(*results, atol=2e-7)


def test_the_warm_up_keeps_the_fcns_feature_maps_alive():
    X, y, _ = bumps(64, 100, noise=1.0)
    alive = {}
    for steps in ("auto", 0):
        model = make_classifier("rp1-fcn", epochs=10, warmup_steps=steps, random_state=0).fit(X, y)
        _, last_map = model._trained_network().predict_on_batch(model._inputs(as_series_list(X)))
        alive[steps] = (last_map.max(axis=(0, 1, 2)) > 0).sum()
    assert alive[0] < 24 < alive["auto"]  # of 32


def test_watching_a_validation_set_changes_no_weight():
    new, labels = waves(seed=1)
    plain = quick(network="resnet", epochs=4).fit(X, y)
    watched = clone(plain).fit(X, y, validation_data=(new, labels), validation_freq=2)
    np.testing.assert_equal(watched.weights_, plain.weights_)
    assert_array_equal(watched.history_["loss"], plain.history_["loss"])
    assert list(plain.history_) == ["loss"]
    assert plain.history_["loss"][-1] < plain.history_["loss"][0]
    assert np.isnan(watched.history_["val_loss"]).tolist() == [True, False] * 2
    assert watched.history_["val_accuracy"][-1] == plain.score(new, labels)
    expected = -np.log(plain.predict_proba(new)[np.arange(24), labels]).mean()
    assert watched.history_["val_loss"][-1] == pytest.approx(expected, rel=1e-4)
