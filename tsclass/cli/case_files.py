"""Reading the series that a command is given, and writing a CSV row for each."""

import argparse
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsclass._core.series_list import SeriesList, as_series_list
from tsclass.cli.file_options import file_options
from tsclass.data.cases import Cases, Training, listed
from tsclass.data.read import read_cases
from tsclass.progress import say
from tsclass.windows import Windows


@dataclass
class CaseFile:
    """What a command classifies: a file's series, or the windows of its recordings."""

    cases: Cases
    series: SeriesList
    windows: Windows | None
    labels: Any

    def __len__(self) -> int:
        return len(self.series if self.windows is None else self.windows)

    @property
    def times(self) -> list[np.ndarray] | None:
        return [clock.times for clock in self.cases.clocks] if self.cases.clocks else None

    def each(self, values: Any) -> Any:
        """From a value for each series to one for each thing that is classified."""
        return values if values is None or self.windows is None else values[self.windows.sources]

    def take(self, chosen: np.ndarray) -> SeriesList:
        return (self.series if self.windows is None else self.windows).take(chosen)

    def places(self) -> dict[str, list[Any]]:
        """The columns `id`, and for windows `start` and `end`: the first and last point's times."""
        ids = np.arange(1, len(self.series) + 1) if self.cases.ids is None else self.cases.ids
        columns = {"id": self.each(ids.astype(object)).tolist()}
        if (windows := self.windows) is not None:
            for name, offset in (("start", 0), ("end", windows.size - 1)):
                parts = windows.by_recording(windows.starts + offset)
                if clocks := self.cases.clocks:
                    parts = [clock.spell(part) for clock, part in zip(clocks, parts, strict=True)]
                columns[name] = [time for part in parts for time in part]
        return columns

    def as_training(self) -> Training:
        lengths, window = set(self.series.lengths.tolist()), self.windows and self.windows.size
        length = lengths.pop() if len(lengths) == 1 and not window else None
        classes = tuple(np.unique(self.labels))
        return Training(length, classes, self.cases.layout, self.cases.channels, window or None)


def read_file(
    paths: Any,
    args: argparse.Namespace,
    training: Training,
    step: int | None = None,
    needs_labels: bool = False,
) -> CaseFile:
    """Read, and say what was found, so that a wrong column is noticed."""
    cases = read_cases(paths, like=training, **file_options(args))
    say(cases.summary)
    name = listed(paths)
    if needs_labels and cases.y is None:
        raise ValueError(
            f"{name} has no labels. Give --label if a column holds them, --labels if another file "
            "does, or --names if the files' paths do, as in --names '{label}/*'."
        )
    try:
        file = CaseFile(cases, as_series_list(cases.X, channel_axis=1), None, cases.y)
        if training.window:
            file.windows = Windows.cut(file.series, training.window, step, file.times)
            file.labels = None if cases.y is None else file.windows.labels(cases.y)
            say(f"Cut {len(file):,} windows of {training.window} points.")
    except ValueError as error:
        raise ValueError(f"{name}: {error} (Series are counted from 0.)") from error
    return file


def read_for(model: Any, args: argparse.Namespace, needs_labels: bool = False) -> CaseFile:
    """Read FILE as the model's training file was read."""
    training = replace(
        Training.of_model(model), wants_labels=needs_labels or not hasattr(model, "window")
    )
    file = read_file(args.file, args, training, getattr(model, "step", None), needs_labels)
    lengths = file.series.lengths
    if args.stretch and training.window:
        raise ValueError("--stretch does not apply to a model of windows.")
    if args.stretch:
        file.series = as_series_list(model.stretch(file.series), channel_axis=1)
    elif training.length and (others := lengths[lengths != training.length]).size:
        say(f"Note: it has series of {others[0]} points; those in training had {training.length}.")
    return file


def probabilities(model: Any, file: CaseFile) -> np.ndarray:
    if file.windows is None:
        return model.predict_proba(file.series)
    return np.concatenate(model.predict_windows_proba(file.series, file.times))
