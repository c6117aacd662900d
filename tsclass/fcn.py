"""The FCN of Nakano and Chakraborty (section 3.3 and Table 1), in 2-D and 1-D."""

from typing import Any

# Table 1. The activation is ReLU, the stride 1 and the pooling 2 x 2.
EPOCHS = 200
DROPOUT = 0.5
LEARNING_RATE = 0.002
KERNEL = 3
FEATURE_MAPS = (64, 32)

# Ours, not the paper's: Adam's first steps at the full rate switch off most feature maps for good.
WARMUP_STEPS = 200


def fcn(x: Any) -> Any:
    """Two stages of convolution and pooling, then 512 units.

    The paper's first fully connected layer, of "input image size x feature map size" neurons, is
    the flattened feature map.
    """
    from tsclass._keras.layers import convolve_and_pool, dense_with_dropout, keras

    for filters in FEATURE_MAPS:
        x = convolve_and_pool(x, filters, KERNEL)
    return dense_with_dropout(keras.layers.Flatten()(x), units=512, rate=DROPOUT)
