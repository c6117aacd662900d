"""`RecurrenceFilterClassifier`: the paper's images, read by fixed filters in place of a network."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any, Self

import numpy as np

from tsclass._core.checks import check_array_of, check_choice, check_count
from tsclass._core.estimator import deal_by_class, encode_labels, make_rng
from tsclass._core.hardware import allocate, require_memory
from tsclass._core.levels import learn_level_scales, mean_and_spread
from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks, one_blas_thread, thread_count
from tsclass._core.weights import weigh
from tsclass._kernels.resampling import resample, resize
from tsclass.explanation import ExplainingClassifier
from tsclass.filters import pooling, ridge
from tsclass.filters.bands import IMAGES, check_bands, draw_bands
from tsclass.filters.forest import FOLDS, check_forest, forest_votes, grow_forest
from tsclass.filters.intervals import interval_features
from tsclass.filters.snippets import hide_own_matches
from tsclass.progress import progress_bar
from tsclass.recurrence import RecurrencePlot

# Larger training sets are dealt into parts, whose models are averaged. This bounds the memory.
CASES_PER_PART = 4096
# Many parts share the bands out in groups, so that each part takes less time.
_MOST_BAND_GROUPS, _PARTS_PER_GROUP = 4, 3
_MOST_TREE_FEATURES = 8192
_LEAST_TREES_PER_PART = 50
_LEAST_CASES_OF_A_CLASS = 16
_POINTS_PER_CHUNK = 2**16
# After a small product, BLAS's idle threads spin for longer than they helped.
_FEWEST_CASES_FOR_BLAS_THREADS = 1000


class RecurrenceFilterClassifier(ExplainingClassifier):
    """Fixed random filters over bands of recurrence images, and ridge regression.

    This is our extension, not a method of either paper; docs/filters.md describes it. It needs no
    TensorFlow.

    Parameters
    ----------
    n_bands : int
        The number of bands. Each gives 512 features.
    images : sequence of "values", "changes", "rp", "rp1" and "crp"
        The kinds of image that the bands are cut from.
    n_trees : int
        The size of an added forest on interval quantiles. It seldom helps.
    class_weight : "balanced", dict or None
        "balanced" makes a rare class count as much as a common one.
    random_state : int, RandomState, Generator or None
    """

    squashing_: Any = None  # models of formats 1 and 2 are linear in their features

    def __init__(
        self,
        n_bands: int = 96,
        *,
        images: Sequence[str] = tuple(IMAGES),
        n_trees: int = 0,
        class_weight: Any = None,
        random_state: Any = None,
        channel_axis: int | None = None,
    ) -> None:
        self.n_bands = n_bands
        self.images = images
        self.n_trees = n_trees
        self.class_weight = class_weight
        self.random_state = random_state
        self.channel_axis = channel_axis

    def _check_settings(self) -> None:
        check_count("n_bands", self.n_bands)
        check_count("n_trees", self.n_trees, 0)
        if isinstance(self.images, str) or len(self.images) == 0:
            raise ValueError(f"images must be a list such as ['rp', 'rp1']; got {self.images!r}.")
        for image in self.images:
            check_choice("each of images", image, IMAGES)

    def _check_state(self) -> None:
        super()._check_state()
        channels, n_classes = (self.n_channels_,), len(self.classes_)
        check_count("length_", self.length_, self.shortest_, most=self.n_features_in_)
        check_bands(self.bands_, self.length_, self.n_channels_)
        check_array_of("filters_", self.filters_, np.float32, pooling.table_shape(self.bands_))
        if self.squashing_ is not None:
            check_array_of("squashing_", self.squashing_, np.float32, (2, self._n_features))
        check_array_of("weights_", self.weights_, np.float32, (n_classes, self._n_features))
        check_array_of("intercepts_", self.intercepts_, float, (n_classes,))
        check_array_of("blend_", self.blend_, float, (2,), 0)
        check_array_of("level_", self.level_, float, channels)
        check_array_of("unit_", self.unit_, float, channels, 1e-323)
        require_memory(500 * self.n_channels_ * self.length_, "The features of one series")
        flat = SeriesList.from_array(np.zeros((1, *channels, self.length_)))
        available = (
            self._interval_features(self._forms(flat), flat).shape[1] if self.forests_ else 0
        )
        check_array_of("tree_columns_", self.tree_columns_, np.int64, (None,), 0, available - 1)
        for nodes, roots in self.forests_:
            check_forest(nodes, roots, len(self.tree_columns_), n_classes)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Train. With `groups`, such as subjects, the probabilities are those for a new group."""
        series, codes = self._training_cases(X, y)
        groups = None if groups is None else encode_labels(groups, len(series))[1]
        cases, weights = weigh(self, series, codes, sample_weight)
        if cases is not None:
            series, codes = series.take(cases), codes[cases]
            groups = None if groups is None else groups[cases]
        self._fit(series, codes, weights, _calibration_folds(codes, groups))
        return self

    def _fit(
        self, series: SeriesList, codes: np.ndarray, weights: Any = None, folds: Any = None
    ) -> None:
        rng = make_rng(self.random_state)
        self._learn_scales(series)
        self._draw_features(pooling.draw_bias_sample(series, rng), rng)

        parts, n_classes = _parts(codes, rng), len(self.classes_)
        n_trees = self.n_trees and max(self.n_trees // len(parts), _LEAST_TREES_PER_PART)
        n_groups = min(max(len(parts) // _PARTS_PER_GROUP, 1), _MOST_BAND_GROUPS, len(self.bands_))
        by_band = len(self.bands_), pooling.FEATURES_PER_BAND
        slopes, squashing = (np.zeros((n, *by_band), np.float32) for n in (n_classes, 2))
        self.intercepts_, self.forests_ = np.zeros(n_classes), []
        blas = one_blas_thread() if len(series) < _FEWEST_CASES_FOR_BLAS_THREADS else nullcontext()
        with blas, progress_bar(sum(map(len, parts)), "fitting") as bar:
            for index, cases in enumerate(parts):
                group = slice(index % n_groups, None, n_groups)
                features, for_trees = self._training_features(series.take(cases), group)
                if index < n_groups:
                    squashing[:, group] = ridge.learn_squashing(features).reshape(2, -1, by_band[1])
                ridge.squash(features, np.ascontiguousarray(squashing[:, group]).reshape(2, -1))
                targets = np.eye(n_classes, dtype=np.float32)[codes[cases]]
                own_weights, own_folds = (None if a is None else a[cases] for a in (weights, folds))
                votes = np.zeros(targets.shape)
                if n_trees:
                    *forest, votes = grow_forest(
                        for_trees, codes[cases], n_classes, n_trees, rng, own_folds
                    )
                    self.forests_.append(forest)
                if index == 0:
                    penalty = self._calibrate(features, targets, votes, own_weights, own_folds)
                own_slopes, intercepts = ridge.fit_ridge(features, targets, penalty, own_weights)
                slopes[:, group] += own_slopes.reshape(n_classes, -1, by_band[1]) / len(parts)
                self.intercepts_ += intercepts / len(parts)
                del features, for_trees
                bar.update(len(cases))
        self.weights_, self.squashing_ = slopes.reshape(n_classes, -1), squashing.reshape(2, -1)

    def _calibrate(
        self, features: np.ndarray, targets: np.ndarray, votes: np.ndarray, weights: Any, folds: Any
    ) -> float:
        """Fit the blend to held-out scores and `votes`, and return the ridge's best penalty."""
        penalty, scores = ridge.cross_validate_ridge(features, targets, weights, folds)
        both, codes = np.array([scores, votes]), targets.argmax(axis=1)
        self.blend_, shifts = ridge.fit_blend(both, codes, weights, folds)
        self.intercepts_ += shifts / self.blend_[0]
        return penalty

    def _length_tolerance(self) -> float:
        return 1.1

    def _learn_scales(self, series: SeriesList) -> None:
        mean, spread = mean_and_spread(series)
        self.length_ = int(np.median(series.lengths))
        self.levels_vary_ = bool(np.isfinite(learn_level_scales(series)[1]).any())
        self.level_ = np.median(mean, axis=0)
        # The first of these that is not zero; some or all of the series may be flat.
        units = [np.median(spread, axis=0), spread.mean(axis=0), np.ptp(mean, axis=0) / 10]
        self.unit_ = np.select([unit > 0 for unit in units], units, 1.0)

    def _draw_features(self, sample: SeriesList, rng: np.random.Generator) -> None:
        self.bands_ = draw_bands(self.images, self.n_bands, self.length_, self.n_channels_, rng)
        self.filters_ = pooling.draw_filters(self.bands_, rng)
        for form, chosen in _bands_by_form(self.bands_, self._forms(sample)):
            pooling.set_biases(form, self.bands_, chosen, self.filters_, rng)
        one = sample.part(0, 1)
        available = self._interval_features(self._forms(one), one).shape[1] if self.n_trees else 0
        self.tree_columns_ = rng.permutation(available)[:_MOST_TREE_FEATURES]

    @property
    def _n_features(self) -> int:
        return len(self.bands_) * pooling.FEATURES_PER_BAND

    def _forms(self, series: SeriesList) -> dict[tuple[bool, bool], SeriesList]:
        """The series by (normalised, stretched).

        Level, amplitude and duration are the class in some data and a nuisance in other data, so
        some bands see each and some do not.
        """
        mean, spread = mean_and_spread(series)
        shape = series.values - series.at_each_point(mean)
        shape /= series.at_each_point(np.where(spread > 0, spread, 1))
        gain = np.minimum(spread, 1e4 * self.unit_) / self.unit_
        with np.errstate(over="ignore"):
            level = 3 * np.arcsinh(np.clip((mean - self.level_) / (3 * self.unit_), -1e30, 1e30))
        whole = shape * series.at_each_point(gain) + series.at_each_point(level)
        forms = {}
        for normalized, values in ((True, shape), (False, whole)):
            forms[normalized, False] = series.with_values(values)
            stretched = resample(forms[normalized, False], self.length_)
            forms[normalized, True] = SeriesList.from_array(stretched)
        return forms

    def _interval_features(
        self, forms: dict[tuple[bool, bool], SeriesList], series: SeriesList
    ) -> np.ndarray:
        normalizations = (True, False) if self.levels_vary_ else (True,)
        blocks = [resample(forms[normalized, True], self.length_) for normalized in normalizations]
        features = interval_features(np.hstack(blocks))
        if self.shortest_ == self.n_features_in_:
            return features
        # A node tries only some of the columns, so one column of lengths would seldom be seen.
        lengths = np.tile(series.lengths[:, None], features.shape[1] // 100 + 1)
        return np.hstack([features, lengths], dtype=np.float32)

    def _fill_features(
        self, series: SeriesList, group: slice, by_band: np.ndarray, for_trees: np.ndarray
    ) -> None:
        forms = self._forms(series)
        bands, filters = (np.ascontiguousarray(a[group]) for a in (self.bands_, self.filters_))
        for form, chosen in _bands_by_form(bands, forms):
            pooling.pool_responses(form, bands, chosen, filters, by_band)
        if len(self.tree_columns_):
            self._interval_features(forms, series).take(self.tree_columns_, axis=1, out=for_trees)

    def _empty_features(self, n_cases: int, group: slice) -> tuple[np.ndarray, np.ndarray]:
        shape = n_cases, len(self.bands_[group]), pooling.FEATURES_PER_BAND
        for_trees = np.empty((n_cases, len(self.tree_columns_)), np.float32)
        return allocate(shape, np.float32, "Features"), for_trees

    def _for_chunks(self, work: Callable[[int, int], None], series: SeriesList, what: str) -> None:
        points = max(self.length_, int(series.lengths.mean())) * series.n_channels
        chunk = min(128, _POINTS_PER_CHUNK // points, math.ceil(len(series) / thread_count()))
        for_chunks(work, len(series), max(1, chunk), what)

    def _training_features(self, series: SeriesList, group: slice) -> tuple[np.ndarray, np.ndarray]:
        by_band, for_trees = self._empty_features(len(series), group)

        def fill(start: int, stop: int) -> None:
            rows = slice(start, stop)
            self._fill_features(series.part(start, stop), group, by_band[rows], for_trees[rows])

        self._for_chunks(fill, series, "filtering")
        hide_own_matches(by_band, np.flatnonzero(self.bands_[group]["n_rows"] == 0))
        return by_band.reshape(len(series), -1), for_trees

    def _logits(self, series: SeriesList) -> np.ndarray:
        n_classes = len(self.classes_)
        logits = np.empty((len(series), n_classes))

        def fill(start: int, stop: int) -> None:
            by_band, for_trees = self._empty_features(stop - start, slice(None))
            self._fill_features(series.part(start, stop), slice(None), by_band, for_trees)
            features = by_band.reshape(stop - start, -1)
            if self.squashing_ is not None:
                ridge.squash(features, self.squashing_)
            scores = ridge.linear_scores(features, self.weights_) + self.intercepts_
            logits[start:stop] = self.blend_[0] * scores
            for nodes, roots in self.forests_:
                votes = forest_votes(nodes, roots, for_trees, n_classes)
                logits[start:stop] += self.blend_[1] * votes / len(self.forests_)

        self._for_chunks(fill, series, "predicting")
        return logits - logits.mean(axis=1, keepdims=True)

    def _image_and_heat(
        self, case: np.ndarray, code: int, score: float, relevance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The series' recurrence plot, on which a pixel has the mean weight of its two times."""
        plot = RecurrencePlot("rp", 100, dimension=1, delay=1)
        coarse = resize(relevance, (plot.size,))
        heat = np.add.outer(coarse, coarse) / 2
        return plot.fit_transform([case])[0], heat, score - float(heat.mean())


def _bands_by_form(
    bands: np.ndarray, forms: dict[tuple[bool, bool], SeriesList]
) -> Iterator[tuple[SeriesList, np.ndarray]]:
    for (normalized, stretched), form in forms.items():
        reads = (bands["normalized"] == normalized) & (bands["stretched"] == stretched)
        yield form, np.flatnonzero(reads)


def _parts(codes: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Stratified parts. Each has a few cases of every class, or the others would outvote it."""
    parts = deal_by_class(codes, math.ceil(len(codes) / CASES_PER_PART), rng)
    counts = np.bincount(codes)
    least = int(np.clip(CASES_PER_PART // (4 * len(counts)), 1, _LEAST_CASES_OF_A_CLASS))
    for code in np.flatnonzero(counts < least * len(parts)) if len(parts) > 1 else []:
        members = np.flatnonzero(codes == code)
        for index, part in enumerate(parts):
            others = rng.permutation(np.setdiff1d(members, part))
            parts[index] = np.append(part, others[: max(0, least - len(members) + len(others))])
    return parts


def _calibration_folds(codes: np.ndarray, groups: np.ndarray | None) -> np.ndarray | None:
    """Folds of whole groups; None if most classes lie in one, which then cannot be held out."""
    if groups is None:
        return None
    folds = np.unique(groups, return_inverse=True)[1]
    # Dealing the groups in order of class spreads each class over the folds.
    by_class = np.argsort(codes[np.unique(folds, return_index=True)[1]], kind="stable")
    folds = np.argsort(by_class)[folds] % FOLDS
    return folds if ridge.can_be_held_out(codes, folds).mean() > 0.5 else None
