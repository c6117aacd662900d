"""Many training steps in one call, so that a GPU does not wait for Python between them."""

import time
from typing import Any

import numpy as np

from tsclass._keras.backend import ON_GPU, keras
from tsclass._keras.layers import Tensor

# On a CPU, JAX's convolutions are several times slower inside a loop.
MOST_STEPS = 1 if keras.config.backend() == "jax" and not ON_GPU else 256
_PATIENCE = 0.25  # seconds of a call, during which Ctrl-C and the progress bar wait


class ManySteps(keras.Model):
    """Trains a network on case numbers. The inputs go to the device once.

    Every call has the same shapes, whatever its number of steps, so a fit compiles once.
    """

    def __init__(self, network: keras.Model, inputs: np.ndarray, codes: np.ndarray) -> None:
        super().__init__(name="many_steps", dtype="float32")
        self.network, self.codes, self.pace = network, codes.astype(np.int32), 1
        self.stored = keras.Variable(inputs, dtype=inputs.dtype.name, trainable=False)
        self.built = True

    def call(self, cases: Tensor, training: bool = False) -> Tensor:
        batch = keras.ops.cast(keras.ops.take(self.stored, cases, axis=0), "float32")
        return self.network(batch, training=training)

    def take_steps(self, batches: np.ndarray) -> np.ndarray:
        """Train on as many of the first `batches` as one call allows, and return their losses."""
        batches, started = batches[: self.pace], time.perf_counter()
        cases, labels = np.zeros((2, MOST_STEPS * batches.shape[1]), np.int32)
        cases[: batches.size], labels[: batches.size] = batches.flat, self.codes[batches].flat
        labels[batches.size :] = -1
        # Not `fit`: its tf.data pipeline can stall for up to a minute when it is torn down.
        losses = self.train_on_batch(cases, labels, return_dict=True)["losses"]
        losses = keras.ops.convert_to_numpy(losses)[: len(batches)]
        in_time = _PATIENCE * len(batches) / (time.perf_counter() - started)
        self.pace = int(np.clip(in_time, 1, MOST_STEPS))
        return losses

    def train_step(self, *arguments: Any) -> Any:
        """Keras's own step, in a loop. JAX passes the state first; other backends keep it."""
        ops, one_step = keras.ops, super().train_step
        *state, data = arguments
        cases, labels = (ops.reshape(numbers, (MOST_STEPS, -1)) for numbers in data[:2])

        def step(index: Any, carried: Any) -> Any:
            batch, (losses, *latest) = (cases[index], labels[index]), carried
            if state:  # its last part is the loss's running mean, which starts again
                logs, latest[0] = one_step((*latest[0][:-1], state[0][-1]), batch)
            else:
                self.reset_metrics()
                logs = one_step(batch)
            return [ops.where(ops.arange(MOST_STEPS) == index, logs["loss"], losses), *latest]

        count = ops.sum(ops.cast(labels[:, 0] >= 0, "int32"))
        first = [ops.zeros(MOST_STEPS), *state]
        losses, *last = ops.fori_loop(0, count, step, first) if MOST_STEPS > 1 else step(0, first)
        return ({"losses": losses}, *last) if state else {"losses": losses}
