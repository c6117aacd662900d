"""The level and spread of training data, which defaults and float32 copies follow."""

import numpy as np

from tsclass.series import Series


def level_and_spread(series: Series) -> tuple[np.ndarray, float]:
    """The typical mean of each channel, and the typical standard deviation of a series.

    Both are medians over at most about 1,000 evenly spaced series, so outliers do not move them.
    Channels' variances add. If every series is flat, the spread is that between series, or 1.
    """
    if len(series) >= 2000:
        series = series.take(np.arange(0, len(series), len(series) // 1000))
    lengths = series.lengths
    means = series.reduce(np.add) / lengths[:, None]
    level = np.median(means, axis=0)
    ranges = (series.reduce(np.maximum) - series.reduce(np.minimum)).max(axis=1)
    varies = ranges > 0
    if not varies.any():
        return level, float(np.abs(means - level).max()) or 1.0
    # Not `levels.mean_and_spread`: distances must work on values whose squares would vanish.
    deviations = series.values - np.repeat(means.ravel(), np.repeat(lengths, series.n_channels))
    deviations /= np.repeat(np.where(varies, ranges, 1), lengths * series.n_channels)
    variances = np.add.reduceat(deviations**2, series.starts[:-1] * series.n_channels) / lengths
    return level, float(np.median((np.sqrt(variances) * ranges)[varies]))
