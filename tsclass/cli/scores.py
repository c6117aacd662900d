"""`tsclass evaluate` and `tsclass compare`."""

import argparse
import time
from typing import Any

import numpy as np
from sklearn.base import clone
from tabulate import tabulate

from tsclass._core.estimator import deal_by_class
from tsclass._core.saving import load
from tsclass.cli.case_files import CaseFile, Training, read_file
from tsclass.cli.models import classifiers_for, read_training_file
from tsclass.data.cases import spelling
from tsclass.progress import say


def _confusion(truth: np.ndarray, predicted: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """The labels of either side, and counts with a row per true label."""
    keys = [spelling(str(label)) for label in (*truth, *predicted)]
    labels = sorted(set(keys), key=lambda key: (isinstance(key, str), key))
    position = {label: index for index, label in enumerate(labels)}
    counts = np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, tuple(np.reshape([position[key] for key in keys], (2, -1))), 1)
    return labels, counts


def _accuracies(counts: np.ndarray) -> tuple[float, float]:
    """Accuracy, and balanced accuracy: the mean recall of the classes that occur."""
    right, total = counts.diagonal(), counts.sum(axis=1)
    return right.sum() / total.sum(), np.mean(right[total > 0] / total[total > 0])


def _check_labels(test: CaseFile, classes: np.ndarray, name: object) -> None:
    unknown = {spelling(str(label)) for label in test.labels}
    n_labels = len(unknown)
    unknown -= {spelling(str(label)) for label in classes}
    listed = ", ".join(sorted(map(str, unknown))[:5])
    if len(unknown) == n_labels:
        raise ValueError(
            f"{name}: none of its labels ({listed}) occurred in training "
            f"({', '.join(map(str, classes[:5]))}). If they are in another column, give --label."
        )
    if unknown:
        say(f"Note: labels that did not occur in training count as errors: {listed}")


def evaluate(args: argparse.Namespace) -> int:
    model = load(args.model)
    test = read_file(args.file, args, training=Training.of_model(model), labelled=True)
    _check_labels(test, model.classes_, args.file)
    labels, counts = _confusion(test.labels, model.predict(test.series))
    accuracy, balanced = _accuracies(counts)
    print(f"accuracy           {accuracy:.4f}  ({counts.trace()} of {counts.sum()})")
    print(f"balanced accuracy  {balanced:.4f}")
    print("\nconfusion matrix")
    rows = [[label, *row] for label, row in zip(labels, counts, strict=True)]
    print(tabulate(rows, ["true \\ predicted", *labels], disable_numparse=[0]))
    return 0


def _folds(cases: CaseFile, args: argparse.Namespace) -> list[np.ndarray]:
    """The held-out cases of each fold."""
    codes, sizes = np.unique(cases.labels, return_inverse=True, return_counts=True)[1:]
    n_folds = min(args.folds, sizes.max())
    if n_folds < 2:
        raise ValueError(
            "Cross-validation needs two folds and two series of a class; or give TEST."
        )
    return deal_by_class(codes, n_folds, np.random.default_rng(args.seed))


def _subset(cases: CaseFile, chosen: np.ndarray) -> CaseFile:
    return CaseFile(cases.series.take(chosen), cases.labels[chosen], cases.ids[chosen])


def _score(model: Any, splits: Any) -> list[float]:
    truth, predicted, fitting, predicting = [], [], 0.0, 0.0
    for train, test in splits:
        started = time.perf_counter()
        fitted = clone(model).fit(train.series, train.labels)
        fitted_at = time.perf_counter()
        predicted += fitted.predict(test.series).tolist()
        fitting += fitted_at - started
        predicting += time.perf_counter() - fitted_at
        truth += test.labels.tolist()
    return [*_accuracies(_confusion(np.array(truth), np.array(predicted))[1]), fitting, predicting]


def compare(args: argparse.Namespace) -> int:
    models = classifiers_for(args.methods.split(","), args)
    train = read_training_file(args)
    if args.test:
        training = Training.of_file(train)
        test = read_file(args.test, args, training, labelled=True)
        _check_labels(test, training.classes, args.test)
        caption = f"Trained on {len(train.series)} series and tested on {len(test.series)}."
    else:
        folds, everyone = _folds(train, args), np.arange(len(train.series))
        caption = f"{len(folds)}-fold stratified cross-validation; times are totals over the folds."
    rows: list[list[Any]] = []
    for method, model in models.items():
        say(f"Running {method} ...")
        splits = (
            [(train, test)]
            if args.test
            else ((_subset(train, np.delete(everyone, f)), _subset(train, f)) for f in folds)
        )
        try:
            rows.append([method, *_score(model, splits)])
        except (ValueError, MemoryError, FloatingPointError) as error:
            say(f"{method} failed: {error}")
    header = ["method", "accuracy", "balanced accuracy", "fit (s)", "predict (s)"]
    rows.sort(key=lambda row: -row[1])
    print(caption, tabulate(rows, header, floatfmt=("", ".4f", ".4f", ".2f", ".2f")), sep="\n\n")
    return int(len(rows) < len(models))
