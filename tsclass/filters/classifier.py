"""`RecurrenceFilterClassifier`: the paper's images, read by fixed filters in place of a network."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tsclass._core.estimator import check_choice, check_count, deal_by_class, make_rng
from tsclass._core.hardware import allocate
from tsclass._core.levels import learn_level_scales, mean_and_spread
from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks, thread_count
from tsclass._kernels.resampling import resample, resize
from tsclass.explanation import ExplainingClassifier
from tsclass.filters import pooling
from tsclass.filters.bands import IMAGES, draw_bands
from tsclass.filters.forest import forest_votes, grow_forest
from tsclass.filters.intervals import interval_features
from tsclass.filters.ridge import fit_blend, fit_ridge, linear_scores
from tsclass.progress import progress_bar
from tsclass.recurrence import RecurrencePlot

# Larger training sets are dealt into parts, whose models are averaged. This bounds the memory.
CASES_PER_PART = 4096
_MOST_TREE_FEATURES = 8192
_LEAST_TREES_PER_PART = 50
_POINTS_PER_CHUNK = 2**16


class RecurrenceFilterClassifier(ExplainingClassifier):
    """Fixed random filters over bands of recurrence images, ridge regression, and trees.

    This is our extension, not a method of either paper; docs/filters.md describes it. It needs no
    TensorFlow.

    Parameters
    ----------
    n_bands : int
        The number of bands. Each gives 512 features.
    images : sequence of "values", "changes", "rp" and "rp1"
        The kinds of image that the bands are cut from.
    n_trees : int
        The size of the forest on interval quantiles; 0 leaves it out.
    random_state : int, RandomState, Generator or None
    """

    def __init__(
        self,
        n_bands: int = 96,
        *,
        images: Sequence[str] = tuple(IMAGES),
        n_trees: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_bands = n_bands
        self.images = images
        self.n_trees = n_trees
        self.random_state = random_state

    def _fit(self, series: SeriesList, codes: np.ndarray) -> None:
        check_count("n_bands", self.n_bands)
        check_count("n_trees", self.n_trees, 0)
        if isinstance(self.images, str) or len(self.images) == 0:
            raise ValueError(f"images must be a list such as ['rp', 'rp1']; got {self.images!r}.")
        for image in self.images:
            check_choice("each of images", image, IMAGES)
        rng = make_rng(self.random_state)
        self._learn_scales(series)
        self._draw_features(pooling.draw_bias_sample(series, rng), rng)

        n_parts, n_classes = math.ceil(len(series) / CASES_PER_PART), len(self.classes_)
        n_trees = self.n_trees and max(self.n_trees // n_parts, _LEAST_TREES_PER_PART)
        held_out = np.zeros((2, len(series), n_classes))
        self.weights_ = np.zeros((n_classes, self._n_features), np.float32)
        self.intercepts_, self.forests_ = np.zeros(n_classes), []
        with progress_bar(len(series), "fitting") as bar:
            for cases in deal_by_class(codes, n_parts, rng):
                features, tree_features = self._training_features(series.take(cases))
                targets = np.eye(n_classes, dtype=np.float32)[codes[cases]]
                weights, intercepts, held_out[0, cases] = fit_ridge(features, targets)
                self.weights_ += weights / n_parts
                self.intercepts_ += intercepts / n_parts
                if n_trees:
                    nodes, roots, held_out[1, cases] = grow_forest(
                        tree_features, codes[cases], n_classes, n_trees, rng
                    )
                    self.forests_.append([nodes, roots])
                del features, tree_features
                bar.update(len(cases))
        self.blend_ = fit_blend(held_out, codes)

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
        self.filters_ = pooling.draw_filters(len(self.bands_), rng)
        for form, chosen in self._bands_by_form(self._forms(sample)):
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

    def _bands_by_form(
        self, forms: dict[tuple[bool, bool], SeriesList]
    ) -> Iterator[tuple[SeriesList, np.ndarray]]:
        for (normalized, stretched), form in forms.items():
            reads = (self.bands_["normalized"] == normalized) & (
                self.bands_["stretched"] == stretched
            )
            yield form, np.flatnonzero(reads)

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
        self, series: SeriesList, features: np.ndarray, for_trees: np.ndarray
    ) -> None:
        forms = self._forms(series)
        by_band = features.reshape(len(series), len(self.bands_), -1)
        for form, chosen in self._bands_by_form(forms):
            pooling.pool_responses(form, self.bands_, chosen, self.filters_, by_band)
        if len(self.tree_columns_):
            self._interval_features(forms, series).take(self.tree_columns_, axis=1, out=for_trees)

    def _empty_features(self, n_cases: int) -> tuple[np.ndarray, np.ndarray]:
        features = allocate((n_cases, self._n_features), np.float32, "Features")
        return features, np.empty((n_cases, len(self.tree_columns_)), np.float32)

    def _for_chunks(self, work: Callable[[int, int], None], series: SeriesList, what: str) -> None:
        points = max(self.length_, int(series.lengths.mean())) * series.n_channels
        chunk = min(128, _POINTS_PER_CHUNK // points, math.ceil(len(series) / thread_count()))
        for_chunks(work, len(series), max(1, chunk), what)

    def _training_features(self, series: SeriesList) -> tuple[np.ndarray, np.ndarray]:
        features, for_trees = self._empty_features(len(series))

        def fill(start: int, stop: int) -> None:
            rows = slice(start, stop)
            self._fill_features(series.part(start, stop), features[rows], for_trees[rows])

        self._for_chunks(fill, series, "filtering")
        return features, for_trees

    def _logits(self, series: SeriesList) -> np.ndarray:
        n_classes = len(self.classes_)
        logits = np.empty((len(series), n_classes))

        def fill(start: int, stop: int) -> None:
            features, for_trees = self._empty_features(stop - start)
            self._fill_features(series.part(start, stop), features, for_trees)
            scores = linear_scores(features, self.weights_) + self.intercepts_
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
