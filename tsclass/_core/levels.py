"""Each series' level and amplitude, which an image that is scaled per series cannot show."""

import numpy as np

from tsclass._core.series_list import SeriesList

# Spreads below this share of a series' own spread are what rounding leaves of z-normalised data.
_NEGLIGIBLE = 1e-3


def mean_and_spread(series: SeriesList) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each channel of each case, as (cases, channels)."""
    mean, spread = np.empty((2, len(series), series.n_channels))
    step = max(1, 2**20 // int(series.lengths.max() * series.n_channels))
    for start in range(0, len(series), step):
        part, rows = series.part(start, start + step), slice(start, start + step)
        lengths, first = part.lengths[:, None], part.values[part.channel_starts()]
        # Measuring from the first value keeps a flat series' spread exactly zero.
        rise = part.with_values(part.values - part.at_each_point(first))
        offset = rise.reduce(np.add) / lengths
        # In units of a power of two near the range, no square vanishes and no digit changes.
        unit = np.ldexp(1.0, np.frexp(rise.reduce(np.maximum) - rise.reduce(np.minimum))[1])
        squares = ((rise.values - part.at_each_point(offset)) / part.at_each_point(unit)) ** 2
        variance = part.with_values(squares).reduce(np.add) / lengths
        mean[rows], spread[rows] = first + offset, np.sqrt(variance) * unit
    return mean, spread


def level_and_spread(series: SeriesList) -> tuple[np.ndarray, float]:
    """The typical mean of each channel, and the typical standard deviation of a series.

    Both are medians over at most about 1,000 evenly spaced series, so outliers do not move them.
    Channels' variances add. If every series is flat, the spread is that between series, or 1.
    """
    if len(series) >= 2000:
        series = series.take(np.arange(0, len(series), len(series) // 1000))
    means, spreads = mean_and_spread(series)
    level, spreads = np.median(means, axis=0), np.hypot.reduce(spreads, axis=1)
    if not spreads.any():
        return level, float(np.abs(means - level).max()) or 1.0
    return level, float(np.median(spreads[spreads > 0]))


def learn_level_scales(series: SeriesList) -> np.ndarray:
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


def level_features(series: SeriesList, scales: np.ndarray) -> np.ndarray:
    """The means and spreads that varied in training, squashed to a range of a few units."""
    varying = np.isfinite(scales[1])
    if not varying.any():
        return np.empty((len(series), 0))
    centre, scale = scales[:, varying]
    both = np.hstack(mean_and_spread(series))[:, varying]
    return np.clip(np.arcsinh((both - centre) / scale), -5, 5)
