"""Series -> image -> network, as one scikit-learn estimator."""

import math
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import log_softmax
from sklearn.base import clone

from tsclass import fcn
from tsclass._core.estimator import (
    SeriesTransformer,
    check_choice,
    check_count,
    check_non_negative,
    make_rng,
)
from tsclass._core.hardware import allocate, cpu_has_bfloat16
from tsclass._core.levels import learn_level_scales, level_features
from tsclass._core.series_list import SeriesList
from tsclass._kernels.resampling import resize
from tsclass.explanation import ExplainingClassifier, activation_map
from tsclass.progress import progress_bar
from tsclass.recurrence import RecurrencePlot

# The module and function that build each network, named so that Keras loads on first use.
NETWORKS = {
    "resnet": ("resnet", "resnet"),
    "fine-resnet": ("resnet", "fine_resnet"),
    "resnet-20": ("resnet", "resnet_20"),
    "fcn": ("fcn", "fcn"),
    "cnn": ("multichannel", "cnn"),
    "row-cnn": ("multichannel", "row_cnn"),
}
_PREDICTION_BATCH = 32
_VALUES_PER_CHUNK = 2**22
# Built on first use and kept outside the estimator, which so stays plain data.
_trained_networks: WeakKeyDictionary["ImageClassifier", Any] = WeakKeyDictionary()


def _default_image() -> RecurrencePlot:
    return RecurrencePlot(dimension=2, delay=1)


class ImageClassifier(ExplainingClassifier):
    """Turn each series into an image, and classify the images with a convolutional network.

    Parameters
    ----------
    image : transformer or None
        Any of tsclass's transformers; None is `RecurrencePlot(dimension=2, delay=1)`.
        `CompressedSeries` makes the network one-dimensional.
    network : "resnet", "fine-resnet", "resnet-20", "fcn", "cnn" or "row-cnn"
    epochs : int
    batch_size : int or "auto"
        "auto" is an eighth of the training set, kept between 16 and 64.
    learning_rate : float
        Adam's.
    schedule : "cosine" or "constant"
        Whether the learning rate decays to zero.
    warmup_steps : int or "auto"
        The learning rate first rises linearly over this many batches. "auto" is 200 for the FCN,
        in which Adam's first full steps switch off most feature maps for good, and otherwise 0.
    shuffle : bool
        Whether each epoch takes the cases in a new order.
    centering : "auto", "channel" or "pixel"
        Subtract each channel's mean grey level, or the mean training image; each channel is then
        divided by its spread. "auto" is "channel" for the ResNets and "pixel" for the others,
        whose dense layers can fail to learn from images that are nearly alike.
    levels : bool
        Also show the network each series' mean and standard deviation, which most images scale
        away. They are left out where they do not vary, as in z-normalised data.
    precision : "auto", "float32" or "bfloat16"
        The arithmetic of training; "auto" is bfloat16 on processors that have it. Weights and
        predictions are always float32.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    history_ : dict of arrays
        The mean training "loss" of each epoch. With `validation_data`, also "val_loss" and
        "val_accuracy", which are NaN for the epochs that `validation_freq` skips.
    """

    def __init__(
        self,
        image: SeriesTransformer | None = None,
        network: str = "resnet",
        *,
        epochs: int = fcn.EPOCHS,
        batch_size: int | str = "auto",
        learning_rate: float = fcn.LEARNING_RATE,
        schedule: str = "cosine",
        warmup_steps: int | str = "auto",
        shuffle: bool = True,
        centering: str = "auto",
        levels: bool = True,
        precision: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.image = image
        self.network = network
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.schedule = schedule
        self.warmup_steps = warmup_steps
        self.shuffle = shuffle
        self.centering = centering
        self.levels = levels
        self.precision = precision
        self.random_state = random_state

    def set_params(self, **params: Any) -> "ImageClassifier":
        """As in scikit-learn; `image__size` and the like also work on the default image."""
        if self.image is None and any(name.startswith("image__") for name in params):
            self.image = _default_image()
        return super().set_params(**params)

    def _check_settings(self) -> None:
        if not isinstance(self.image, SeriesTransformer | None):
            raise ValueError(f"image must be one of tsclass's transformers; got {self.image!r}.")
        check_choice("network", self.network, NETWORKS)
        check_count("epochs", self.epochs)
        check_count("batch_size", self.batch_size, also=("auto",))
        check_non_negative("learning_rate", self.learning_rate)
        check_choice("schedule", self.schedule, ("cosine", "constant"))
        check_count("warmup_steps", self.warmup_steps, 0, also=("auto",))
        check_choice("centering", self.centering, ("auto", "channel", "pixel"))
        check_choice("precision", self.precision, ("auto", "float32", "bfloat16"))

    def fit(self, X: Any, y: Any, *, validation_data: Any = None, validation_freq: int = 1) -> Self:
        """Train, and score `validation_data`, a pair (X, y), after every `validation_freq` epochs.

        The scores go to `history_` and nowhere else: watching changes no weight.
        """
        check_count("validation_freq", validation_freq)
        self._fit(*self._training_cases(X, y), validation_data, validation_freq)
        return self

    def _fit(
        self,
        series: SeriesList,
        codes: np.ndarray,
        validation: Any = None,
        validation_freq: int = 1,
    ) -> None:
        self._check_settings()
        rng = make_rng(self.random_state)
        self.image_ = clone(_default_image() if self.image is None else self.image).fit(series)
        self.level_scales_ = learn_level_scales(series) if self.levels else None
        self._learn_standardization(series)
        self.input_shape_ = list(self._inputs(series.part(0, 1)).shape[1:])

        from tsclass._keras import backend, training

        self.precision_ = self.precision
        if self.precision == "auto":
            is_faster = cpu_has_bfloat16() and backend.ONEDNN
            self.precision_ = "bfloat16" if is_faster else "float32"
        automatic = min(max(len(series) // 8, 16), 64)
        wanted = automatic if self.batch_size == "auto" else int(self.batch_size)
        self.batch_size_ = min(wanted, len(series))
        network = self._build(int(rng.integers(2**31)), self.precision_)
        order = training.batch_order(
            len(series), self.epochs, self.batch_size_, rng if self.shuffle else None
        )
        warmup = fcn.WARMUP_STEPS if self.network == "fcn" else 0
        validate = None if validation is None else self._validator(*validation)
        epochs = training.train(
            network,
            self._training_inputs(series),
            codes,
            order,
            batch_size=self.batch_size_,
            learning_rate=self.learning_rate,
            schedule=self.schedule,
            warmup_steps=warmup if self.warmup_steps == "auto" else int(self.warmup_steps),
        )
        names = ["loss", "val_loss", "val_accuracy"] if validate else ["loss"]
        history = np.full((len(names), self.epochs), np.nan)
        for epoch, losses in enumerate(epochs):
            history[0, epoch], self.final_loss_ = losses.mean(), float(losses[-1])
            if validate and (epoch + 1) % validation_freq == 0:
                history[1:, epoch] = validate(network.get_weights())
        self.history_ = dict(zip(names, history, strict=True))
        self.weights_ = network.get_weights()
        # Softmax ignores what all logits share. Without it, a map shows what sets a class apart.
        self.weights_[-2:] = [w - w.mean(axis=-1, keepdims=True) for w in self.weights_[-2:]]
        _trained_networks.pop(self, None)

    def _validator(self, X: Any, y: Any) -> Callable[[list[np.ndarray]], tuple[float, float]]:
        """From weights to the loss and accuracy that `predict` would have with them."""
        series, twin = self._new_series(X), self._build()
        is_true_class = self._label_matches(y, len(series))
        inputs = allocate((len(series), *self.input_shape_), np.float32, "Validation images")
        for rows, part in self._chunks(series, "images"):
            inputs[rows] = self._inputs(part)

        def validate(weights: list[np.ndarray]) -> tuple[float, float]:
            twin.set_weights(weights)
            logits = np.concatenate(list(_in_full_batches(twin, inputs)))[: len(inputs)]
            is_right = is_true_class[np.arange(len(logits)), logits.argmax(axis=1)]
            return -log_softmax(logits, axis=1)[is_true_class].mean(), is_right.mean()

        return validate

    def _training_inputs(self, series: SeriesList) -> np.ndarray:
        # float16 halves the memory, and is still finer than the paper's 8-bit grey scale.
        inputs = allocate((len(series), *self.input_shape_), np.float16, "Training images")
        for rows, part in self._chunks(series, "images"):
            inputs[rows] = self._inputs(part)
        return inputs

    def _learn_standardization(self, series: SeriesList) -> None:
        """From up to 1,024 evenly spaced cases, so that no float32 copy of all images is needed."""
        self.mean_image_ = self.image_.transform(series.part(0, 1))[0]
        n_cases = min(len(series), 1024, max(16, 8 * _VALUES_PER_CHUNK // self.mean_image_.size))
        cases = np.linspace(0, len(series) - 1, n_cases).astype(int)
        images = self.image_.transform(series.take(cases))
        all_but_channels = tuple(range(images.ndim - 1))
        automatic = "channel" if "resnet" in self.network else "pixel"
        centering = automatic if self.centering == "auto" else self.centering
        averaged = 0 if centering == "pixel" else all_but_channels
        self.mean_image_[:] = images.mean(axis=averaged, dtype=np.float64)
        images -= self.mean_image_
        spread = np.sqrt(np.square(images).mean(axis=all_but_channels, dtype=np.float64))
        # Below this, the images differ by rounding error alone.
        self.spread_ = np.where(spread > 1e-6, spread, 1).astype(np.float32)

    def _chunks(self, series: SeriesList, what: str) -> Iterator[tuple[slice, SeriesList]]:
        batches = max(1, _VALUES_PER_CHUNK // (self.mean_image_.size * _PREDICTION_BATCH))
        step = batches * _PREDICTION_BATCH
        with progress_bar(len(series), what) as bar:
            for start in range(0, len(series), step):
                part = series.part(start, start + step)
                yield slice(start, start + step), part
                bar.update(len(part))

    def _inputs(self, series: SeriesList) -> np.ndarray:
        images = self.image_.transform(series)
        images -= self.mean_image_
        images /= self.spread_
        np.clip(images, -1000, 1000, out=images)
        if self.level_scales_ is None:
            return images
        levels = level_features(series, self.level_scales_).astype(np.float32)
        planes = np.expand_dims(levels, tuple(range(1, images.ndim - 1)))
        planes = np.broadcast_to(planes, (*images.shape[:-1], levels.shape[1]))
        return np.concatenate([images, planes], axis=-1)

    def _build(self, seed: int = 0, precision: str = "float32") -> Any:
        from tsclass._keras.training import build_network

        module, function = NETWORKS[self.network]
        body = getattr(import_module(f"tsclass.{module}"), function)
        return build_network(body, tuple(self.input_shape_), len(self.classes_), seed, precision)

    def _trained_network(self) -> Any:
        """It returns the logits and the last feature map."""
        from tsclass._keras.backend import keras

        if self not in _trained_networks:
            network = self._build()
            network.set_weights(self.weights_)
            last_map = [layer for layer in network.layers if layer.output.ndim > 2][-1]
            _trained_networks[self] = keras.Model(network.input, [network.output, last_map.output])
        return _trained_networks[self]

    def _logits(self, series: SeriesList) -> np.ndarray:
        network = self._trained_network()
        logits = np.empty((len(series), len(self.classes_)))
        for rows, part in self._chunks(series, "predicting"):
            outputs = _in_full_batches(network, self._inputs(part))
            logits[rows] = np.concatenate([batch[0] for batch in outputs])[: len(part)]
        return logits

    def _image_and_heat(
        self, case: np.ndarray, code: int, score: float, relevance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The class activation map, resized to the image."""
        from tsclass._keras.backend import keras

        network, series = self._trained_network(), SeriesList.from_cases([case])
        dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
        features = next(_in_full_batches(network, self._inputs(series)))[1][0]
        coarse, bias = activation_map(features, self.weights_[-2 * len(dense) :], code)
        image = self.image_.transform(series)[0]
        heat = resize(coarse, image.shape[:-1])
        return image, heat + (coarse.mean() - heat.mean()), bias  # resizing moves the mean a little


def _in_full_batches(network: Any, inputs: np.ndarray) -> Iterator[list[np.ndarray]]:
    """One batch shape means one trace, and arithmetic that does not depend on the other cases."""
    n_batches = math.ceil(len(inputs) / _PREDICTION_BATCH)
    batches = np.resize(inputs, (n_batches, _PREDICTION_BATCH, *inputs.shape[1:]))
    return map(network.predict_on_batch, batches)
