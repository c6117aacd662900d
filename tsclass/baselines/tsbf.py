"""Time series bag of features (Nakano and Chakraborty, section 4)."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from tsclass._core.checks import check_choice
from tsclass._core.estimator import SeriesClassifier, make_rng
from tsclass._core.levels import level_and_spread
from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks, thread_count
from tsclass._kernels.resampling import resample
from tsclass._kernels.subsequences import subsequence_features

# Baydogan, Runger and Tuv's settings.
FRACTIONS = (0.1, 0.25, 0.5, 0.75)
SHORTEST_INTERVAL = 5
BINS = 10

_FEWEST_SUBSEQUENCES = 8  # the limit on rows never leaves a series fewer
_VALUES_PER_CHUNK = 2**21
_FAR = 1e30  # scikit-learn's trees hold features in float32


class Effort(NamedTuple):
    """Limits on the work of one fit."""

    intervals: float  # that fit in a series; a longer series gets longer intervals
    rows: float  # subsequences of all training series together
    rows_per_tree: float
    first_trees: int
    second_trees: int


# The effort of each trial of a fraction, and of the model that is kept.
_FULL = Effort(np.inf, np.inf, np.inf, 500, 500)
EFFORTS = {
    "bounded": (Effort(100, 10_000, 2_000, 40, 100), Effort(100, 40_000, 8_000, 100, 500)),
    "full": (_FULL, _FULL),
}


class Bag:
    """The subsequences and the two forests for one fraction. It equals pyts's `TSBF`."""

    def __init__(self, shape: tuple[int, ...], fraction: float, effort: Effort, seed: int) -> None:
        n_cases, _, length = shape
        interval = min(length, max(SHORTEST_INTERVAL, int(np.ceil(length / effort.intervals))))
        shortest = max(interval, int(fraction * length))
        wanted = max(1, length // interval - shortest // interval)
        self.n_subsequences = int(min(wanted, max(_FEWEST_SUBSEQUENCES, effort.rows / n_cases)))
        n_intervals, rng = shortest // interval, np.random.RandomState(seed)
        starts = rng.randint(0, length - n_intervals * interval + 1, self.n_subsequences)
        stops = rng.randint(starts + n_intervals * interval, length + 1)
        self.bounds = np.linspace(starts, stops, n_intervals + 1, axis=1).astype(np.int64)
        too_many = n_cases * self.n_subsequences > effort.rows_per_tree
        shared = {"oob_score": True, "random_state": seed}
        self.first = RandomForestClassifier(
            effort.first_trees, max_samples=effort.rows_per_tree if too_many else None, **shared
        )
        self.second = RandomForestClassifier(effort.second_trees, **shared)

    def fit(self, block: np.ndarray, codes: np.ndarray) -> Bag:
        _grow(self.first, self._features(block), np.repeat(codes, self.n_subsequences))
        _grow(self.second, self._histograms(self.first.oob_decision_function_), codes)
        del self.first.oob_decision_function_
        return self

    def predict_proba(self, block: np.ndarray) -> np.ndarray:
        votes = self.first.predict_proba(self._features(block))
        return self.second.predict_proba(self._histograms(votes))

    def _features(self, block: np.ndarray) -> np.ndarray:
        channels = (block[:, c].copy() for c in range(block.shape[1]))
        return np.hstack([subsequence_features(rows, self.bounds) for rows in channels])

    def _histograms(self, votes: np.ndarray) -> np.ndarray:
        """For each series and class, a histogram of its subsequences' scores; then their means."""
        votes = votes.reshape(-1, self.n_subsequences, votes.shape[1])
        bins = np.minimum(votes * BINS, BINS - 1).astype(np.int8)
        counts = np.stack([np.sum(bins == k, axis=1) for k in range(BINS)], axis=2)
        return np.hstack([counts.reshape(len(votes), -1), votes.mean(axis=1)])


def _grow(forest: RandomForestClassifier, features: np.ndarray, codes: np.ndarray) -> None:
    # Small trees spend their time in Python. Predicting in threads would sum votes in any order.
    threads = thread_count() if len(codes) > 1000 else 1
    forest.set_params(n_jobs=threads).fit(features, codes).set_params(n_jobs=1)


class TSBFClassifier(SeriesClassifier):
    """Time series bag of features (Baydogan, Runger and Tuv 2013), a baseline of section 4.

    One random forest scores random subsequences, and a second classifies each series by the
    histograms of its scores. Intervals have at least 5 points and histograms 10 bins. The shortest
    subsequence is 0.1, 0.25, 0.5 or 0.75 of the length, whichever has the least out-of-bag error.
    Series are resampled to the median training length, and channels' features are joined.

    Parameters
    ----------
    random_state : int, RandomState, Generator or None
    effort : {"bounded", "full"}
        "bounded" limits the intervals, subsequences and trees. "full" has no limits and 500 trees
        in every forest.

    Attributes
    ----------
    fraction_ : float
        The chosen length of the shortest subsequence, as a share of the series.
    oob_errors_ : list of float
        The out-of-bag error of each fraction.
    """

    why_not_savable = "TSBF's random forests cannot be saved without pickle; fit it again instead."

    def __init__(
        self, random_state: Any = None, *, effort: str = "bounded", channel_axis: int | None = None
    ) -> None:
        self.random_state = random_state
        self.effort = effort
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_choice("effort", self.effort, EFFORTS)

    def _fit(self, series: SeriesList, codes: np.ndarray) -> None:
        trial, final = EFFORTS[self.effort]
        seed = int(make_rng(self.random_state).integers(2**31))
        self.length_ = int(np.median(series.lengths))
        channels = np.split(resample(series, self.length_), series.n_channels, axis=1)
        levels, spreads = zip(
            *(level_and_spread(SeriesList.from_array(c)) for c in channels), strict=True
        )
        self.levels_, self.spreads_ = np.vstack(levels), np.vstack(spreads)
        block = self._standardised(series)
        if len(block) == 1:  # a lone series is never out of bag
            block, codes = np.repeat(block, 8, axis=0), np.repeat(codes, 8)
        self.oob_errors_ = [
            1 - Bag(block.shape, fraction, trial, seed).fit(block, codes).second.oob_score_
            for fraction in FRACTIONS
        ]
        self.fraction_ = FRACTIONS[np.argmin(self.oob_errors_)]
        self.bag_ = Bag(block.shape, self.fraction_, final, seed).fit(block, codes)

    def _predict_proba(self, series: SeriesList) -> np.ndarray:
        probabilities = np.empty((len(series), len(self.classes_)))

        def work(start: int, stop: int) -> None:
            block = self._standardised(series.part(start, stop))
            probabilities[start:stop] = self.bag_.predict_proba(block)

        per_row = self.bag_.first.n_features_in_ + len(self.classes_)
        chunk = max(1, _VALUES_PER_CHUNK // (self.bag_.n_subsequences * per_row))
        for_chunks(work, len(series), chunk, "Classifying")
        return probabilities

    def _standardised(self, series: SeriesList) -> np.ndarray:
        """One shift and scale a channel, so that float32 trees resolve raw sensor values."""
        with np.errstate(over="ignore"):
            block = (resample(series, self.length_) - self.levels_) / self.spreads_
        return np.clip(block, -_FAR, _FAR)
