"""`tsclass evaluate` and `tsclass compare`."""

import argparse
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from tabulate import tabulate

from tsclass._core.output import as_csv, write_text
from tsclass._core.saving import load
from tsclass.cli.case_files import CaseFile, probabilities, read_file, read_for
from tsclass.cli.folds import make_folds
from tsclass.cli.models import classifiers_for, read_training_file
from tsclass.data.cases import listed, spelling
from tsclass.progress import say
from tsclass.report.metrics import confusion, scores
from tsclass.windows import fit_with

_FILES = ("scores.csv", "classes.csv", "confusion.csv", "predictions.csv")


class _Truth:
    """A file's labels as numbers, among the classes of either the file or training."""

    def __init__(self, file: CaseFile, trained: np.ndarray, name: object) -> None:
        own, codes = np.unique(file.labels, return_inverse=True)
        keys, known = ([spelling(str(label)) for label in side] for side in (own, trained))
        if set(keys).isdisjoint(known):
            raise ValueError(
                f"{name}: none of its labels ({listed(own)}) occurred in training "
                f"({listed(trained)}). If they are in another column, give --label."
            )
        if unknown := [key for key in keys if key not in known]:
            say(f"Note: labels that did not occur in training count as errors: {listed(unknown)}")
        self.file, self.classes = (
            file,
            sorted({*keys, *known}, key=lambda k: (isinstance(k, str), k)),
        )
        self.codes = self.places(own)[codes]
        self.majority = np.bincount(self.codes).max() / len(codes)

    def places(self, labels: np.ndarray) -> np.ndarray:
        return np.array([self.classes.index(spelling(str(label))) for label in labels])


@dataclass
class _Result:
    method: str
    truth: _Truth
    folds: np.ndarray
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def __post_init__(self) -> None:
        self.shares = np.zeros((len(self.folds), len(self.truth.classes)))

    def add(self, rows: np.ndarray, model: Any, shares: np.ndarray) -> None:
        self.shares[np.ix_(rows, self.truth.places(model.classes_))] = shares

    def confusion(self) -> np.ndarray:
        return confusion(self.truth.codes, self.shares.argmax(axis=1), len(self.truth.classes))

    def scores(self) -> dict[str, Any]:
        truth, predicted = self.truth.codes, self.shares.argmax(axis=1)
        by_fold = np.bincount(self.folds, truth == predicted) / np.bincount(self.folds)
        return {
            "method": self.method,
            **scores(truth, predicted, self.shares),
            "accuracy_sd": by_fold.std(ddof=1) if len(by_fold) > 1 else np.nan,
            "mean_confidence": self.shares.max(axis=1).mean(),
            "majority_accuracy": self.truth.majority,
            "fit_seconds": self.seconds[0],
            "predict_seconds": self.seconds[1],
        }

    def by_class(self) -> list[list[Any]]:
        counts = self.confusion()
        with np.errstate(invalid="ignore"):
            shares = (counts.diagonal() / counts.sum(axis=axis) for axis in (1, 0))
            return list(
                map(list, zip(self.truth.classes, counts.sum(axis=1), *shares, strict=True))
            )

    def details(self) -> str:
        rows = [
            [label, *row] for label, row in zip(self.truth.classes, self.confusion(), strict=True)
        ]
        return "{}\n\nconfusion matrix\n{}".format(
            tabulate(
                _cleaned(self.by_class()),
                ["class", "cases", "recall", "precision"],
                floatfmt=".4f",
                disable_numparse=[0],
            ),
            tabulate(rows, ["true \\ predicted", *self.truth.classes], disable_numparse=[0]),
        )


def _cleaned(rows: Any) -> list[list[Any]]:
    """Six decimals, and nothing for what is undefined."""
    return [
        [(None if np.isnan(x) else round(float(x), 6)) if isinstance(x, float) else x for x in row]
        for row in rows
    ]


def _prepare_folder(folder: Path | None) -> None:
    for path in (folder / name for name in _FILES) if folder else ():
        if path.exists() and not path.read_bytes().startswith(b"method,"):
            raise ValueError(
                f"{path} is not tsclass's and would be replaced; choose another --out."
            )
        path.parent.mkdir(parents=True, exist_ok=True)


def _write_files(results: list[_Result], folder: Path) -> None:
    truth = results[0].truth
    classes, groups = np.array(truth.classes, object), truth.file.each(truth.file.cases.groups)
    columns = truth.file.places() | ({} if groups is None else {"group": groups})
    columns |= {"fold": results[0].folds + 1, "label": classes[truth.codes]}
    tables: list[list[Any]] = [
        [list(results[0].scores())],
        [["method", "class", "cases", "recall", "precision"]],
        [["method", "true", *classes]],
        [["method", *columns, "predicted", *(f"p({label})" for label in classes)]],
    ]
    for result in results:
        predicted, name = classes[result.shares.argmax(axis=1)], result.method
        tables[0] += _cleaned([result.scores().values()])
        tables[1] += _cleaned([name, *row] for row in result.by_class())
        tables[2] += ([name, c, *row] for c, row in zip(classes, result.confusion(), strict=True))
        rows = zip(*columns.values(), predicted, *result.shares.round(6).T.tolist(), strict=True)
        tables[3] += ([name, *row] for row in rows)
    for name, table in zip(_FILES, tables, strict=True):
        write_text(folder / name, as_csv(table))
    say(f"Wrote {', '.join(_FILES)} in {folder}")


def evaluate(args: argparse.Namespace) -> int:
    model = load(args.model, args.trust)
    _prepare_folder(args.out)
    test = read_for(model, args, needs_labels=True)
    result = _Result(
        args.model.stem, _Truth(test, model.classes_, args.file[0]), np.zeros(len(test), int)
    )
    started = time.perf_counter()
    result.add(np.arange(len(test)), model, probabilities(model, test))
    result.seconds = [np.nan, time.perf_counter() - started]
    found, unit = result.scores(), "" if test.windows is None else " windows"
    right = f"{result.confusion().trace()} of {len(test)}{unit}"
    print(f"accuracy           {found['accuracy']:.4f}  ({right})")
    print(f"balanced accuracy  {found['balanced_accuracy']:.4f}")
    print(f"AUC                {found['auc']:.4f}".replace("nan", "undefined"))
    print(f"majority class     {result.truth.majority:.4f}\n\n{result.details()}")
    if args.out:
        _write_files([result], args.out)
    return 0


def _fit(model: Any, file: CaseFile, rows: np.ndarray) -> Any:
    groups, weights = file.each(file.cases.groups), file.each(file.cases.weights)
    if file.windows is not None:
        codes = np.unique(file.labels[rows], return_inverse=True)[1]
        groups = file.windows.subset(rows).independent_units(codes, file.cases.groups)
    elif groups is not None:
        groups = groups[rows]
    weights = None if weights is None else weights[rows]
    return fit_with(
        clone(model), file.take(rows), file.labels[rows], groups=groups, sample_weight=weights
    )


def _run(model: Any, train: CaseFile, result: _Result, may_stretch: bool) -> None:
    test = result.truth.file
    for fold in range(result.folds.max() + 1):
        rows = np.flatnonzero(result.folds == fold)
        is_held_out = result.folds == fold if test is train else np.zeros(len(train), bool)
        if test is train and train.windows is not None:
            is_held_out = train.windows.overlapping(rows)
        if is_held_out.all():
            raise ValueError("every window overlaps a held-out one; use a shorter --window.")
        started = time.perf_counter()
        fitted = _fit(model, train, np.flatnonzero(~is_held_out))
        fitted_at, series = time.perf_counter(), test.take(rows)
        result.add(
            rows,
            fitted,
            fitted.predict_proba(fitted.stretch_if_needed(series) if may_stretch else series),
        )
        result.seconds[0] += fitted_at - started
        result.seconds[1] += time.perf_counter() - fitted_at


def compare(args: argparse.Namespace) -> int:
    models = classifiers_for(args.methods.split(","), args)
    _prepare_folder(args.out)
    has_test = len(args.train) == 2
    test = train = read_training_file(args.train[:1] if has_test else args.train, args, models)
    if has_test:
        test = read_file(args.train[1:], args, train.as_training(), args.step, needs_labels=True)
        unit = "windows" if args.window else "series"
        folds, caption = (
            np.zeros(len(test), int),
            f"Trained on {len(train)} {unit} and tested on {len(test)}.",
        )
        sides = [set(() if f.cases.groups is None else f.cases.groups) for f in (train, test)]
        if both := sides[0] & sides[1]:
            caption += f" These groups are in both files: {listed(sorted(both))}."
    else:
        folds, caption = make_folds(train, args.folds, args.seed)
        caption += " Times are totals over the folds."
    truth, results = _Truth(test, np.unique(train.labels), args.train[-1]), []
    for method, model in models.items():
        say(f"Running {method} ...")
        try:
            _run(
                model, train, result := _Result(method, truth, folds), args.stretch or not has_test
            )
            results.append(result)
        except (ValueError, MemoryError, FloatingPointError) as error:
            say(f"{method} failed: {error}")
    if results:
        results.sort(key=lambda result: -result.confusion().trace())
        shown = {
            "method": "method", "accuracy": "accuracy", "balanced_accuracy": "balanced accuracy",
            "auc": "AUC", "accuracy_sd": "sd over folds", "fit_seconds": "fit (s)",
            "predict_seconds": "predict (s)",
        }  # fmt: skip
        rows = _cleaned(map(result.scores().get, shown) for result in results)
        print(
            f"{caption}\nThe majority class scores {truth.majority:.4f}.",
            *(f"{result.method}\n{result.details()}" for result in results),
            tabulate(rows, list(shown.values()), floatfmt=["", *[".4f"] * 4, ".2f", ".2f"]),
            sep="\n\n",
        )
        if args.out:
            _write_files(results, args.out)
    return int(len(results) < len(models))
