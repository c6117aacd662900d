"""Long recordings, classified window by window."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import has_fit_parameter

from tsclass._core.checks import check_choice, check_count
from tsclass._core.estimator import SeriesClassifier, encode_labels
from tsclass._core.hardware import require_memory
from tsclass._core.series_list import SeriesList
from tsclass.progress import progress_bar

_POINTS_PER_CHUNK = 2**21
_GAP = 1.9  # times the usual step between two times, so one missing row is a gap
_CALIBRATION_BLOCKS = 10


@dataclass(frozen=True)
class Windows:
    """Window i is the `size` points of recording `sources[i]` from `starts[i]`, as a view."""

    recordings: SeriesList
    size: int
    sources: np.ndarray
    starts: np.ndarray

    @classmethod
    def cut(cls, recordings: SeriesList, size: int, step: int | None, times: Any = None) -> Windows:
        """Each stretch between two gaps in a recording's `times` is cut on its own."""
        if times is not None and len(times) != len(recordings):
            raise ValueError(
                f"times must have an array for each of the {len(recordings)} recordings."
            )
        starts = []
        for index, length in enumerate(recordings.lengths.tolist()):
            bounds = [0, length]
            if times is not None and length > 2:
                steps = np.diff(_per_point(times[index], length, "times", index)).astype(float)
                bounds[1:1] = (
                    np.flatnonzero(
                        steps
                        > _GAP * np.quantile(steps[:: length // 10**5 + 1], 0.9, method="lower")
                    )
                    + 1
                )
            stretches = pairwise(bounds)
            starts.append(
                np.concatenate([np.arange(a, b - size + 1, step or size) for a, b in stretches])
            )
            if not len(starts[-1]):
                raise ValueError(
                    f"Recording {index} has at most {np.diff(bounds).max()} points without a gap, "
                    f"fewer than the window's {size}."
                )
        sources = np.repeat(np.arange(len(starts)), list(map(len, starts)))
        return cls(recordings, size, sources, np.concatenate(starts))

    def __len__(self) -> int:
        return len(self.starts)

    def subset(self, chosen: np.ndarray) -> Windows:
        return replace(self, sources=self.sources[chosen], starts=self.starts[chosen])

    def take(self, chosen: Any) -> SeriesList:
        """A copy of these windows."""
        sources, starts = self.sources[chosen], self.starts[chosen]
        require_memory(
            8 * len(starts) * self.recordings.n_channels * self.size, f"{len(starts):,} windows"
        )
        views = sliding_window_view(self.recordings.values, self.size)
        return SeriesList.from_array(
            views[self.recordings.channel_starts()[sources] + starts[:, None]]
        )

    def by_recording(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, np.flatnonzero(np.diff(self.sources)) + 1)

    def labels(self, y: Any) -> np.ndarray:
        """From a label for each recording, or for each point. A window that spans several labels
        takes the most common one, and in a tie that of its last point."""
        y = y if y is None or isinstance(y, list | tuple) else np.asarray(y)
        if y is None or getattr(y, "shape", ())[1:] == (1,) or not any(map(np.ndim, y)):
            classes, codes = encode_labels(y, len(self.recordings))
            return classes[codes][self.sources]
        if len(y) != len(self.recordings):
            raise ValueError(f"X has {len(self.recordings)} recordings but y has {len(y)}.")
        labels = []
        for index, starts in enumerate(self.by_recording(self.starts)):
            points = _per_point(y[index], self.recordings.lengths[index], "y", index)
            changes = np.flatnonzero(np.append(True, points[1:] != points[:-1]))
            classes, codes = encode_labels(points[changes], len(changes))
            codes, ends = codes.repeat(np.diff(changes, append=len(points))), starts + self.size
            sums = (np.append(0, np.cumsum(codes == code)) for code in range(len(classes)))
            votes = [2 * (s[ends] - s[starts]) + (codes[ends - 1] == k) for k, s in enumerate(sums)]
            labels.append(classes[np.argmax(votes, axis=0)])
        return np.concatenate(labels)

    def can_hold_out_recordings(self, codes: np.ndarray) -> bool:
        """Whether every class occurs in two recordings."""
        return bool(np.bincount(np.unique([codes, self.sources], axis=1)[0]).min() > 1)

    def blocks(self, codes: np.ndarray, count: int) -> np.ndarray:
        """Each window's block of time: of its recording, or of its class if that isolates one."""
        for strata in (self.sources, codes):
            order, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
            places = np.argsort(order) - (sizes.cumsum() - sizes)[strata]
            blocks = places * count // sizes[strata]
            shares = np.bincount(
                codes * count + blocks, minlength=(codes.max() + 1) * count
            ).reshape(-1, count)
            if (shares.max(axis=1) <= 0.6 * shares.sum(axis=1)).all():
                break
        return blocks

    def overlapping(self, chosen: np.ndarray) -> np.ndarray:
        """Whether each window shares a point with one of the `chosen`."""
        places = self.recordings.starts[self.sources] + self.starts
        others = places[chosen]
        return np.searchsorted(others, places + self.size) > np.searchsorted(
            others, places - self.size, "right"
        )

    def independent_units(self, codes: np.ndarray, groups: Any) -> np.ndarray:
        """What a classifier must hold out whole to learn how sure it may be."""
        if groups is not None and len(set(np.asarray(groups)[np.unique(self.sources)])) > 1:
            return encode_labels(groups, len(self.recordings))[1][self.sources]
        if self.can_hold_out_recordings(codes):
            return self.sources
        return self.blocks(codes, _CALIBRATION_BLOCKS)


def _per_point(values: Any, length: int, name: str, index: int) -> np.ndarray:
    values = np.asarray(values)
    if values.ndim and (values.ndim > 1 or len(values) < length):
        raise ValueError(
            f"Recording {index} has {length} points, but its {name} has shape {values.shape}."
        )
    return values[:length] if values.ndim else np.full(length, values)


def fit_with(model: Any, X: Any, y: Any, **extras: Any) -> Any:
    """Fit, with those of the keywords that are given and that the model takes."""
    taken = {n: v for n, v in extras.items() if v is not None and has_fit_parameter(model, n)}
    if extras.get("sample_weight") is not None and "sample_weight" not in taken:
        raise ValueError(f"The cases have weights, which a {type(model).__name__} cannot use.")
    return model.fit(X, y, **taken)


class WindowClassifier(SeriesClassifier):
    """Cut recordings into windows, and classify each window with `estimator`.

    `X` holds recordings of any lengths. `times`, an array of numbers or dates for each recording,
    keeps a window from spanning a gap. Points after a recording's last whole window are not used.

    Parameters
    ----------
    estimator : any of tsclass's classifiers
    window : int
        In points.
    step : int or None
        From one window's start to the next. None is `window`.
    """

    def __init__(
        self,
        estimator: Any,
        window: int = 256,
        step: int | None = None,
        *,
        channel_axis: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.window = window
        self.step = step
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        if not isinstance(self.estimator, SeriesClassifier):
            raise ValueError(
                f"estimator must be one of tsclass's classifiers; got {self.estimator!r}."
            )
        check_count("window", self.window)
        check_count("step", self.step, also=[None])

    def _check_state(self) -> None:
        super()._check_state()
        inner = self.estimator_
        found = inner.n_channels_, inner.n_features_in_, inner.classes_.tolist()
        check_choice("estimator_", found, [(self.n_channels_, self.window, self.classes_.tolist())])

    def fit(self, X: Any, y: Any, *, groups: Any = None, times: Any = None) -> Self:
        """`y` has a label for each recording, or an array with one for each of its points."""
        windows = Windows.cut(self._training_series(X), self.window, self.step, times)
        labels = windows.labels(y)
        units = windows.independent_units(encode_labels(labels, len(labels))[1], groups)
        self.estimator_ = fit_with(
            clone(self.estimator), windows.take(slice(None)), labels, groups=units
        )
        self.classes_ = self.estimator_.classes_
        return self

    def windows(self, X: Any, times: Any = None) -> Windows:
        """The windows: `sources` has each one's recording, and `starts` its first point."""
        return Windows.cut(self._new_series(X), self.window, self.step, times)

    def predict_windows(self, X: Any, times: Any = None) -> list[np.ndarray]:
        """For each recording, the label of each window."""
        return [self.classes_[p.argmax(axis=1)] for p in self.predict_windows_proba(X, times)]

    def predict_windows_proba(self, X: Any, times: Any = None) -> list[np.ndarray]:
        """For each recording, probabilities of shape (windows, classes)."""
        windows = self.windows(X, times)
        return windows.by_recording(np.concatenate(list(self._in_chunks(windows))))

    def _in_chunks(self, windows: Windows) -> Iterator[np.ndarray]:
        step = max(1, _POINTS_PER_CHUNK // (self.window * self.n_channels_))
        with progress_bar(len(windows), "predicting", unit="windows") as bar:
            for start in range(0, len(windows), step):
                yield (
                    part := self.estimator_.predict_proba(windows.take(slice(start, start + step)))
                )
                bar.update(len(part))

    def _new_series(self, X: Any) -> SeriesList:
        return self._matched_series(X)  # a recording may have any length

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.no_validation = True  # of a table's width
        return tags

    def _predict_proba(self, series: SeriesList) -> np.ndarray:
        """A recording's probabilities are the mean of its windows'."""
        return np.array([each.mean(axis=0) for each in self.predict_windows_proba(series)])
