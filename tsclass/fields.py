"""Gramian angular and Markov transition fields (Wang and Oates 2015).

Nakano and Chakraborty name them in section 2.3, and do not test them. They equal pyts's images.
"""

import numpy as np

from tsclass._core.checks import LARGEST_IMAGE, check_choice, check_count
from tsclass._core.estimator import SeriesTransformer
from tsclass._core.hardware import allocate
from tsclass._core.series_list import SeriesList


def gramian_angular_field(series: np.ndarray, size: int, method: str = "summation") -> np.ndarray:
    """cos(φ_i + φ_j), or sin(φ_i - φ_j), where cos φ is the series scaled from -1 to 1.

    The series is first averaged over `size` segments.

    >>> gramian_angular_field(np.array([0, 1, 2]), size=3) + 0
    array([[ 1.,  0., -1.],
           [ 0., -1.,  0.],
           [-1.,  0.,  1.]])
    """
    means = _segment_means(series - series[0], size)
    cos = 2 * (means - means.min()) / (np.ptp(means) or 1) - 1
    sin = np.sqrt(1 - cos**2)
    if method == "summation":
        return np.outer(cos, cos) - np.outer(sin, sin)
    return np.outer(sin, cos) - np.outer(cos, sin)


def markov_transition_field(series: np.ndarray, size: int, n_bins: int = 8) -> np.ndarray:
    """M[i, j] = P(one step leads from the quantile of s[i] to that of s[j]), averaged in blocks.

    >>> markov_transition_field(np.array([0, 0, 1, 1]), size=2, n_bins=2)
    array([[0.5, 0.5],
           [0. , 1. ]])
    """
    edges = np.percentile(series, np.linspace(0, 100, n_bins + 1)[1:-1])
    is_distinct = np.diff(edges, append=np.inf) > 1e-8 * min(1, np.ptp(series))
    bins = np.eye(n_bins)[np.searchsorted(edges[is_distinct], series)]
    steps = bins[:-1].T @ bins[1:]
    shares = _segment_means(bins, size)
    return shares @ (steps / np.maximum(steps.sum(axis=1, keepdims=True), 1)) @ shares.T


def _segment_means(values: np.ndarray, count: int) -> np.ndarray:
    """Over the first axis. With fewer points than segments, points repeat."""
    bounds = np.linspace(0, len(values), count + 1).astype(int)
    return (np.add.reduceat(values, bounds[:-1]).T / np.maximum(np.diff(bounds), 1)).T


class _Field(SeriesTransformer):
    size: int

    def _check_settings(self) -> None:
        check_count("size", self.size, most=LARGEST_IMAGE)

    def _transform(self, series: SeriesList) -> np.ndarray:
        shape = (len(series), self.size, self.size, series.n_channels)
        images = allocate(shape, np.float32, "Images")
        for case, channel in np.ndindex(len(series), series.n_channels):
            images[case, :, :, channel] = self._draw(series[case][channel])
        return images

    def _draw(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class GramianAngularField(_Field):
    """`gramian_angular_field` of each channel of each series, with values in [-1, 1].

    Parameters
    ----------
    size : int
        The image's width and height.
    method : "summation" or "difference"
    """

    def __init__(
        self, size: int = 50, method: str = "summation", *, channel_axis: int | None = None
    ) -> None:
        self.size = size
        self.method = method
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        super()._check_settings()
        check_choice("method", self.method, ("summation", "difference"))

    def _draw(self, values: np.ndarray) -> np.ndarray:
        return gramian_angular_field(values, self.size, self.method)


class MarkovTransitionField(_Field):
    """`markov_transition_field` of each channel of each series, with values in [0, 1].

    Parameters
    ----------
    size : int
        The image's width and height.
    n_bins : int
        The number of quantiles.
    """

    def __init__(self, size: int = 50, n_bins: int = 8, *, channel_axis: int | None = None) -> None:
        self.size = size
        self.n_bins = n_bins
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        super()._check_settings()
        check_count("n_bins", self.n_bins, 2, most=256)

    def _draw(self, values: np.ndarray) -> np.ndarray:
        return markov_transition_field(values, self.size, self.n_bins)
