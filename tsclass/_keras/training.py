"""The one fit loop that serves every network, written with Keras's own API for any backend."""

import math
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from tsclass._keras.backend import keras, refuse_fork
from tsclass._keras.layers import Tensor, spatial_layer
from tsclass._keras.optimizer import Adam
from tsclass._keras.steps import ManySteps
from tsclass.progress import progress_bar

_building = threading.Lock()


@contextmanager
def _private_keras_state(seed: int, precision: str) -> Iterator[None]:
    """Keras seeds new layers from `random`, and types them by a global policy. Restore both."""
    with _building:
        state, policy = random.getstate(), keras.config.dtype_policy()
        random.seed(seed)
        keras.config.set_dtype_policy("mixed_bfloat16" if precision == "bfloat16" else "float32")
        try:
            yield
        finally:
            keras.config.set_dtype_policy(policy)
            random.setstate(state)


def build_network(
    body: Callable[[Tensor], Tensor],
    shape: tuple[int, ...],
    n_classes: int,
    seed: int = 0,
    precision: str = "float32",
) -> keras.Model:
    """`body` followed by one logit per class. A feature map is averaged first."""
    refuse_fork()
    with _private_keras_state(seed, precision):
        inputs = keras.Input(shape)
        # Layers draw their seeds in the order of creation, and recorded runs depend on it.
        logits = keras.layers.Dense(n_classes, dtype="float32")
        features = body(inputs)
        if not isinstance(features, keras.KerasTensor):
            raise ValueError(
                f"network must map the input tensor to a tensor; it gave {features!r}."
            )
        if features.ndim > 2:
            features = spatial_layer("GlobalAveragePooling", features)()(features)
        return keras.Model(inputs, logits(features))


def batch_order(
    n_cases: int, epochs: int, batch_size: int, rng: np.random.Generator | None, weights: Any = None
) -> np.ndarray:
    """Case numbers for all epochs, end to end and topped up to a whole number of batches.

    Batches run on across epochs, so all have one shape and none is too small to normalise.
    With `weights`, whose mean is 1, each epoch takes a case about that many times.
    """
    passes = np.tile(np.arange(n_cases, dtype=np.int32), (epochs + 1, 1))
    if weights is not None:
        offsets = np.arange(epochs + 1)[:, None] * (5**0.5 - 1) / 2 % 1  # spread evenly over time
        passes = np.searchsorted(weights.cumsum()[:-1], passes + offsets, "right").astype(np.int32)
    if rng is not None:
        passes = rng.permuted(passes, axis=1)
    return passes.ravel()[: math.ceil(n_cases * epochs / batch_size) * batch_size]


def train(
    network: keras.Model,
    inputs: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    *,
    batch_size: int,
    learning_rate: float,
    schedule: str,
    warmup_steps: int,
    callbacks: Any,
    validate: Callable[[list[np.ndarray]], dict[str, float]] | None,
    validation_freq: int,
) -> tuple[list[dict[str, float]], float]:
    """Minimise cross-entropy with Adam over the cases in `order`.

    Returns each epoch's mean loss with any scores of `validate`, and the last batch's loss. The
    last weights are kept: unless a caller's callback does so, no held-out case picks an epoch.
    """
    steps = len(order) // batch_size
    peak = float(learning_rate)
    rate = keras.optimizers.schedules.CosineDecay(
        peak / max(warmup_steps, 1),
        max(steps - warmup_steps, 1),
        alpha=0.0 if schedule == "cosine" else 1.0,
        warmup_target=peak if warmup_steps else None,
        warmup_steps=warmup_steps,
    )
    if schedule == "constant" and not warmup_steps:
        rate = peak  # which a callback can then change
    model = ManySteps(network, inputs, codes)
    del inputs  # the model has its own copy
    model.compile(Adam(rate), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.optimizer.build(model.trainable_variables)
    batches, losses, done = order.reshape(steps, batch_size), np.empty(steps), 0
    epoch_ends = -(-np.arange(len(codes), len(order) + 1, len(codes)) // batch_size)
    network.optimizer, network.stop_training, history = model.optimizer, False, []
    hooks = keras.callbacks.CallbackList(
        callbacks, model=network, epochs=len(epoch_ends), steps=int(epoch_ends[0]), verbose=0
    )
    hooks.on_train_begin()
    with progress_bar(steps, "training", unit="steps") as bar:
        for epoch, (start, stop) in enumerate(pairwise([0, *epoch_ends])):
            hooks.on_epoch_begin(epoch)
            # Steps run ahead of the epoch, as far as the next look at the weights.
            to_wait = -(epoch + 1) % validation_freq if validate else len(epoch_ends)
            limit = epoch_ends[min(epoch + to_wait, len(epoch_ends) - 1)]
            while done < stop:
                hooks.on_train_batch_begin(done - start)
                new = model.take_steps(batches[done : done + 1 if callbacks else limit])
                hooks.on_train_batch_end(done - start, {"loss": new[-1]})
                losses[done : done + len(new)], done = new, done + len(new)
                bar.update(len(new))
            _require_finite([losses[start:stop]], learning_rate)
            scores = validate(network.get_weights()) if validate and not to_wait else {}
            history.append({"loss": float(losses[start:stop].mean()), **scores})
            hooks.on_epoch_end(epoch, dict(history[-1]))
            if network.stop_training:
                break
    hooks.on_train_end(dict(history[-1]))
    _require_finite(network.get_weights(), learning_rate)
    return history, float(losses[done - 1])


def _require_finite(arrays: list[np.ndarray], learning_rate: float) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise FloatingPointError(
            f"Training diverged to a non-finite loss at learning_rate={learning_rate}; lower it."
        )
