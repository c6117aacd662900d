"""Recurrence images: RP, cross RP, RP1 and RP2 (Nakano and Chakraborty, sections 2.3, 3.1, 3.2)."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from tsclass._core.checks import (
    LARGEST_IMAGE,
    check_choice,
    check_count,
    check_non_negative,
)
from tsclass._core.estimator import SeriesTransformer
from tsclass._core.hardware import allocate
from tsclass._core.series_list import SeriesList, as_series_list
from tsclass._core.threads import for_chunks
from tsclass._kernels.recurrence_images import Style, draw
from tsclass._kernels.resampling import resample
from tsclass.embedding import delay_vectors, estimate_delay, estimate_dimension, span

LONGEST_PLOTTED = 8192
_ROWS_FOR_ESTIMATES = 32


def cross_recurrence_plot(
    first: Any, second: Any, *, dimension: int = 1, delay: int = 1, threshold: float | None = None
) -> np.ndarray:
    """Equation 2: CR[i, j] = Θ(ε - ‖x_i - y_j‖), for the delay vectors of two series.

    Of a series with itself, this is equation 1. Without a `threshold` ε, it gives the distances.
    The matrix is neither scaled nor resized, so each series may have at most 8,192 points.

    >>> cross_recurrence_plot([0, 3], [0, 1, 2], threshold=1)
    array([[1., 1., 0.],
           [0., 0., 1.]])
    """
    check_count("dimension", dimension)
    check_count("delay", delay)
    pair = as_series_list([first, second])
    if pair.n_channels != 1 or pair.lengths.max() > LONGEST_PLOTTED:
        raise ValueError(
            f"A cross recurrence plot takes two series of one channel and at most "
            f"{LONGEST_PLOTTED} points; got shapes {pair[0].shape} and {pair[1].shape}."
        )
    distances = cdist(*(delay_vectors(case[0], dimension, delay) for case in pair))
    if threshold is None:
        return distances
    check_non_negative("threshold", threshold)
    return (distances <= threshold).astype(float)


def rp(series: Any, dimension: int = 1, delay: int = 1) -> np.ndarray:
    """Section 3.1: D[i, j] = ‖v_i - v_j‖ between delay vectors, as grey levels from 0 to 1.

    >>> rp([0, 1, 4])
    array([[0.  , 0.25, 1.  ],
           [0.25, 0.  , 0.75],
           [1.  , 0.75, 0.  ]])
    """
    return _grey(cross_recurrence_plot(series, series, dimension=dimension, delay=delay))


def rp1(series: Any, dimension: int = 1, delay: int = 1) -> np.ndarray:
    """Section 3.2: the matrix B above the diagonal, and the recurrence plot A elsewhere.

    B holds the normalised series s, each row shifted by τ: B[i, j] = s[(j + iτ) mod n].

    >>> rp1([0, 1, 4])
    array([[0.  , 0.25, 1.  ],
           [0.25, 0.  , 0.  ],
           [1.  , 0.75, 0.  ]])
    """
    A, s = rp(series, dimension, delay), _grey(series - np.min(series))
    i, j = np.indices(A.shape)
    B = s[(j + i * delay) % len(s)]
    return np.where(j > i, B, A)


def rp2(series: Any, dimension: int = 1, delay: int = 1) -> np.ndarray:
    """Algorithm 1, as printed: DTW[i, j] = D[i, j] + min(D[i-1, j], D[i, j-1], D[i-1, j-1]).

    >>> rp2([0, 1, 4])
    array([[0. , 0.2, 1. ],
           [0.2, 0. , 0.6],
           [1. , 0.6, 0. ]])
    """
    D = rp(series, dimension, delay)
    padded = np.pad(D, (1, 0), constant_values=np.inf)
    padded[0, 0] = 0
    return _grey(D + np.minimum.reduce([padded[:-1, 1:], padded[1:, :-1], padded[:-1, :-1]]))


def _grey(values: np.ndarray) -> np.ndarray:
    return values / (values.max() or 1)


class RecurrencePlot(SeriesTransformer):
    """`rp`, `rp1` or `rp2` of each channel of each series, resized, with values in [0, 1].

    Parameters
    ----------
    variant : "rp", "rp1" or "rp2"
        "rp" is the matrix of distances between delay vectors, divided by its largest (section
        3.1). "rp1" puts the series' own values above the diagonal (section 3.2). "rp2" passes the
        distances through Algorithm 1. A flat series gives a black image.
    size : int
        The image's width and height.
    dimension, delay : int or "auto"
        m and tau of equation 3, with tau counted in points of the compressed series. "auto"
        estimates them on the training series, by false nearest neighbours and mutual information.
    threshold : float or None
        Epsilon of equation 1, in the series' units: a pixel is 1 where the distance is at most
        this. Resizing then gives the share of such pairs. None keeps the grey scale.
    max_length : int or "auto"
        Series are resampled to the longest training length or to this, whichever is less, before
        they are embedded (section 4). "auto" is four times `size`.
    raw_layout : "shifted" or "columns"
        RP1's matrix B: each row is the one above shifted by tau, or all rows are equal.
    warping : "neighbors", "accumulated" or "vectors"
        RP2's entry: the distance plus the least of three neighbouring distances, as Algorithm 1 is
        printed; the accumulated DTW cost; or DTW between the two delay vectors.
    """

    def __init__(
        self,
        variant: str = "rp1",
        size: int = 50,
        *,
        dimension: int | str = "auto",
        delay: int | str = "auto",
        threshold: float | None = None,
        max_length: int | str = "auto",
        raw_layout: str = "shifted",
        warping: str = "neighbors",
        channel_axis: int | None = None,
    ) -> None:
        self.variant = variant
        self.size = size
        self.dimension = dimension
        self.delay = delay
        self.threshold = threshold
        self.max_length = max_length
        self.raw_layout = raw_layout
        self.warping = warping
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_choice("variant", self.variant, ("rp", "rp1", "rp2"))
        check_choice("raw_layout", self.raw_layout, ("shifted", "columns"))
        check_choice("warping", self.warping, ("neighbors", "accumulated", "vectors"))
        check_count("size", self.size, most=LARGEST_IMAGE)
        check_count("dimension", self.dimension, also=("auto",))
        check_count("delay", self.delay, also=("auto",))
        check_count("max_length", self.max_length, most=LONGEST_PLOTTED, also=("auto",))
        if self.threshold is not None:
            check_non_negative("threshold", self.threshold)

    def _check_state(self) -> None:
        super()._check_state()
        check_count("length_", self.length_, most=min(self.n_features_in_, LONGEST_PLOTTED))
        check_count("delay_", self.delay_, most=2**31)
        check_count("dimension_", self.dimension_, most=1 + (self.length_ - 1) // self.delay_)

    def _fit(self, series: SeriesList) -> None:
        limit = 4 * self.size if self.max_length == "auto" else int(self.max_length)
        self.length_ = min(self.n_features_in_, limit)
        self.dimension_, self.delay_ = self._embedding(series)
        needed = span(self.dimension_, self.delay_)
        if needed > self.length_:
            cause = "max_length compresses them to" if limit < self.n_features_in_ else "they have"
            raise ValueError(
                f"dimension={self.dimension_} with delay={self.delay_} needs series of at least "
                f"{needed} points; {cause} {self.length_} (n_features={self.n_features_in_})."
            )

    def _embedding(self, series: SeriesList) -> tuple[int, int]:
        if "auto" not in (self.dimension, self.delay):
            return int(self.dimension), int(self.delay)
        n_cases = min(len(series), max(1, _ROWS_FOR_ESTIMATES // series.n_channels))
        sample = series.take(np.linspace(0, len(series) - 1, n_cases).astype(int))
        rows = resample(sample, self.length_).reshape(-1, self.length_)
        rows = rows - rows.min(axis=1, keepdims=True)
        rows /= np.maximum(rows.max(axis=1, keepdims=True), np.finfo(float).tiny)
        # A vector that covers much of the series would leave little of it to plot.
        longest_span = max(1, self.length_ // 4)
        if self.delay == "auto":
            steps = 2 if self.dimension == "auto" else max(1, int(self.dimension) - 1)
            delay = estimate_delay(rows, (longest_span - 1) // steps)
        else:
            delay = int(self.delay)
        if self.dimension == "auto":
            return estimate_dimension(rows, delay, longest_span), delay
        return int(self.dimension), delay

    def _transform(self, series: SeriesList) -> np.ndarray:
        shape = (len(series), self.size, self.size, series.n_channels)
        images = allocate(shape, np.float32, "Images")
        warping = self.warping if self.variant == "rp2" else None
        style = Style(
            self.dimension_,
            self.delay_,
            warps_vectors=warping == "vectors",
            adds_neighbor=warping in ("neighbors", "accumulated"),
            accumulates=warping == "accumulated",
            is_binary=self.threshold is not None,
            threshold=float(self.threshold or 0),
            shows_values=self.variant == "rp1",
            shift=self.delay_ if self.raw_layout == "shifted" else 0,
        )

        def work(start: int, stop: int) -> None:
            block = resample(series.part(start, stop), self.length_)
            draw(block.copy(), style, images[start:stop])

        chunk = max(1, 2**22 // (self.length_**2 * series.n_channels))
        for_chunks(work, len(series), min(chunk, 256), "images")
        return images
