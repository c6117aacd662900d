"""scikit-learn's contract, written once for every transformer and classifier."""

from collections.abc import Collection
from numbers import Integral, Real
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from tsclass._core.saving import save
from tsclass._core.series_list import SeriesList, as_series_list

LARGEST_IMAGE = 2048


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not any(value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(
    name: str, value: object, least: int = 1, *, most: float = np.inf, also: Collection[object] = ()
) -> None:
    """Require a whole number from `least` to `most`, or one of `also`."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value <= most) and value not in also:  # type: ignore[operator]
        bounds = f">= {least}" if most == np.inf else f"from {least} to {most}"
        others = "".join(f" or {other!r}" for other in also)
        raise ValueError(f"{name} must be a whole number {bounds}{others}; got {value!r}.")


def check_non_negative(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number >= 0; got {value!r}.")


def make_rng(random_state: Any) -> np.random.Generator:
    """Turn a `random_state` into a generator. None draws from the system, not from global state."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def deal_by_class(codes: np.ndarray, n_parts: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The cases of each part. Unlike StratifiedKFold, it takes classes of any size in silence."""
    by_class = np.lexsort([rng.random(len(codes)), codes])
    return [by_class[part::n_parts] for part in range(n_parts)]


class SeriesEstimator(BaseEstimator):
    """Takes `X` in any form that `as_series_list` accepts.

    Learned state ends in `_`, and is plain data, so that it can be saved without pickling.
    """

    def _training_series(self, X: Any) -> SeriesList:
        series = as_series_list(X)
        self.__dict__.pop("channel_names_", None)  # of an earlier fit from a file
        self.n_channels_ = series.n_channels
        self.n_features_in_ = int(series.lengths.max())
        self.shortest_ = int(series.lengths.min())
        return series

    def _new_series(self, X: Any) -> SeriesList:
        check_is_fitted(self)
        series = as_series_list(X)
        if series.n_channels != self.n_channels_:
            raise ValueError(
                f"X has {series.n_channels} channels, but {type(self).__name__} was fitted on "
                f"{self.n_channels_}. The axes must be (cases, channels, time)."
            )
        # A table of another width is more often a mistake, such as a label column, than meant.
        width = X.shape[-1] if getattr(X, "ndim", 0) > 1 else None
        if self.shortest_ == self.n_features_in_ != width and (series.lengths == width).all():
            raise ValueError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: all training series had that length. "
                "If the series really have another length, pass them as a list: list(X)."
            )
        return series

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags


class SeriesTransformer(TransformerMixin, SeriesEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns each series into a float32 array with the channels last."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(self._training_series(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._transform(self._new_series(X))

    def _fit(self, series: SeriesList) -> None:
        raise NotImplementedError

    def _transform(self, series: SeriesList) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class SeriesClassifier(ClassifierMixin, SeriesEstimator):
    """Encodes labels and validates series; subclasses see class numbers and `SeriesList`."""

    why_not_savable: ClassVar[str | None] = None

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(*self._training_cases(X, y))
        return self

    def _training_cases(self, X: Any, y: Any) -> tuple[SeriesList, np.ndarray]:
        series = self._training_series(X)
        self.classes_, codes = _encode_labels(y, len(series))
        return series, codes

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities of shape (cases, classes), in the order of `classes_`."""
        return self._predict_proba(self._new_series(X))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. Unlike scikit-learn's, it takes any labels that `fit` takes, such as 0.5."""
        best = self.predict_proba(X).argmax(axis=1)
        is_right = self._label_matches(y, len(best))[np.arange(len(best)), best]
        return float(np.average(is_right, weights=sample_weight))

    def _label_matches(self, y: Any, n_cases: int) -> np.ndarray:
        """Whether each case's label is each of `classes_`: shape (cases, classes)."""
        classes, codes = _encode_labels(y, n_cases)
        if _is_text(classes) != _is_text(self.classes_):
            raise ValueError(
                f"y has labels like {classes[0]!r}, but the model has {self.classes_[0]!r}: "
                "one is text and the other is not."
            )
        return (classes[:, None] == self.classes_)[codes]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one file, which `tsclass.load` reads."""
        check_is_fitted(self)
        if self.why_not_savable:
            raise ValueError(self.why_not_savable)
        save(self, path)

    def _fit(self, series: SeriesList, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _predict_proba(self, series: SeriesList) -> np.ndarray:
        raise NotImplementedError


def _is_text(classes: np.ndarray) -> bool:
    return all(isinstance(label, str) for label in classes)


def _encode_labels(y: Any, n_cases: int) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, dtype=object)  # NumPy would turn the numbers into text
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_cases:
        raise ValueError(f"X has {n_cases} series but y has {len(labels)} labels.")
    for index, label in enumerate(labels.tolist()):
        if str(label) in ("None", "nan", "<NA>", "NaT", "inf", "-inf") and type(label) is not str:
            raise ValueError(f"Label {index} is missing or infinite: y contains {label!r}.")
    if labels.dtype == object:
        ordered = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
        code_of = {label: code for code, label in enumerate(ordered)}
        return np.fromiter(ordered, object), np.array([code_of[label] for label in labels])
    classes, codes = np.unique(labels, return_inverse=True)
    if labels.dtype.kind == "f" and len(classes) > max(2, n_cases / 2) and (classes % 1).any():
        raise ValueError("Unknown label type: y looks continuous, and a classifier needs classes.")
    return classes, codes
