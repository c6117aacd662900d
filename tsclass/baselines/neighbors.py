"""1-nearest-neighbour classification (Nakano and Chakraborty, section 4)."""

import math
from typing import Any

import numpy as np

from tsclass._core.checks import check_array_of, check_choice, check_count, check_non_negative
from tsclass._core.estimator import SeriesClassifier, make_rng
from tsclass._core.levels import level_and_spread
from tsclass._core.series_list import LARGEST_VALUE, SeriesList
from tsclass._kernels.resampling import resample
from tsclass._kernels.search.elastic import ElasticSearch
from tsclass._kernels.search.measures import Dtw, Lcss, Measure, Msm, Twed
from tsclass._kernels.search.products import ProductSearch
from tsclass._kernels.search.translation import TranslationSearch
from tsclass.baselines.tslearn_search import TslearnSearch

METRICS = ("euclid", "dtw", "lcss", "twed", "msm", "cte")
TSLEARN_METRICS = ("euclid", "dtw", "lcss")

# What "auto" stands for, in standard deviations of a typical training series.
_AUTO = {"epsilon": 0.25, "penalty": 1.0, "stiffness": 0.001}
# Squares of data below _TINY may underflow. A power of two lifts it without changing a digit.
_TINY, _LIFT = 1e-100, 2.0**500
_HUGE = 1e300  # no parameter may be infinite, even when lifted


class NearestNeighborClassifier(SeriesClassifier):
    """Gives each series the label of the nearest training series; the first wins a tie.

    The six measures of Nakano and Chakraborty's section 4. For "euclid", "dtw" and "lcss" the
    neighbour is the first minimum of tslearn's float64 distances.

    Parameters
    ----------
    metric : {"euclid", "dtw", "lcss", "twed", "msm", "cte"}
        "euclid" first resamples every series to the length of the longest training series.
    radius : int or None
        Sakoe-Chiba band of "dtw", "lcss", "twed" and "msm", in samples: ``|i - j| <= radius``,
        widened on one side by the difference between two lengths. None means no band.
    engine : {"auto", "tslearn"}
        "tslearn" has tslearn compute every distance, for "euclid", "dtw" and "lcss".
    epsilon : float or "auto"
        LCSS matches points at most this far apart, in the data's units. "auto" is 0.25 standard
        deviations of a typical training series.
    penalty : float or "auto"
        MSM's cost c of a split or merge, and TWED's lambda, in the data's units. "auto" is one
        such standard deviation.
    stiffness : float or "auto"
        TWED's nu, in the data's units per sample. "auto" is 0.001 such standard deviations.
    dimension, delay : int
        CTE's delay embedding (equation 3).
    draws, repeats : int
        CTE's L and Q (equations 8 and 9).
    random_state : int, RandomState, Generator or None
        Seeds CTE's draws, which are made once, in `fit`.

    Attributes
    ----------
    epsilon_, penalty_, stiffness_ : float
        The values in use.

    Examples
    --------
    >>> model = NearestNeighborClassifier("dtw").fit([[0, 1, 0, 0], [0, -1, 0]], ["up", "down"])
    >>> model.predict([[0, 0, 0, 1, 0]]).tolist()
    ['up']
    """

    def __init__(
        self,
        metric: str = "dtw",
        radius: int | None = None,
        engine: str = "auto",
        *,
        epsilon: float | str = "auto",
        penalty: float | str = "auto",
        stiffness: float | str = "auto",
        dimension: int = 4,
        delay: int = 1,
        draws: int = 10,
        repeats: int = 10,
        random_state: Any = None,
        channel_axis: int | None = None,
    ) -> None:
        self.metric = metric
        self.radius = radius
        self.engine = engine
        self.epsilon = epsilon
        self.penalty = penalty
        self.stiffness = stiffness
        self.dimension = dimension
        self.delay = delay
        self.draws = draws
        self.repeats = repeats
        self.random_state = random_state
        self.channel_axis = channel_axis

    def kneighbors(self, X: Any, return_distance: bool = True) -> Any:
        """The nearest training series to each series of `X`.

        Returns
        -------
        distances : ndarray of shape (cases, 1)
            Only if `return_distance`. For LCSS, one minus tslearn's similarity.
        indices : ndarray of shape (cases, 1)
            Positions in the training set.
        """
        indices, distances = self._nearest(self._new_series(X), return_distance)
        return (distances[:, None], indices[:, None]) if return_distance else indices[:, None]

    def _check_settings(self) -> None:
        check_choice("metric", self.metric, METRICS)
        check_choice("engine", self.engine, ("auto", "tslearn"))
        if self.engine == "tslearn":
            check_choice("With engine='tslearn', metric", self.metric, TSLEARN_METRICS)
        check_count("radius, in samples,", self.radius, 0, also=[None])
        for name in _AUTO:
            if getattr(self, name) != "auto":
                check_non_negative(name, getattr(self, name))
        for name in ("dimension", "delay", "draws", "repeats"):
            check_count(name, getattr(self, name))

    def _check_state(self) -> None:
        super()._check_state()
        train, n = self.train_, len(self.codes_)
        check_array_of("codes_", self.codes_, np.int64, (n,), 0, len(self.classes_) - 1)
        check_array_of("train_", train.starts, np.int64, (n + 1,), 0, 2**40)
        size = int(train.lengths.sum()) * self.n_channels_
        check_array_of("train_", train.values, float, (size,), -LARGEST_VALUE, LARGEST_VALUE)
        found = train.starts[0], train.n_channels, train.lengths.min(), train.lengths.max()
        check_choice("train_", found, [(0, self.n_channels_, self.shortest_, self.n_features_in_)])
        check_array_of(
            "level_", self.level_, float, (self.n_channels_,), -LARGEST_VALUE, LARGEST_VALUE
        )
        check_choice("lift_", self.lift_, (1, _LIFT))
        for name in ("spread_", "epsilon_", "penalty_", "stiffness_"):
            check_non_negative(name, getattr(self, name))
        if self.metric == "cte":
            shape = self.repeats, self.draws
            check_array_of("fractions_", self.fractions_, float, shape, 0, np.nextafter(1, 0))

    def _length_tolerance(self) -> float:
        return 1.1 if self.metric in ("lcss", "twed", "msm") else super()._length_tolerance()

    def _fit(self, series: SeriesList, codes: np.ndarray) -> None:
        self.train_ = SeriesList(series.values.copy(), series.starts.copy(), series.n_channels)
        self.codes_ = codes
        # EUCLID takes no setting from these, and needs them only roughly.
        sample = series.part(0, 8) if self.metric == "euclid" else series
        self.level_, self.spread_ = level_and_spread(sample)
        self.epsilon_, self.penalty_, self.stiffness_ = (
            share * self.spread_ if getattr(self, name) == "auto" else float(getattr(self, name))
            for name, share in _AUTO.items()
        )
        is_tiny = abs(series.values[0]) < _TINY and 0 < np.abs(series.values).max() < _TINY
        self.lift_ = _LIFT if is_tiny else 1.0
        if self.metric == "cte":
            self.fractions_ = make_rng(self.random_state).random((self.repeats, self.draws))
        self._search = self._build_search()

    def _predict_proba(self, series: SeriesList) -> np.ndarray:
        indices, _ = self._nearest(series, with_distances=False)
        probabilities = np.zeros((len(series), len(self.classes_)))
        probabilities[np.arange(len(series)), self.codes_[indices]] = 1
        return probabilities

    def _nearest(self, series: SeriesList, with_distances: bool) -> tuple[np.ndarray, np.ndarray]:
        if not hasattr(self, "_search"):  # a saved model holds only what it is built from
            self._search = self._build_search()
        indices, distances = self._search.nearest(self._prepare(series), with_distances)
        return indices, distances if self.metric in ("lcss", "cte") else distances / self.lift_

    def _prepare(self, series: SeriesList) -> SeriesList:
        if self.lift_ != 1:
            series = series.with_values(series.values * self.lift_)
        if self.metric == "euclid":
            return SeriesList.from_array(resample(series, self.n_features_in_))
        return series

    def _build_search(self) -> ElasticSearch | ProductSearch | TranslationSearch | TslearnSearch:
        train, level = self._prepare(self.train_), self.level_ * self.lift_
        epsilon, penalty, stiffness = (
            min(value * self.lift_, _HUGE)
            for value in (self.epsilon_, self.penalty_, self.stiffness_)
        )
        radius = None if self.radius is None else int(self.radius)
        if self.engine == "tslearn":
            radius = 0 if self.metric == "euclid" else radius
            return TslearnSearch(train, radius, epsilon if self.metric == "lcss" else None)
        measure: Measure
        match self.metric:
            case "euclid":
                return ProductSearch(train, self.spread_ * self.lift_)
            case "cte":
                return TranslationSearch(train, self.dimension, self.delay, self.fractions_, level)
            case "lcss":
                measure = Lcss(_largest_square_within(epsilon))
            case "twed":
                measure = Twed(penalty, stiffness)
            case "msm":
                measure = Msm(penalty)
            case _:
                measure = Dtw()
        return ElasticSearch(train, measure, radius, level, self.spread_ * self.lift_)


def _largest_square_within(epsilon: float) -> float:
    """The s for which `squared <= s` is tslearn's `sqrt(squared) <= epsilon`, rounding and all."""
    square = epsilon * epsilon
    while math.sqrt(square) > epsilon:
        square = math.nextafter(square, 0)
    while math.sqrt(math.nextafter(square, math.inf)) <= epsilon:
        square = math.nextafter(square, math.inf)
    return square
