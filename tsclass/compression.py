"""The compressed series that the 1-D networks read (Nakano and Chakraborty, section 4)."""

import numpy as np

from tsclass._core.checks import check_array_of, check_count
from tsclass._core.estimator import SeriesTransformer
from tsclass._core.series_list import SeriesList
from tsclass._kernels.resampling import resample


class CompressedSeries(SeriesTransformer):
    """Resample series as `RecurrencePlot` does, to an array of shape (cases, time, channels).

    Each channel is standardised by its mean and spread over the whole training set.

    Parameters
    ----------
    max_length : int
        Series are resampled to the longest training length or to this, whichever is less.
    """

    def __init__(self, max_length: int = 200, *, channel_axis: int | None = None) -> None:
        self.max_length = max_length
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_count("max_length", self.max_length)

    def _check_state(self) -> None:
        super()._check_state()
        check_count("length_", self.length_, most=self.n_features_in_)
        check_array_of("mean_", self.mean_, float, (self.n_channels_,))
        check_array_of("scale_", self.scale_, float, (self.n_channels_,), 0)

    def _fit(self, series: SeriesList) -> None:
        self.length_ = min(self.n_features_in_, int(self.max_length))
        block = resample(series, self.length_)
        self.mean_ = block.mean(axis=(0, 2))
        self.scale_ = np.where(np.ptp(block, axis=(0, 2)) > 0, block.std(axis=(0, 2)), 1.0)

    def _transform(self, series: SeriesList) -> np.ndarray:
        block = resample(series, self.length_).transpose(0, 2, 1)
        return np.clip((block - self.mean_) / self.scale_, -1e30, 1e30).astype(np.float32)
