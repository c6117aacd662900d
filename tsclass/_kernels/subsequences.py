"""What TSBF's first forest reads."""

import numpy as np

from tsclass._kernels.compiling import kernel


@kernel
def subsequence_features(rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A row for each series and subsequence, whose intervals lie between a row of `bounds`.

    It has each interval's mean, spread and slope, then the whole's mean, spread, start and end.
    """
    features = np.empty((len(rows), len(bounds), 3 * bounds.shape[1] + 1), np.float32)
    for case, series in enumerate(rows):
        for part, cuts in enumerate(bounds):
            out = features[case, part]
            for k in range(len(cuts) - 1):
                out[3 * k], out[3 * k + 1], out[3 * k + 2] = _fit_line(series, cuts[k], cuts[k + 1])
            out[-4], out[-3], _ = _fit_line(series, cuts[0], cuts[-1])
            out[-2], out[-1] = cuts[0], cuts[-1]
    return features.reshape(-1, features.shape[2])


@kernel
def _fit_line(series: np.ndarray, start: int, stop: int) -> tuple[float, float, float]:
    n, mean = stop - start, series[start:stop].mean()
    squares = products = 0.0
    for t in range(start, stop):
        squares += (series[t] - mean) ** 2
        products += (series[t] - mean) * (t - (start + stop - 1) / 2)
    return mean, (squares / n) ** 0.5, products / (n * (n * n - 1) / 12 or 1.0)
