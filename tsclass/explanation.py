"""What a classifier's `explain` returns, and the class activation map of a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Explanation:
    """Why one series got its label. Positive weights speak for the label, negative against.

    Attributes
    ----------
    label
        The predicted class.
    series : (channels, time) array
        The series, without padding and with its gaps filled.
    relevance : (time,) array
        The weight of each time step.
    image : array
        What the classifier saw, with the channels last.
    heat : array
        The weight of each pixel of `image`, without the channel axis.
    score, bias : float
        The class's score before the softmax, which is `heat.mean() + bias`.
    """

    label: Any
    series: np.ndarray
    relevance: np.ndarray
    image: np.ndarray
    heat: np.ndarray
    score: float
    bias: float


def activation_map(
    features: np.ndarray, dense_weights: list[np.ndarray], code: int
) -> tuple[np.ndarray, float]:
    """The class activation map (Zhou et al. 2016) over the last feature map, and its bias.

    `dense_weights` alternates the kernels and biases of the layers after `features`. For one
    input, hidden ReLU layers are a linear map, so the map is exact with them too: its mean plus
    the bias is the logit of class `code`.
    """
    kernels, biases = dense_weights[::2], dense_weights[1::2]
    positions = features[..., 0].size
    is_pooled = len(kernels[0]) != features.size
    x = features.reshape(positions, -1).mean(axis=0) if is_pooled else features.ravel()
    is_active = []
    for kernel, offset in zip(kernels[:-1], biases[:-1], strict=True):
        x = np.maximum(x @ kernel + offset, 0)
        is_active.append(x > 0)
    weights, bias = kernels[-1][:, code], float(biases[-1][code])
    for layer in reversed(range(len(is_active))):
        weights = weights * is_active[layer]
        weights, bias = kernels[layer] @ weights, bias + float(biases[layer] @ weights)
    if not is_pooled:
        weights = weights.reshape(features.shape) * positions
    return (features * weights).sum(axis=-1), bias
