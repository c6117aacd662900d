"""The few building blocks that the networks share. Each works in one or two dimensions."""

from tsclass._core.hardware import require_memory
from tsclass._keras.backend import keras

type Tensor = keras.KerasTensor
# The weight itself, its gradient, Adam's two moments, and the temporaries of an update.
_BYTES_PER_WEIGHT = 32


def spatial_layer(name: str, x: Tensor) -> type[keras.Layer]:
    """Keras's layer `name` in the dimensions of `x`: Conv1D for series, Conv2D for images."""
    return getattr(keras.layers, f"{name}{x.ndim - 2}D")


def max_pool(x: Tensor) -> Tensor:
    """Halve every axis that is longer than one."""
    return spatial_layer("MaxPooling", x)([min(2, extent) for extent in x.shape[1:-1]])(x)


def convolve_and_pool(x: Tensor, filters: int, kernel: int) -> Tensor:
    """An unpadded convolution, ReLU and 2 x 2 max pooling. The kernel shrinks to fit the input."""
    shape = [min(kernel, extent) for extent in x.shape[1:-1]]
    # ReLU and the maximum commute, and after pooling ReLU has a quarter of the work.
    return keras.layers.ReLU()(max_pool(spatial_layer("Conv", x)(filters, shape)(x)))


def dense_with_dropout(x: Tensor, units: int, rate: float) -> Tensor:
    n_weights = x.shape[-1] * units
    require_memory(n_weights * _BYTES_PER_WEIGHT, f"The {n_weights:,} weights of a dense layer")
    return keras.layers.Dropout(rate)(keras.layers.Dense(units, activation="relu")(x))
