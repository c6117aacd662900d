"""The FCN of Nakano and Chakraborty (section 3.3 and Table 1), in 2-D and 1-D."""

from tsclass.backend import keras
from tsclass.layers import Tensor, convolve_and_pool, dense_with_dropout


def fcn(x: Tensor) -> Tensor:
    """Two stages of 64 and 32 feature maps, then 512 units with dropout 0.5.

    The paper's first fully connected layer, of "input image size x feature map size" neurons, is
    the flattened feature map. Epochs and learning rate are in `tsclass.methods`.
    """
    x = convolve_and_pool(x, filters=64, kernel=3)
    x = convolve_and_pool(x, filters=32, kernel=3)
    return dense_with_dropout(keras.layers.Flatten()(x), units=512, rate=0.5)
