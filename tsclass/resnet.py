"""The ResNet of Nakano and Chakraborty (section 3.3), in 2-D and 1-D.

The paper gives no layer sizes. This is a compact network in the plan of He et al. (2016);
docs/readings.md compares it with the alternative.
"""

from tsclass._keras.backend import keras
from tsclass._keras.layers import Tensor, max_pool, spatial_layer

_WIDTHS = (32, 64, 128)
# Keras's 0.99 suits runs of thousands of steps; a small set gives a few hundred.
_MOMENTUM = 0.9


def resnet(x: Tensor, *, pool_stem: bool = True) -> Tensor:
    """A strided stem with max pooling, three residual blocks and global average pooling."""
    x = _convolve(x, _WIDTHS[0], kernel=3, stride=2)
    x = keras.layers.ReLU()(_normalize(max_pool(x) if pool_stem else x))
    for width in _WIDTHS:
        x = _residual_block(x, width)
    return spatial_layer("GlobalAveragePooling", x)()(x)


def fine_resnet(x: Tensor) -> Tensor:
    """The same without the stem's pooling: twice the resolution, in two to four times as long."""
    return resnet(x, pool_stem=False)


def resnet_20(x: Tensor) -> Tensor:
    """He et al.'s 20-layer CIFAR network (their section 4.2), with projection shortcuts."""
    x = keras.layers.ReLU()(_normalize(_convolve(x, 16, kernel=3, stride=1)))
    for width in (16, 16, 16, 32, 32, 32, 64, 64, 64):
        x = _residual_block(x, width)
    return spatial_layer("GlobalAveragePooling", x)()(x)


def _residual_block(x: Tensor, width: int) -> Tensor:
    stride = 1 if x.shape[-1] == width else 2
    residual = keras.layers.ReLU()(_normalize(_convolve(x, width, kernel=3, stride=stride)))
    residual = _normalize(_convolve(residual, width, kernel=3, stride=1))
    shortcut = x if stride == 1 else _normalize(_convolve(x, width, kernel=1, stride=stride))
    return keras.layers.ReLU()(keras.layers.Add()([residual, shortcut]))


def _convolve(x: Tensor, width: int, kernel: int, stride: int) -> Tensor:
    # Along an axis of length one the outer taps see only padding, and oneDNN's bfloat16 gradient
    # for them is garbage.
    kernels, strides = ([1 if n == 1 else size for n in x.shape[1:-1]] for size in (kernel, stride))
    return spatial_layer("Conv", x)(width, kernels, strides, padding="same", use_bias=False)(x)


def _normalize(x: Tensor) -> Tensor:
    return keras.layers.BatchNormalization(momentum=_MOMENTUM)(x)
