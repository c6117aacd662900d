"""Series -> image -> network, as one scikit-learn estimator."""

import math
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.utils import check_array

from tsclass import fcn
from tsclass._core.checks import check_array_of, check_choice, check_count, check_non_negative
from tsclass._core.estimator import SeriesTransformer, make_rng
from tsclass._core.hardware import allocate, cpu_has_bfloat16
from tsclass._core.levels import learn_level_scales, level_features
from tsclass._core.own_images import draw_own_images, fit_own_image
from tsclass._core.series_list import SeriesList
from tsclass._core.weights import weigh
from tsclass._kernels.resampling import resample, resize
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
# A few repeats do a network no harm, and the archive has some.
_SPARED_REPEATS = 0.25
_PREDICTION_BATCH = 32
_VALUES_PER_CHUNK = 2**22
# Built on first use and kept outside the estimator, which so stays plain data.
_trained_networks: WeakKeyDictionary[ImageClassifier, Any] = WeakKeyDictionary()


def _default_image() -> RecurrencePlot:
    return RecurrencePlot(dimension=2, delay=1)


class ImageClassifier(ExplainingClassifier):
    """Turn each series into an image, and classify the images with a convolutional network.

    Parameters
    ----------
    image : transformer, function, "passthrough" or None
        One of tsclass's transformers, any scikit-learn transformer, or a function from one
        series, or a batch, to its image. With "passthrough", or with four axes, `X` holds images.
        None is the RP1 of the tables. `CompressedSeries` makes the network one-dimensional.
    network : "resnet", "fine-resnet", "resnet-20", "fcn", "cnn", "row-cnn" or function
        A function maps the input tensor to features, on which the logits are then put.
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
    class_weight : "balanced", dict or None
        Like `sample_weight`, it sets how often an epoch takes each case.
    callbacks : list of Keras callbacks, or None
        They are not saved with the model.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    history_ : dict of arrays
        The mean training "loss" of each epoch. With `validation_data`, also "val_loss" and
        "val_accuracy", which are NaN for the epochs that `validation_freq` skips.
    """

    def __init__(
        self,
        image: Any = None,
        network: str | Callable[[Any], Any] = "resnet",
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
        class_weight: Any = None,
        callbacks: Any = None,
        random_state: Any = None,
        channel_axis: int | None = None,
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
        self.class_weight = class_weight
        self.callbacks = callbacks
        self.random_state = random_state
        self.channel_axis = channel_axis

    def set_params(self, **params: Any) -> ImageClassifier:
        """As in scikit-learn; `image__size` and the like also work on the default image."""
        if self.image is None and any(name.startswith("image__") for name in params):
            self.image = _default_image()
        return super().set_params(**params)

    def _check_settings(self) -> None:
        if not (
            hasattr(self.image, "transform")
            or callable(self.image)
            or self.image in (None, "passthrough")
        ) or isinstance(self.image, type):
            raise ValueError(
                f"image must be a transformer, a function or 'passthrough'; got {self.image!r}."
            )
        if not callable(self.network):
            check_choice("network", self.network, NETWORKS)
        check_count("epochs", self.epochs)
        check_count("batch_size", self.batch_size, also=("auto",))
        check_non_negative("learning_rate", self.learning_rate)
        check_choice("schedule", self.schedule, ("cosine", "constant"))
        check_count("warmup_steps", self.warmup_steps, 0, also=("auto",))
        check_choice("centering", self.centering, ("auto", "channel", "pixel"))
        check_choice("precision", self.precision, ("auto", "float32", "bfloat16"))

    def _check_state(self) -> None:
        super()._check_state()
        if isinstance(self.image_, SeriesTransformer):
            check_choice("image_'s channels", self.image_.n_channels_, [self.n_channels_])
            flat = np.zeros((1, self.n_channels_, min(self.shortest_, 8)))
            check_array_of(
                "mean_image_",
                self.mean_image_,
                np.float32,
                self._images(SeriesList.from_array(flat)).shape[1:],
            )
        *extent, n_planes = self.mean_image_.shape
        check_array_of("spread_", self.spread_, np.float32, (n_planes,), 1e-7)
        if (scales := self.level_scales_) is not None:
            check_array_of(
                "level_scales_", np.nan_to_num(scales, nan=np.nan), float, (2, 2 * self.n_channels_)
            )
            n_planes += np.isfinite(scales[1]).sum()
        check_choice("input_shape_", self.input_shape_, [[*extent, n_planes]])
        for weights in self.weights_:
            check_array_of("weights_", weights, weights.dtype, weights.shape)
        check_array_of("weights_", self.weights_[-1], np.float32, self.classes_.shape)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        validation_data: Any = None,
        validation_freq: int = 1,
    ) -> Self:
        """Train, and score `validation_data`, a pair (X, y), after every `validation_freq` epochs.

        The scores go to `history_` and the callbacks: watching changes no weight.
        """
        check_count("validation_freq", validation_freq)
        is_ready = self.image == "passthrough" or getattr(X, "ndim", 0) == 4
        is_ready &= not isinstance(self.image, SeriesTransformer)
        self.ready_shape_ = list(np.shape(X)[1:]) if is_ready else None
        series, codes = self._training_cases(X, y)
        cases, weights = weigh(self, series, codes, sample_weight, _SPARED_REPEATS)
        if cases is not None:
            series, codes = series.take(cases), codes[cases]
        self._fit(series, codes, weights, validation_data, validation_freq)
        return self

    def _as_series(self, X: Any, n_channels: int | None = None) -> SeriesList:
        if not (shape := getattr(self, "ready_shape_", None)) or isinstance(X, SeriesList):
            return super()._as_series(X, n_channels)
        images = check_array(X, allow_nd=True)
        if list(images.shape[1:]) != shape:
            raise ValueError(f"X has images of shape {images.shape[1:]}, not {tuple(shape)}.")
        return SeriesList.from_array(images.reshape(len(images), 1, -1))

    def _block(self, series: SeriesList) -> np.ndarray:
        """What a user's own image is made from."""
        block = resample(series, self.n_features_in_)
        return block.reshape(-1, *self.ready_shape_) if self.ready_shape_ else block

    def _images(self, series: SeriesList) -> np.ndarray:
        if isinstance(self.image_, SeriesTransformer):
            return self.image_.transform(series)
        return draw_own_images(self.image_, self.image_takes_, self._block(series))

    def _fit(
        self,
        series: SeriesList,
        codes: np.ndarray,
        weights: Any = None,
        validation: Any = None,
        validation_freq: int = 1,
    ) -> None:
        rng, is_ready = make_rng(self.random_state), bool(self.ready_shape_)
        image = _default_image() if self.image is None and not is_ready else self.image
        if isinstance(image, SeriesTransformer):
            self.image_ = clone(image).fit(series)
        else:
            image = None if image == "passthrough" else image
            self.image_, self.image_takes_ = fit_own_image(
                image, self._block(series), codes, is_ready
            )
        self.level_scales_ = learn_level_scales(series) if self.levels and not is_ready else None
        self._learn_standardization(series)
        self.input_shape_ = list(self._inputs(series.part(0, 1)).shape[1:])

        from tsclass._keras import backend, training

        self.precision_ = self.precision
        if self.precision == "auto":
            is_faster = cpu_has_bfloat16() and backend.ONEDNN and not callable(self.network)
            self.precision_ = "bfloat16" if is_faster else "float32"
        automatic = min(max(len(series) // 8, 16), 64)
        wanted = automatic if self.batch_size == "auto" else int(self.batch_size)
        self.batch_size_ = min(wanted, len(series))
        network = self._build(int(rng.integers(2**31)), self.precision_)
        order = training.batch_order(
            len(series), self.epochs, self.batch_size_, rng if self.shuffle else None, weights
        )
        warmup = fcn.WARMUP_STEPS if self.network == "fcn" else 0
        validate = None if validation is None else self._validator(*validation)
        history, self.final_loss_ = training.train(
            network,
            self._training_inputs(series),
            codes,
            order,
            batch_size=self.batch_size_,
            learning_rate=self.learning_rate,
            schedule=self.schedule,
            warmup_steps=warmup if self.warmup_steps == "auto" else int(self.warmup_steps),
            callbacks=list(self.callbacks or ()),
            validate=validate,
            validation_freq=validation_freq,
        )
        names = ["loss", "val_loss", "val_accuracy"] if validate else ["loss"]
        self.history_ = {n: np.array([row.get(n, np.nan) for row in history]) for n in names}
        self.weights_ = network.get_weights()
        # Softmax ignores what all logits share. Without it, a map shows what sets a class apart.
        self.weights_[-2:] = [w - w.mean(axis=-1, keepdims=True) for w in self.weights_[-2:]]
        _trained_networks.pop(self, None)

    def _validator(self, X: Any, y: Any) -> Callable[[list[np.ndarray]], dict[str, float]]:
        """From weights to the loss and accuracy that `predict` would have with them."""
        series, twin = self._new_series(X), self._build()
        is_true_class = self._label_matches(y, len(series))
        inputs = allocate((len(series), *self.input_shape_), np.float32, "Validation images")
        for rows, part in self._chunks(series, "images"):
            inputs[rows] = self._inputs(part)

        def validate(weights: list[np.ndarray]) -> dict[str, float]:
            twin.set_weights(weights)
            logits = np.concatenate(list(_in_full_batches(twin, inputs)))[: len(inputs)]
            is_right = is_true_class[np.arange(len(logits)), logits.argmax(axis=1)]
            loss = -log_softmax(logits, axis=1)[is_true_class].mean()
            return {"val_loss": float(loss), "val_accuracy": float(is_right.mean())}

        return validate

    def _training_inputs(self, series: SeriesList) -> np.ndarray:
        # float16 halves the memory, and is still finer than the paper's 8-bit grey scale.
        inputs = allocate((len(series), *self.input_shape_), np.float16, "Training images")
        for rows, part in self._chunks(series, "images"):
            inputs[rows] = self._inputs(part)
        return inputs

    def _learn_standardization(self, series: SeriesList) -> None:
        """From up to 1,024 evenly spaced cases, so that no float32 copy of all images is needed."""
        self.mean_image_ = self._images(series.part(0, 1))[0]
        n_cases = min(len(series), 1024, max(16, 8 * _VALUES_PER_CHUNK // self.mean_image_.size))
        cases = np.linspace(0, len(series) - 1, n_cases).astype(int)
        images = self._images(series.take(cases))
        all_but_channels = tuple(range(images.ndim - 1))
        automatic = "pixel" if self.network in ("fcn", "cnn", "row-cnn") else "channel"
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
        images = self._images(series)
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

        body: Any = self.network
        if not callable(body):
            module, function = NETWORKS[body]
            body = getattr(import_module(f"tsclass.{module}"), function)
        return build_network(body, tuple(self.input_shape_), len(self.classes_), seed, precision)

    def _trained_network(self) -> Any:
        """It returns the logits and the last feature map."""
        from tsclass._keras.backend import keras, refuse_fork

        refuse_fork()
        if self not in _trained_networks:
            network = self._build()
            network.set_weights(self.weights_)
            outputs = [network.output, network.output]
            if not callable(self.network):
                outputs[1] = [layer for layer in network.layers if layer.output.ndim > 2][-1].output
            _trained_networks[self] = keras.Model(network.input, outputs)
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
        image = self._images(series)[0]
        if callable(self.network):  # its last layers are unknown, so it has no such map
            return image, np.zeros(image.shape[:-1]), score
        dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
        features = next(_in_full_batches(network, self._inputs(series)))[1][0]
        coarse, bias = activation_map(features, self.weights_[-2 * len(dense) :], code)
        heat = resize(coarse, image.shape[:-1])
        return image, heat + (coarse.mean() - heat.mean()), bias  # resizing moves the mean a little


def _in_full_batches(network: Any, inputs: np.ndarray) -> Iterator[list[np.ndarray]]:
    """One batch shape means one trace, and arithmetic that does not depend on the other cases."""
    n_batches = math.ceil(len(inputs) / _PREDICTION_BATCH)
    batches = np.resize(inputs, (n_batches, _PREDICTION_BATCH, *inputs.shape[1:]))
    return map(network.predict_on_batch, batches)
