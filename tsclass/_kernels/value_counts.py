"""The counts of `tsclass.multichannel.value_change`, for many series and any differences."""

import numpy as np

from tsclass._kernels.compiling import kernel

REACH = 3.0  # of the grid, in standard deviations


@kernel
def _bins(values: np.ndarray, order: int, skip: int, n_bins: int) -> np.ndarray:
    """The bin of each z-scored difference of the given order, from time step `skip` on."""
    bins = np.empty(max(0, len(values) - skip), np.int64)
    if len(bins) == 0:
        return bins
    differences = values - values[0]
    for done in range(order):
        for t in range(len(values) - 1, done, -1):
            differences[t] -= differences[t - 1]
    differences = differences[skip:]
    mean, spread = differences.mean(), differences.std()
    # A straight line's differences vary by rounding error alone, which must not fill the grid.
    rounding = 1e-15 * max(values.max(), -values.min())
    factor = n_bins / (2 * REACH * spread) if spread > rounding else 0.0
    for t in range(len(bins)):
        bins[t] = int(min(max((differences[t] - mean) * factor + n_bins / 2, 0.0), n_bins - 1))
    return bins


@kernel
def count_pairs(
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    across: int,
    down: int,
    counts: np.ndarray,
) -> None:
    n_cases, height, width, n_channels = counts.shape
    counts[:] = 0
    for case in range(n_cases):
        for channel in range(n_channels):
            row = values[starts[case, channel] : starts[case, channel] + lengths[case]]
            rows, columns = _bins(row, down, down, height), _bins(row, across, down, width)
            for t in range(len(rows)):
                counts[case, rows[t], columns[t], channel] += 1
