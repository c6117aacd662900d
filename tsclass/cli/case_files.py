"""Reading the series that a command is given, and writing a CSV row for each."""

import argparse
import csv
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from tsclass.data.options import reading_options
from tsclass.data.read import read_cases
from tsclass.series import Series, as_series

# What a spreadsheet would run as a formula. A lone sign and a plain number are harmless.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]*$)")


class CaseFile(NamedTuple):
    series: Series
    labels: Any
    ids: np.ndarray


def read_file(
    path: Path, args: argparse.Namespace, *, like: Any = None, labelled: bool = False
) -> CaseFile:
    """Read `path`. `like`, a fitted model, helps to tell a label column from a value."""
    hint: dict[str, Any] = {}
    if like is not None:
        is_fixed = like.shortest_ == like.n_features_in_
        hint = {"length": like.n_features_in_ if is_fixed else None, "classes": like.classes_}
    X, labels, ids = read_cases(path, **hint, **reading_options(args))
    if labelled and labels is None:
        raise ValueError(f"{path} has no labels. If one of its columns holds them, give --label.")
    try:
        series = as_series(X)
    except ValueError as error:
        raise ValueError(f"{path}: {error} (Series are counted from 0.)") from error
    if hint.get("length") and (series.lengths != hint["length"]).any():
        other = series.lengths[series.lengths != hint["length"]][0]
        say(f"Note: {path} has series of {other} points; the model was fitted on {hint['length']}.")
    return CaseFile(series, labels, np.arange(1, len(series) + 1) if ids is None else ids)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
