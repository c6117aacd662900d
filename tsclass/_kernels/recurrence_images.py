"""Recurrence images in float32, as `tsclass.recurrence` defines them, and resized."""

from typing import NamedTuple

import numpy as np

from tsclass._kernels.compiling import kernel
from tsclass._kernels.resampling import resampling_taps


class Style(NamedTuple):
    """Which image to draw. `threshold` counts only if `is_binary`, `shift` if `shows_values`."""

    dimension: int
    delay: int
    warps_vectors: bool
    adds_neighbor: bool
    accumulates: bool
    is_binary: bool
    threshold: float
    shows_values: bool
    shift: int


@kernel(fastmath=True)
def draw(block: np.ndarray, style: Style, images: np.ndarray) -> None:
    """Draw every channel of every case of `block`."""
    n, size = block.shape[2] - (style.dimension - 1) * style.delay, images.shape[1]
    first, weights = resampling_taps(n, size)
    s = np.empty(block.shape[2], np.float32)
    matrix, half = np.empty((n, n), np.float32), np.empty((n, size), np.float32)
    entries = matrix.reshape(-1)
    for case in range(block.shape[0]):
        for channel in range(block.shape[1]):
            values = block[case, channel]
            low = values.min()
            # Scaling by a power of two is exact, so a distance equal to the threshold stays equal.
            scale = 2.0 ** -np.ceil(np.log2(max(values.max() - low, 1e-300)))
            for t in range(len(s)):
                s[t] = (values[t] - low) * scale
            if style.warps_vectors:
                _warped_distances(s, style.dimension, style.delay, matrix)
            else:
                _distances(s, s, style.dimension, style.delay, matrix)
            if style.adds_neighbor:
                _add_least_neighbor(matrix, style.accumulates)
            if style.is_binary:
                limit = np.float32(min(style.threshold * scale, 1e30))
                for k in range(len(entries)):
                    entries[k] = entries[k] <= limit
            else:
                _divide_by_largest(entries)
            if style.shows_values:
                _fill_upper_triangle(matrix, s, style.shift)
            _resize_rows_transposed(matrix, first, weights, half)
            _resize_rows_transposed(half, first, weights, images[case, :, :, channel])


@kernel(fastmath=True)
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


@kernel(fastmath=True)
def recurrence_diagonal(
    s: np.ndarray, lag: int, dimension: int, delay: int, out: np.ndarray
) -> None:
    """Entries (t, t + lag) of the distance matrix, in time and memory linear in their number."""
    out[:] = 0
    for k in range(dimension):
        here, later = s[k * delay :], s[k * delay + lag :]
        for t in range(len(out)):
            out[t] += (later[t] - here[t]) * (later[t] - here[t])
    for t in range(len(out)):
        out[t] = np.sqrt(out[t])


@kernel(fastmath=True)
def _add_least_neighbor(matrix: np.ndarray, accumulate: bool) -> None:
    """Algorithm 1 in place. Going backwards, an entry's neighbours are still plain distances."""
    n = len(matrix)
    for row_step in range(n):
        i = row_step if accumulate else n - 1 - row_step
        for column_step in range(n):
            j = column_step if accumulate else n - 1 - column_step
            if i > 0 and j > 0:
                matrix[i, j] += min(matrix[i - 1, j], matrix[i, j - 1], matrix[i - 1, j - 1])
            elif i > 0 or j > 0:
                matrix[i, j] += matrix[max(i - 1, 0), max(j - 1, 0)]


@kernel(fastmath=True)
def _warped_distances(s: np.ndarray, dimension: int, delay: int, out: np.ndarray) -> None:
    costs = np.empty((dimension, dimension), np.float32)
    for i in range(len(out)):
        for j in range(i + 1):
            for p in range(dimension):
                for q in range(dimension):
                    costs[p, q] = abs(s[i + p * delay] - s[j + q * delay])
            _add_least_neighbor(costs, True)
            out[i, j] = out[j, i] = costs[-1, -1]


@kernel(fastmath=True)
def _divide_by_largest(entries: np.ndarray) -> None:
    # Non-negative floats sort as their bits do, and LLVM vectorises the integer maximum.
    bits = entries.view(np.int32)
    top = np.int32(0)
    for k in range(len(bits)):
        top = max(top, bits[k])
    if top > 0:
        factor = np.float32(1) / np.int32(top).view(np.float32)
        for k in range(len(entries)):
            entries[k] *= factor


@kernel(fastmath=True)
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


@kernel(fastmath=True)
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
