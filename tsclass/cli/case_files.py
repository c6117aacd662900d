"""Reading the series that a command is given, and writing a CSV row for each."""

import argparse
import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from tsclass._core.series_list import SeriesList, as_series_list
from tsclass.cli.reading_options import reading_options
from tsclass.data.read import read_cases
from tsclass.progress import say

# What a spreadsheet would run as a formula. A lone sign and a plain number are harmless.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]*$)")


class CaseFile(NamedTuple):
    series: SeriesList
    labels: Any
    ids: np.ndarray
    channel_names: list[str] | None = None


class Training(NamedTuple):
    """What a later file is read against: it tells a label column from a value, for one."""

    shortest: int
    longest: int
    classes: np.ndarray
    channel_names: list[str] | None

    @classmethod
    def of_model(cls, model: Any) -> "Training":
        names = getattr(model, "channel_names_", None)  # only `tsclass fit` knows them
        return cls(model.shortest_, model.n_features_in_, model.classes_, names)

    @classmethod
    def of_file(cls, cases: CaseFile) -> "Training":
        lengths = cases.series.lengths.tolist()
        return cls(min(lengths), max(lengths), np.unique(cases.labels), cases.channel_names)


def read_file(
    path: Path, args: argparse.Namespace, training: Training | None = None, labelled: bool = False
) -> CaseFile:
    length = training.longest if training and training.shortest == training.longest else None
    classes = training.classes if training else None
    X, labels, ids, names = read_cases(
        path, length=length, classes=classes, **reading_options(args)
    )
    if labelled and labels is None:
        raise ValueError(f"{path} has no labels. If one of its columns holds them, give --label.")
    wanted = training.channel_names if training else None
    if names and wanted and names != wanted and len(wanted) > 1 and all(names + wanted):
        if sorted(names) != sorted(set(wanted)):
            raise ValueError(
                f"{path} has the channels {', '.join(names)}; training had {', '.join(wanted)}."
            )
        X = [case[[names.index(name) for name in wanted]] for case in X]
    try:
        series = as_series_list(X)
    except ValueError as error:
        raise ValueError(f"{path}: {error} (Series are counted from 0.)") from error
    if length and (others := series.lengths[series.lengths != length]).size:
        say(f"Note: {path} has series of {others[0]} points; those in training had {length}.")
    return CaseFile(series, labels, np.arange(1, len(series) + 1) if ids is None else ids, names)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
