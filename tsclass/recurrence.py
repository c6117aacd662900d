"""Recurrence images: RP, cross RP, RP1 and RP2 (Nakano and Chakraborty, sections 2.3, 3.1, 3.2)."""

from typing import Any

import numba
import numpy as np

from tsclass.base import (
    LARGEST_IMAGE,
    SeriesTransformer,
    check_choice,
    check_count,
    check_non_negative,
)
from tsclass.embedding import delay_vectors, estimate_delay, estimate_dimension, span
from tsclass.hardware import allocate
from tsclass.parallel import for_chunks
from tsclass.resampling import resample, resampling_taps
from tsclass.series import Series, as_series

LONGEST_PLOTTED = 8192
_WARPINGS = ("neighbors", "accumulated", "vectors")
_ROWS_FOR_ESTIMATES = 32

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class RecurrencePlot(SeriesTransformer):
    """Turn each channel of each series into a recurrence image with values in [0, 1].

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
        this. Resizing then gives the share of such cells. None keeps the grey scale.
    max_length : int or "auto"
        Series are resampled to the longest training length or to this, whichever is less, before
        they are embedded (section 4). "auto" is four times `size`.
    raw_layout : "shifted" or "columns"
        RP1's matrix B: each row is the one above shifted by tau, or all rows are equal.
    warping : "neighbors", "accumulated" or "vectors"
        RP2's cell: the distance plus the least of three neighbouring distances, as Algorithm 1 is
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
    ) -> None:
        self.variant = variant
        self.size = size
        self.dimension = dimension
        self.delay = delay
        self.threshold = threshold
        self.max_length = max_length
        self.raw_layout = raw_layout
        self.warping = warping

    def _fit(self, series: Series) -> None:
        check_choice("variant", self.variant, ("rp", "rp1", "rp2"))
        check_choice("raw_layout", self.raw_layout, ("shifted", "columns"))
        check_choice("warping", self.warping, _WARPINGS)
        check_count("size", self.size, most=LARGEST_IMAGE)
        check_count("dimension", self.dimension, also=("auto",))
        check_count("delay", self.delay, also=("auto",))
        check_count("max_length", self.max_length, most=LONGEST_PLOTTED, also=("auto",))
        if self.threshold is not None:
            check_non_negative("threshold", self.threshold)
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

    def _embedding(self, series: Series) -> tuple[int, int]:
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

    def _transform(self, series: Series) -> np.ndarray:
        shape = (len(series), self.size, self.size, series.n_channels)
        images = allocate(shape, np.float32, "Images")
        warping = _WARPINGS.index(self.warping) if self.variant == "rp2" else -1
        shift = self.delay_ * (self.raw_layout == "shifted") if self.variant == "rp1" else -1
        threshold = -1.0 if self.threshold is None else float(self.threshold)

        def draw(start: int, stop: int) -> None:
            block = resample(series.part(start, stop), self.length_).copy()
            _draw(
                block, self.dimension_, self.delay_, warping, threshold, shift, images[start:stop]
            )

        chunk = max(1, 2**22 // (self.length_**2 * series.n_channels))
        for_chunks(draw, len(series), min(chunk, 256), "images")
        return images


def cross_recurrence_plot(
    first: Any, second: Any, *, dimension: int = 1, delay: int = 1, threshold: float | None = None
) -> np.ndarray:
    """Equation 2: a row for each delay vector of `first`, a column for each of `second`.

    Cells are distances, or with a `threshold`, 1 where the distance is at most that. The matrix is
    neither scaled nor resized, so each series may have at most 8,192 points.
    """
    check_count("dimension", dimension)
    check_count("delay", delay)
    pair = as_series([first, second])
    if pair.n_channels != 1 or pair.lengths.max() > LONGEST_PLOTTED:
        raise ValueError(
            f"A cross recurrence plot takes two series of one channel and at most "
            f"{LONGEST_PLOTTED} points; got shapes {pair[0].shape} and {pair[1].shape}."
        )
    matrix = np.empty([len(delay_vectors(case[0], dimension, delay)) for case in pair])
    _distances(pair[0][0], pair[1][0], dimension, delay, matrix)
    if threshold is None:
        return matrix
    check_non_negative("threshold", threshold)
    return (matrix <= threshold).astype(float)


@_kernel
def _distances(a: np.ndarray, b: np.ndarray, dimension: int, delay: int, out: np.ndarray) -> None:
    for i in range(out.shape[0]):
        row = out[i]
        row[:] = 0
        for k in range(dimension):
            value, others = a[i + k * delay], b[k * delay :]
            for j in range(len(row)):
                row[j] += (value - others[j]) * (value - others[j])
        for j in range(len(row)):
            row[j] = np.sqrt(row[j])


@_kernel
def recurrence_diagonal(
    s: np.ndarray, lag: int, dimension: int, delay: int, out: np.ndarray
) -> None:
    """Cells (t, t + lag) of the distance matrix, in time and memory linear in their number."""
    out[:] = 0
    for k in range(dimension):
        here, later = s[k * delay :], s[k * delay + lag :]
        for t in range(len(out)):
            out[t] += (later[t] - here[t]) * (later[t] - here[t])
    for t in range(len(out)):
        out[t] = np.sqrt(out[t])


@_kernel
def _add_least_neighbor(matrix: np.ndarray, accumulate: bool) -> None:
    """Algorithm 1 in place. Going backwards, a cell's neighbours are still plain distances."""
    n = len(matrix)
    for row_step in range(n):
        i = row_step if accumulate else n - 1 - row_step
        for column_step in range(n):
            j = column_step if accumulate else n - 1 - column_step
            if i > 0 and j > 0:
                matrix[i, j] += min(matrix[i - 1, j], matrix[i, j - 1], matrix[i - 1, j - 1])
            elif i > 0 or j > 0:
                matrix[i, j] += matrix[max(i - 1, 0), max(j - 1, 0)]


@_kernel
def _warped_distances(s: np.ndarray, dimension: int, delay: int, out: np.ndarray) -> None:
    costs = np.empty((dimension, dimension), np.float32)
    for i in range(len(out)):
        for j in range(i + 1):
            for p in range(dimension):
                for q in range(dimension):
                    costs[p, q] = abs(s[i + p * delay] - s[j + q * delay])
            _add_least_neighbor(costs, True)
            out[i, j] = out[j, i] = costs[-1, -1]


@_kernel
def _to_pixels(cells: np.ndarray, threshold: np.float32) -> None:
    if threshold >= 0:
        for k in range(len(cells)):
            cells[k] = cells[k] <= threshold
        return
    # Non-negative floats sort as their bits do, and LLVM vectorises the integer maximum.
    bits = cells.view(np.int32)
    top = np.int32(0)
    for k in range(len(bits)):
        top = max(top, bits[k])
    if top > 0:
        factor = np.float32(1) / np.int32(top).view(np.float32)
        for k in range(len(cells)):
            cells[k] *= factor


@_kernel
def _fill_upper_triangle(matrix: np.ndarray, s: np.ndarray, shift: int) -> None:
    """RP1's matrix B: B[i, j] = s[(j + i * shift) mod n], with s scaled to [0, 1]."""
    twice = np.empty(2 * len(s), np.float32)
    top = max(s.max(), np.float32(1e-30))
    for t in range(len(s)):
        twice[t] = twice[t + len(s)] = s[t] / top
    for i in range(len(matrix)):
        row, values = matrix[i, i + 1 :], twice[(i + 1 + i * shift) % len(s) :]
        for j in range(len(row)):
            row[j] = values[j]


@_kernel
def _resize_rows_transposed(
    matrix: np.ndarray, first: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    mixed = np.empty(matrix.shape[1], np.float32)
    for i in range(len(first)):
        mixed[:] = 0
        for k in range(weights.shape[1]):
            weight, row = np.float32(weights[i, k]), matrix[first[i] + k]
            for j in range(len(mixed)):
                mixed[j] += weight * row[j]
        for j in range(len(mixed)):
            out[j, i] = min(mixed[j], np.float32(1))


@_kernel
def _draw(
    block: np.ndarray,
    dimension: int,
    delay: int,
    warping: int,
    threshold: float,
    shift: int,
    images: np.ndarray,
) -> None:
    """Draw every channel of `block`. A negative `warping`, `threshold` or `shift` means none."""
    n, size = block.shape[2] - (dimension - 1) * delay, images.shape[1]
    first, weights = resampling_taps(n, size)
    s = np.empty(block.shape[2], np.float32)
    matrix, half = np.empty((n, n), np.float32), np.empty((n, size), np.float32)
    for case in range(block.shape[0]):
        for channel in range(block.shape[1]):
            values = block[case, channel]
            low = values.min()
            # Scaling by a power of two is exact, so a distance equal to the threshold stays equal.
            scale = 2.0 ** -np.ceil(np.log2(max(values.max() - low, 1e-300)))
            for t in range(len(s)):
                s[t] = (values[t] - low) * scale
            if warping == 2:
                _warped_distances(s, dimension, delay, matrix)
            else:
                _distances(s, s, dimension, delay, matrix)
                if warping >= 0:
                    _add_least_neighbor(matrix, warping == 1)
            limit = min(threshold * scale, 1e30) if threshold >= 0 else -1.0
            _to_pixels(matrix.reshape(-1), np.float32(limit))
            if shift >= 0:
                _fill_upper_triangle(matrix, s, shift)
            _resize_rows_transposed(matrix, first, weights, half)
            _resize_rows_transposed(half, first, weights, images[case, :, :, channel])
