"""Val/ValChng and ReplVal images, and their CNN (Homenda, Jastrzebska and Wrzesien, section 3)."""

from typing import TYPE_CHECKING

import numpy as np

from tsclass._core.checks import LARGEST_IMAGE, check_array_of, check_choice, check_count
from tsclass._core.estimator import SeriesTransformer
from tsclass._core.hardware import allocate
from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks
from tsclass._kernels.resampling import resample
from tsclass._kernels.value_counts import REACH, count_pairs

if TYPE_CHECKING:
    from tsclass._keras.layers import Tensor

# How often the series is differenced for the horizontal axis and for the vertical one.
_PAIRS = {"value-change": (0, 1), "value-change2": (0, 2), "change-change2": (1, 2)}


def value_change(series: np.ndarray, width: int, height: int, cap: int) -> np.ndarray:
    """Section 3.1: count the pairs (s[t], s[t] - s[t-1]) on a w x h grid; pixel = min(n, c) / c.

    Both coordinates are z-scored and clipped to the grid, which spans -3 to 3.

    >>> value_change(np.array([0, 1, 0, 1, 0, 1]), width=2, height=2, cap=4)
    array([[0.5 , 0.  ],
           [0.  , 0.75]])
    """
    pairs = np.array([np.diff(series), series[1:]])
    z = (pairs - pairs.mean(axis=1, keepdims=True)) / pairs.std(axis=1, keepdims=True)
    counts = np.histogramdd(z.clip(-REACH, REACH).T, (height, width), [(-REACH, REACH)] * 2)[0]
    return np.minimum(counts, cap) / cap


def replicated_values(series: np.ndarray, height: int, low: float, high: float) -> np.ndarray:
    """Section 3.2: pixel[i, t] = (s[t] - low) / (high - low) in every row i.

    >>> replicated_values(np.array([10, 15, 30]), height=2, low=10, high=30)
    array([[0.  , 0.25, 1.  ],
           [0.  , 0.25, 1.  ]])
    """
    return np.tile((series.clip(low, high) - low) / (high - low), (height, 1))


class ValueChangeImage(SeriesTransformer):
    """Section 3.1: count the pairs (value, change of value) on a grid, a channel per dimension.

    Both coordinates are z-scored within each series and channel. The grid spans -3 to 3, and what
    lies outside lands on its edge. Pixels are in [0, 1].

    Parameters
    ----------
    width, height : int
        The paper's w and h. Values run along the width, changes along the height.
    cap : int
        The paper's c: a pixel stops counting here.
    pair : "value-change", "value-change2" or "change-change2"
        What is plotted against what; "change2" is the second difference.
    pixel : "linear" or "log"
        count / cap as in the text, or ln(1 + count) / ln(1 + cap).
    """

    def __init__(
        self,
        width: int = 35,
        height: int = 35,
        *,
        cap: int = 40,
        pair: str = "value-change",
        pixel: str = "linear",
        channel_axis: int | None = None,
    ) -> None:
        self.width = width
        self.height = height
        self.cap = cap
        self.pair = pair
        self.pixel = pixel
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_count("width", self.width, most=LARGEST_IMAGE)
        check_count("height", self.height, most=LARGEST_IMAGE)
        check_count("cap", self.cap)
        check_choice("pair", self.pair, _PAIRS)
        check_choice("pixel", self.pixel, ("linear", "log"))

    def _transform(self, series: SeriesList) -> np.ndarray:
        shape = (len(series), self.height, self.width, series.n_channels)
        images = allocate(shape, np.float32, "Images")

        def draw(start: int, stop: int) -> None:
            part, counts = series.part(start, stop), images[start:stop]
            count_pairs(
                part.values, part.channel_starts(), part.lengths, *_PAIRS[self.pair], counts
            )
            np.minimum(counts, self.cap, out=counts)
            if self.pixel == "log":
                np.divide(np.log1p(counts), np.log1p(np.float32(self.cap)), out=counts)
            else:
                counts /= self.cap

        for_chunks(draw, len(series), 256, "images")
        return images


class ReplicatedValues(SeriesTransformer):
    """Section 3.2: the series as a row of grey levels, repeated down the image.

    Each channel is scaled to [0, 1] by its range in the training set; values outside it land on
    0 or 1.

    Parameters
    ----------
    width : int or "auto"
        Series are resampled to this. "auto" is the longest training length, up to `max_width`.
    height : int or "auto"
        The number of equal rows. "auto" makes the image square.
    max_width : int
        The limit on an automatic width.
    """

    def __init__(
        self,
        width: int | str = "auto",
        height: int | str = "auto",
        *,
        max_width: int = 128,
        channel_axis: int | None = None,
    ) -> None:
        self.width = width
        self.height = height
        self.max_width = max_width
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_count("width", self.width, most=LARGEST_IMAGE, also=("auto",))
        check_count("height", self.height, most=LARGEST_IMAGE, also=("auto",))
        check_count("max_width", self.max_width, most=LARGEST_IMAGE)

    def _check_state(self) -> None:
        super()._check_state()
        check_count("width_", self.width_, most=LARGEST_IMAGE)
        check_count("height_", self.height_, most=LARGEST_IMAGE)
        check_array_of("low_", self.low_, float, (self.n_channels_,))
        check_array_of("high_", self.high_, float, (self.n_channels_,), self.low_)

    def _fit(self, series: SeriesList) -> None:
        automatic = min(self.n_features_in_, self.max_width)
        self.width_ = int(automatic if self.width == "auto" else self.width)
        self.height_ = int(self.width_ if self.height == "auto" else self.height)
        self.low_ = series.reduce(np.minimum).min(axis=0)
        self.high_ = series.reduce(np.maximum).max(axis=0)

    def _transform(self, series: SeriesList) -> np.ndarray:
        shape = (len(series), self.height_, self.width_, series.n_channels)
        images = allocate(shape, np.float32, "Images")
        rows = np.clip(resample(series, self.width_).transpose(0, 2, 1), self.low_, self.high_)
        extent = np.where(self.high_ > self.low_, self.high_ - self.low_, 1.0)
        images[:] = ((rows - self.low_) / extent).astype(np.float32)[:, None]
        return images


def cnn(x: Tensor) -> Tensor:
    """Section 3: two convolution and pooling stages, dense layers and two dropouts of 0.15."""
    from tsclass._keras.layers import convolve_and_pool, dense_with_dropout, keras

    x = convolve_and_pool(convolve_and_pool(x, filters=32, kernel=5), filters=32, kernel=3)
    x = dense_with_dropout(keras.layers.Flatten()(x), units=192, rate=0.15)
    return dense_with_dropout(x, units=128, rate=0.15)


def row_cnn(x: Tensor) -> Tensor:
    """The three-stage network that the authors' students used on the unreplicated row."""
    from tsclass._keras.layers import convolve_and_pool, dense_with_dropout, keras

    for filters in (64, 64, 128):
        x = convolve_and_pool(x, filters, kernel=3)
    return dense_with_dropout(keras.layers.Flatten()(x), units=256, rate=0.1)
