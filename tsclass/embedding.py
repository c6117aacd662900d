"""Delay embedding and the choice of its parameters (Nakano and Chakraborty, section 3)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

MAX_DIMENSION = 5
# Kennel, Brown and Abarbanel's thresholds, and the share of false neighbours that counts as few.
_STRETCH_LIMIT, _SIZE_LIMIT, _FEW_FALSE = 15.0, 2.0, 0.05
_BINS = 16


def span(dimension: int, delay: int) -> int:
    """The number of points that one delay vector covers."""
    return (dimension - 1) * delay + 1


def delay_vectors(values: np.ndarray, dimension: int, delay: int) -> np.ndarray:
    """Equation 3: row t is (s[t], s[t + delay], ..., s[t + (dimension - 1) * delay]).

    >>> delay_vectors(np.arange(6), dimension=3, delay=2)
    array([[0, 2, 4],
           [1, 3, 5]])
    """
    needed = span(dimension, delay)
    if values.shape[-1] < needed:
        raise ValueError(
            f"dimension={dimension} with delay={delay} needs series of at least {needed} points; "
            f"got {values.shape[-1]}."
        )
    return sliding_window_view(values, needed, axis=-1)[..., ::delay]


def mutual_information(rows: np.ndarray, delay: int) -> float:
    """Average mutual information, in nats, of values `delay` apart in rows scaled to [0, 1]."""
    bins = np.minimum(rows * _BINS, _BINS - 1).astype(np.intp)
    pairs = bins[:, :-delay] * _BINS + bins[:, delay:]
    joint = np.bincount(pairs.ravel(), minlength=_BINS**2).reshape(_BINS, _BINS) / pairs.size
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    seen = joint > 0
    return float(np.sum(joint[seen] * np.log(joint[seen] / independent[seen])))


def estimate_delay(rows: np.ndarray, longest: int) -> int:
    """The first minimum of the mutual information, among delays up to `longest`."""
    delay = 1
    while delay < longest and mutual_information(rows, delay + 1) < mutual_information(rows, delay):
        delay += 1
    return delay


def false_neighbor_share(rows: np.ndarray, dimension: int, delay: int) -> float:
    """The share of nearest neighbours that part when one more coordinate is added."""
    false = []
    for row, vectors in zip(rows, delay_vectors(rows, dimension + 1, delay), strict=True):
        squared = cdist(vectors[:, :-1], vectors[:, :-1], "sqeuclidean")
        np.fill_diagonal(squared, np.inf)
        nearest = squared.argmin(axis=1)
        # The floor keeps rounding error between repeated points from looking like a stretch.
        distance = np.maximum(np.sqrt(squared.min(axis=1)), 1e-9)
        added = np.abs(vectors[:, -1] - vectors[nearest, -1])
        too_far = np.hypot(distance, added) > _SIZE_LIMIT * row.std() + 1e-8
        false.append((added > _STRETCH_LIMIT * distance) | too_far)
    return float(np.mean(false))


def estimate_dimension(rows: np.ndarray, delay: int, longest_span: int) -> int:
    """The least dimension with few false neighbours, or else the one with the fewest.

    Dimensions whose vectors would cover more than `longest_span` points are not tried.
    """
    shares = {}
    for dimension in range(1, MAX_DIMENSION + 1):
        if span(dimension, delay) > longest_span or span(dimension + 1, delay) >= rows.shape[1]:
            break
        shares[dimension] = false_neighbor_share(rows, dimension, delay)
        if shares[dimension] <= _FEW_FALSE:
            break
    return min(shares, key=shares.__getitem__, default=1)
