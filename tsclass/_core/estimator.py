"""scikit-learn's contract, written once for every transformer and classifier."""

from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from tsclass._core.checks import check_count
from tsclass._core.saving import save
from tsclass._core.series_list import SeriesList, as_series_list, one_series_error
from tsclass._kernels.resampling import resample
from tsclass.data.cases import ChannelsFirst, Training, listed

_OTHER_LENGTH_ADVICE = (
    "Leave out any column that is not part of the series. Classify long recordings in windows "
    "(WindowClassifier, or fit with --window). If the series are whole shapes, such as gestures, "
    "stretch them (model.stretch(X), or --stretch)."
)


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

    channel_axis: int | None = None

    def stretch(self, X: Any) -> list[np.ndarray]:
        """Resample each series that is longer or shorter than any in training, to fit that range.

        That suits shapes, such as gestures. It changes frequencies, for which windows are right.
        """
        series = self._matched_series(X)
        lengths = series.lengths.clip(self.shortest_, self.n_features_in_).tolist()
        cases = (resample(series.part(case, case + 1), n)[0] for case, n in enumerate(lengths))
        return [case.view(ChannelsFirst) if len(case) > 1 else case[0] for case in cases]

    def _check_settings(self) -> None:
        """Refuse bad settings."""

    def _check_state(self) -> None:
        """Refuse a loaded state that `fit` cannot have left, before a kernel meets it."""
        self._check_settings()
        check_count("n_channels_", self.n_channels_, most=2**20)
        check_count("n_features_in_", self.n_features_in_, most=2**31)
        check_count("shortest_", self.shortest_, most=self.n_features_in_)

    def _as_series(self, X: Any, n_channels: int | None = None) -> SeriesList:
        return as_series_list(X, self.channel_axis, n_channels)

    def _training_series(self, X: Any) -> SeriesList:
        self._check_settings()
        for name in ("layout_", "channel_names_"):  # of an earlier fit
            self.__dict__.pop(name, None)
        if names := _column_names(X[0] if isinstance(X, list | tuple) and X else None):
            self.channel_names_ = names
            X = _matched_frames(X, names)
        series = self._as_series(X)
        if (names := _column_names(X)) and len(series) * len(names) == X.size >= len(series.values):
            points = {"values": list(range(len(names)))}
            self.layout_: dict[str, Any] = {"names": names, "form": "case", "roles": points}
        self.n_channels_ = series.n_channels
        self.n_features_in_ = int(series.lengths.max())
        self.shortest_ = int(series.lengths.min())
        return series

    def _matched_series(self, X: Any) -> SeriesList:
        """`X` with the columns and channels of training, by name where it has names."""
        check_is_fitted(self)
        layout, names = getattr(self, "layout_", {}), _column_names(X)
        if names and any(layout.get("names", ())):
            if (
                names != [layout["names"][c] for c in layout["roles"]["values"]]
                or self.n_channels_ > 1
                or layout["form"] != "case"
            ):
                from tsclass.data.read import read_frame

                X = read_frame(X, Training.of_model(self))
                X = [np.atleast_2d(case).view(ChannelsFirst) for case in X]
        elif isinstance(X, list | tuple) and all(
            wanted := getattr(self, "channel_names_", None) or [""]
        ):
            X = _matched_frames(X, wanted)
        series = self._as_series(X, self.n_channels_)
        if series.n_channels != self.n_channels_:
            raise ValueError(
                f"X has {series.n_channels} channels, but {type(self).__name__} was fitted on "
                f"{self.n_channels_}. The axes must be (cases, channels, time)."
            )
        return series

    def _new_series(self, X: Any) -> SeriesList:
        series = self._matched_series(X)
        # A table of another width is more often a mistake, such as a label column, than meant.
        width = int(series.lengths[0])
        is_table = getattr(X, "ndim", 0) > 1 and width in X.shape[1:] and not np.ptp(series.lengths)
        if is_table and self.shortest_ == self.n_features_in_ != width:
            raise ValueError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: all training series had that length. "
                + (str(one_series_error(X.shape)) if width == 1 else _OTHER_LENGTH_ADVICE)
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
        if getattr(X, "shape", ())[1:] == (1,) and len(X) > 1 and y is None:
            raise one_series_error(X.shape)
        self._fit(self._training_series(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self._transform(self._new_series(X))

    def _fit(self, series: SeriesList) -> None:
        """Learn what the images need from the training series."""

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
        if self.n_features_in_ == 1 == np.size(y) < len(series) and y is not None:
            raise one_series_error(np.shape(X))
        self.classes_, codes = encode_labels(y, len(series))
        return series, codes

    def _check_state(self) -> None:
        super()._check_state()
        if self.classes_.ndim != 1 or not 0 < len(set(self.classes_.tolist())) == len(
            self.classes_
        ):
            raise ValueError("classes_ is not a list of distinct labels")

    def _length_tolerance(self) -> float:
        """The factor by which a length may differ from training. docs/api.md has the evidence."""
        return 1.05

    def fits_length(self, lengths: np.ndarray) -> np.ndarray:
        """Whether each length is near enough to those of training for a prediction to hold.

        A model that was trained on unequal lengths has learned to bear as much variation again.
        """
        ratio = max(self.n_features_in_ / self.shortest_, self._length_tolerance())
        is_short = lengths < self.shortest_ / ratio - 2
        return ~is_short & (lengths <= self.n_features_in_ * min(ratio, 1.5) + 2)

    def stretch_if_needed(self, X: Any) -> Any:
        """For a benchmark, which must classify every series of its test split."""
        series = self._matched_series(X)
        return series if self.fits_length(series.lengths).all() else self.stretch(series)

    def _new_series(self, X: Any) -> SeriesList:
        series = super()._new_series(X)
        for case in np.flatnonzero(~self.fits_length(series.lengths)):
            usual = " to ".join(map(str, sorted({self.shortest_, self.n_features_in_})))
            raise ValueError(
                f"Series {case} has {series.lengths[case]} points, and those in training had "
                f"{usual}. {_OTHER_LENGTH_ADVICE}"
            )
        return series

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
        classes, codes = encode_labels(y, n_cases)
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


def _column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def _matched_frames(cases: Any, wanted: list[str]) -> list[Any]:
    """Each DataFrame among `cases` with the channels `wanted`, in that order."""
    matched = []
    for index, case in enumerate(cases):
        if (names := _column_names(case)) and names != wanted and len(names + wanted) > 2:
            if not set(wanted) <= set(names):
                raise ValueError(
                    f"Series {index} has the channels {listed(names)}, not {listed(wanted)}."
                )
            case = case[wanted]
        matched.append(case)
    return matched


def _is_text(classes: np.ndarray) -> bool:
    return all(isinstance(label, str) for label in classes)


def encode_labels(y: Any, n_cases: int) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and len({isinstance(label, str) for label in y}) > 1:
        y = np.array(y, dtype=object)  # NumPy would turn the numbers into text
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_cases:
        raise ValueError(f"X has {n_cases} series but y has {len(labels)} labels.")
    for index, label in enumerate([] if labels.dtype.kind in "biuU" else labels.tolist()):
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
