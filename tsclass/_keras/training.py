"""The one fit loop that serves every network, written with Keras's own API for any backend."""

import math
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from tsclass._keras.backend import keras
from tsclass._keras.layers import Tensor
from tsclass._keras.optimizer import Adam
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
    """`body` followed by one logit per class."""
    with _private_keras_state(seed, precision):
        inputs = keras.Input(shape)
        return keras.Model(inputs, keras.layers.Dense(n_classes, dtype="float32")(body(inputs)))


class _OnStoredInputs(keras.Model):
    """Takes case numbers, so that the inputs go to the device once and not at every step."""

    def __init__(self, network: keras.Model, inputs: np.ndarray) -> None:
        super().__init__(name="on_stored_inputs", dtype="float32")
        self.network = network
        self.stored = keras.Variable(inputs, dtype=inputs.dtype.name, trainable=False)
        self.built = True

    def call(self, cases: Tensor, training: bool = False) -> Tensor:
        batch = keras.ops.cast(keras.ops.take(self.stored, cases, axis=0), "float32")
        return self.network(batch, training=training)


def batch_order(
    n_cases: int, epochs: int, batch_size: int, rng: np.random.Generator | None
) -> np.ndarray:
    """Case numbers for all epochs, end to end and topped up to a whole number of batches.

    Batches run on across epochs, so all have one shape and none is too small to normalise.
    """
    passes = np.tile(np.arange(n_cases, dtype=np.int32), (epochs + 1, 1))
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
) -> Iterator[np.ndarray]:
    """Minimise cross-entropy with Adam over the cases in `order`; yield each epoch's batch losses.

    The weights after the last step are kept: no held-out or test case picks an epoch.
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
    model = _OnStoredInputs(network, inputs)
    del inputs  # the model has its own copy
    model.compile(Adam(rate), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    labels, batches = codes.astype(np.int32), order.reshape(steps, batch_size)
    epoch_ends = -(-np.arange(len(codes), len(order) + 1, len(codes)) // batch_size)
    # Not `model.fit`: its tf.data pipeline can stall for up to a minute when it is torn down.
    with progress_bar(steps, "training", unit="steps") as bar:
        for epoch in np.split(batches, epoch_ends[:-1]):
            losses = np.array([model.train_on_batch(cases, labels[cases]) for cases in epoch])
            _require_finite([losses], learning_rate)
            bar.update(len(epoch))
            yield losses
    _require_finite(network.get_weights(), learning_rate)


def _require_finite(arrays: list[np.ndarray], learning_rate: float) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise FloatingPointError(
            f"Training diverged to a non-finite loss at learning_rate={learning_rate}; lower it."
        )
