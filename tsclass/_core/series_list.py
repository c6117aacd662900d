"""The one form that every method takes series in, and the conversion of users' `X` to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from tsclass.data.cases import ChannelsFirst, pad, without_padding

# Squares and sums of larger values overflow float64.
LARGEST_VALUE = 1e150


@dataclass(frozen=True, eq=False)
class SeriesList:
    """Finite series of any lengths, end to end, so that memory follows the number of points.

    Case `i` is `values[starts[i] * n_channels : starts[i + 1] * n_channels]`, a channel after
    another. `values` is read-only, since it may be the caller's own array.
    """

    values: np.ndarray
    starts: np.ndarray
    n_channels: int

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @classmethod
    def from_cases(cls, cases: Sequence[np.ndarray]) -> SeriesList:
        """Join finite arrays of shape (channels, length)."""
        starts = np.cumsum([0, *(case.shape[1] for case in cases)], dtype=np.int64)
        return cls(np.concatenate(cases, axis=None, dtype=np.float64), starts, len(cases[0]))

    @classmethod
    def from_array(cls, block: np.ndarray) -> SeriesList:
        """Wrap a finite array of shape (cases, channels, length)."""
        starts = np.arange(len(block) + 1, dtype=np.int64) * block.shape[2]
        return cls(np.ascontiguousarray(block, np.float64).reshape(-1), starts, block.shape[1])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, case: int) -> np.ndarray:
        start, stop = self.starts[case : case + 2] * self.n_channels
        return self.values[start:stop].reshape(self.n_channels, -1)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[case] for case in range(len(self)))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def part(self, start: int, stop: int) -> SeriesList:
        """Cases `start` to `stop`, without a copy."""
        starts = self.starts[start : stop + 1]
        values = self.values[starts[0] * self.n_channels : starts[-1] * self.n_channels]
        return SeriesList(values, starts - starts[0], self.n_channels)

    def take(self, cases: np.ndarray) -> SeriesList:
        """A copy of the given cases."""
        return SeriesList.from_cases([self[case] for case in cases])

    def with_values(self, values: np.ndarray) -> SeriesList:
        """Other values in the same shapes."""
        return SeriesList(values, self.starts, self.n_channels)

    def at_each_point(self, numbers: np.ndarray) -> np.ndarray:
        """Repeat a number for each case and channel, so that it lines up with `values`."""
        return np.repeat(numbers, np.repeat(self.lengths, self.n_channels))

    def channel_starts(self) -> np.ndarray:
        """Where each channel of each case begins in `values`: shape (cases, channels)."""
        within = np.arange(self.n_channels) * self.lengths[:, None]
        return self.starts[:-1, None] * self.n_channels + within

    def reduce(self, ufunc: np.ufunc) -> np.ndarray:
        """Reduce each channel of each case over time: shape (cases, channels)."""
        return ufunc.reduceat(self.values, self.channel_starts().ravel()).reshape(len(self), -1)


def as_series_list(
    X: Any, channel_axis: int | None = None, n_channels: int | None = None
) -> SeriesList:
    """Convert (cases, time), (cases, channels, time), a DataFrame, or a list of arrays or frames.

    Trailing NaN is padding. Any other NaN is a gap, which is filled by the straight line between
    its neighbours, or by the nearest value at either end of a channel. `n_channels`, of a fitted
    model, settles the axes where the shape does not.
    """
    if isinstance(X, SeriesList):
        return X
    X = _unnested(X) if hasattr(X, "columns") else X
    if _is_list_of_cases(X):
        cases = [_as_case(case, index) for index, case in enumerate(X)]
        shapes = {case.shape for case in cases if case.ndim == 2}
        if shapes and not any(
            isinstance(case, ChannelsFirst) or hasattr(case, "columns") for case in X
        ):
            largest = tuple(np.max(list(shapes), axis=0).tolist())
            if _has_channels_last((len(cases), *largest), channel_axis, n_channels):
                cases = [case.T for case in cases]
        cases = [np.atleast_2d(case) for case in cases]
        for index, case in enumerate(cases):
            if len(case) != len(cases[0]):
                raise ValueError(
                    f"Series {index} has {len(case)} channels but series 0 has {len(cases[0])}. "
                    "Each series must have shape (time,) or (channels, time)."
                )
        series = SeriesList.from_cases(cases)
    else:
        block = check_array(
            _unmasked(X), dtype="numeric", ensure_2d=False, allow_nd=True, ensure_all_finite=False
        )
        if block.ndim == 1:
            raise one_series_error(block.shape)
        if block.ndim > 3 or block.size == 0:
            raise ValueError(
                f"X must have shape (cases, time) or (cases, channels, time), not {block.shape}."
            )
        is_open = block.ndim == 3 and not isinstance(X, ChannelsFirst)
        if is_open and _has_channels_last(block.shape, channel_axis, n_channels):
            block = block.swapaxes(1, 2)
        series = SeriesList.from_array(block.reshape(len(block), -1, block.shape[-1]))
    if np.isnan(series.values.min()):
        series = SeriesList.from_cases([_fill(case, index) for index, case in enumerate(series)])
    if max(series.values.max(), -series.values.min()) > LARGEST_VALUE:
        index = next(i for i, case in enumerate(series) if np.abs(case).max() > LARGEST_VALUE)
        raise ValueError(f"Series {index} contains infinity or a value beyond {LARGEST_VALUE:g}.")
    return series


def one_series_error(shape: tuple[int, ...]) -> ValueError:
    return ValueError(
        f"X has shape {shape}, which is read as {shape[0]} series of one point (n_features=1). "
        "Reshape your data with X.reshape(1, -1) if it is one series."
    )


def _has_channels_last(shape: tuple[int, ...], axis: int | None, n_channels: int | None) -> bool:
    if axis not in (None, 1, -1):
        raise ValueError(f"channel_axis must be None, 1 or -1; got {axis!r}.")
    if axis or shape[1] == n_channels:
        return axis == -1
    if shape[1] > shape[2] > 1:
        raise ValueError(
            f"X has shape {shape}, which would mean {shape[1]} channels of {shape[2]} points. "
            "Give the estimator channel_axis=-1 if the channels are last, or channel_axis=1 if "
            "that is right."
        )
    return shape[2] == 1


def _unnested(frame: Any) -> Any:
    """sktime's forms as a list of cases: a series in each field, or an index of case and time."""
    if getattr(frame.columns, "nlevels", 1) > 1:
        raise ValueError(
            "X has columns on two levels. If they are (channel, time), pass "
            "X.to_numpy().reshape(len(X), n_channels, -1)."
        )
    if not hasattr(frame, "iloc") or not frame.size:
        return frame
    if np.ndim(frame.iloc[0, 0]):
        return [pad(list(row)).view(ChannelsFirst) for row in frame.to_numpy().tolist()]
    index = frame.index
    if index.nlevels > 1 and (
        re.search("time|date|^t$", str(index.names[-1]).lower())
        or index.levels[-1].dtype.kind in "mM"
    ):
        cases = frame.groupby(level=list(range(index.nlevels - 1)), sort=False)
        return [case.sort_index() for _, case in cases]
    return frame


def _unmasked(values: Any) -> Any:
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else values


def _is_list_of_cases(X: Any) -> bool:
    is_column = getattr(X, "dtype", None) == np.dtype(object) and X.ndim == 1
    return (is_column or isinstance(X, list | tuple)) and any(np.ndim(case) for case in X)


def _as_case(case: Any, index: int) -> np.ndarray:
    try:
        values = np.asarray(case).T if hasattr(case, "columns") else np.asarray(_unmasked(case))
        if np.iscomplexobj(values):
            raise TypeError("Complex data not supported")
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Series {index} is not an array of real numbers: {error}") from error
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            f"Series {index} has shape {values.shape}; it must be (time,) or (channels, time), "
            "with at least one value."
        )
    return values


def _fill(case: np.ndarray, index: int) -> np.ndarray:
    known = ~np.isnan(case)
    if known.all():
        return case
    if not known.any(axis=1).all():
        where = f" in channel {known.any(axis=1).argmin()}" if len(case) > 1 else ""
        raise ValueError(f"Series {index} has no values{where}: all are NaN.")
    case = without_padding(case)
    time = np.arange(case.shape[1])
    return np.array(
        [np.interp(time, time[k], row[k]) for row, k in zip(case, ~np.isnan(case), strict=True)]
    )
