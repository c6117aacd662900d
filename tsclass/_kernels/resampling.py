"""Anti-aliased linear resampling, for compressing series and for resizing images."""

import numpy as np

from tsclass._core.hardware import allocate
from tsclass._core.series_list import SeriesList
from tsclass._kernels.compiling import kernel


@kernel
def resampling_taps(source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Output i is the sum of weights[i, k] * input[first[i] + k]; Pillow's bilinear filter."""
    scale = source / target
    radius = max(scale, 1.0)
    n_taps = 1 if source == target else min(source, int(np.ceil(2 * radius)))
    first = np.empty(target, np.int64)
    weights = np.empty((target, n_taps))
    for i in range(target):
        centre = (i + 0.5) * scale - 0.5
        first[i] = max(0, min(int(np.floor(centre - radius)) + 1, source - n_taps))
        total = 0.0
        for k in range(n_taps):
            weights[i, k] = max(0.0, 1 - abs(first[i] + k - centre) / radius)
            total += weights[i, k]
        for k in range(n_taps):
            weights[i, k] /= total
    return first, weights


@kernel(fastmath={"reassoc", "contract"})
def _resample_rows(
    values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray
) -> None:
    length = lengths[0]
    first, weights = resampling_taps(length, out.shape[1])
    for row in range(len(starts)):
        if lengths[row] != length:
            length = lengths[row]
            first, weights = resampling_taps(length, out.shape[1])
        for i in range(out.shape[1]):
            window = values[starts[row] + first[i] :]
            # Summing differences keeps a flat series exactly flat, whatever its level.
            total = 0.0
            for k in range(weights.shape[1]):
                total += weights[i, k] * (window[k] - window[0])
            out[row, i] = window[0] + total


def resample(series: SeriesList, length: int) -> np.ndarray:
    """Every series stretched or compressed to `length`: float64, (cases, channels, length)."""
    lengths = series.lengths
    if (lengths == length).all():
        return series.values.reshape(len(series), series.n_channels, length)
    out = allocate((len(series) * series.n_channels, length), np.float64, "Resampled series")
    row_lengths = np.repeat(lengths, series.n_channels)
    _resample_rows(series.values, series.channel_starts().ravel(), row_lengths, out)
    return out.reshape(len(series), series.n_channels, length)


def resize(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resample a small array to `shape`, one axis after another."""
    for axis, length in enumerate(shape):
        moved = np.moveaxis(array, axis, -1)
        rows = resample(SeriesList.from_array(moved.reshape(-1, 1, moved.shape[-1])), length)
        array = np.moveaxis(rows.reshape(*moved.shape[:-1], length), -1, axis)
    return array
