"""Each series' level and amplitude, which an image that is scaled per series cannot show."""

import numpy as np

from tsclass.series import Series

# Spreads below this share of a series' own spread are what rounding leaves of z-normalised data.
_NEGLIGIBLE = 1e-3


def mean_and_spread(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each channel of each case, as (cases, channels)."""
    mean, spread = np.empty((2, len(series), series.n_channels))
    step = max(1, 2**20 // int(series.lengths.max() * series.n_channels))
    for start in range(0, len(series), step):
        part, rows = series.part(start, start + step), slice(start, start + step)
        lengths, first = part.lengths[:, None], part.values[part.channel_starts()]
        repeats = np.repeat(part.lengths, part.n_channels)
        # Measuring from the first value keeps a flat series' spread exactly zero.
        rise = Series(part.values - np.repeat(first, repeats), part.starts, part.n_channels)
        offset = rise.reduce(np.add) / lengths
        squares = (rise.values - np.repeat(offset, repeats)) ** 2
        variance = Series(squares, part.starts, part.n_channels).reduce(np.add) / lengths
        mean[rows], spread[rows] = first + offset, np.sqrt(variance)
    return mean, spread


def learn_level_scales(series: Series) -> np.ndarray:
    """The centre and scale of the training means and spreads: shape (2, 2 * channels).

    The scale is infinite for a quantity that hardly varies between the training series.
    """
    mean, spread = mean_and_spread(series)
    both = np.hstack([mean, spread])
    centre = np.median(both, axis=0)
    deviation = np.abs(both - centre)
    least = np.tile(_NEGLIGIBLE * np.median(spread, axis=0), 2)
    # Between the median deviation, which one class can make tiny, and the mean, which one outlier
    # can make huge.
    typical = np.maximum(np.quantile(deviation, 0.75, axis=0), 0.01 * deviation.mean(axis=0))
    return np.stack([centre, np.where(deviation.max(axis=0) > least, typical + least, np.inf)])


def level_features(series: Series, scales: np.ndarray) -> np.ndarray:
    """The means and spreads that varied in training, squashed to a range of a few units."""
    varying = np.isfinite(scales[1])
    if not varying.any():
        return np.empty((len(series), 0))
    centre, scale = scales[:, varying]
    both = np.hstack(mean_and_spread(series))[:, varying]
    return np.clip(np.arcsinh((both - centre) / scale), -5, 5)
