"""Any methods on any sets of the archives, beside published results."""

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsclass.data.archive.catalogue import SET_LISTS, check_edition, current_name, described
from tsclass.data.archive.load import spellings
from tsclass.data.archive.locate import find_splits, users_archive
from tsclass.experiments.records import Record, Run, unpack
from tsclass.experiments.runner import run_grid
from tsclass.methods import METHODS, find_method, settings_for
from tsclass.report.metrics import scores
from tsclass.report.published import (
    accuracies_on_resamples,
    first_paper_columns,
    published_elsewhere,
    published_resamples,
    published_table,
)

_COLUMNS = [
    "method", "dataset", "resample", "seed", "accuracy", "balanced_accuracy", "log_loss", "auc",
    "seconds", "fit_seconds", "n_test",
]  # fmt: skip
# By method and set: the accuracy on resample 0, and on any later ones.
Published = dict[str, dict[str, list[float]]]


def benchmark(
    methods: Mapping[str, Any] | Iterable[str] | str,
    datasets: Iterable[str] | str,
    *,
    data_dir: str | os.PathLike[str] | None = None,
    resamples: int = 1,
    seeds: int = 1,
    against: Iterable[str] | str = (),
    out: str | os.PathLike[str] | None = None,
    edition: str | int = "current",
    jobs: int | None = None,
    scheduler: str | None = None,
    export: str | None = None,
) -> pd.DataFrame:
    """Run each method on each set and resample, and return a row for each run.

    A run that fails has no row, and is listed in the result's `attrs["failures"]`.

    Parameters
    ----------
    methods : dict from names to methods, or list of method ids and "module:name"
        A method is one of those, a scikit-learn classifier, or a function that returns one.
    datasets : names, or "nakano", "homenda", "ucr2018" or "uea"
    data_dir : path, optional
        As for `load_dataset`.
    resamples, seeds : int
        Resamples 0 to N-1 of the bake-off, each with seeds 0 to N-1.
    against : names of published results, such as "hivecote2" or "paper:rp1-resnet"
    out : path, optional
        For the tables, tests, figures and report, and for the records that a second call reuses.
    edition : "current" or "2015"
    jobs, scheduler : optional
        How many runs at a time, or the address of a Dask cluster.
    export : "tsml", optional
        Also write result files for tsml-eval in `out`.
    """
    for name, number in (("resamples", resamples), ("seeds", seeds), ("jobs", jobs or 1)):
        if not isinstance(number, int | np.integer) or number < 1:
            raise ValueError(f"{name} must be a whole number >= 1; got {number!r}.")
    if export not in (None, "tsml") or (export and out is None):
        raise ValueError(f"export must be 'tsml', with a folder in out; got {export!r}.")
    edition, root = str(check_edition(edition)), users_archive(data_dir)
    if edition == "2015" and resamples > 1:
        raise ValueError("The resamples are of the current edition; leave the edition out.")
    settings, own = _methods(
        methods if isinstance(methods, Mapping) else {m: m for m in _names(methods)}
    )
    names, published = (
        _datasets(_names(datasets), root, edition),
        _published(_names(against), edition),
    )
    if not settings or not names or published.keys() & settings.keys():
        raise ValueError(
            "A benchmark needs a method and a data set, and a name of its own for each method."
        )
    runs = [
        Run(method, dataset, edition, seed, its_settings, resample=resample)
        for dataset in names
        for method, (its_settings, is_exact) in settings.items()
        for resample in range(resamples)
        for seed in range(1 if is_exact else seeds)
    ]
    with tempfile.TemporaryDirectory() as spare:
        folder = Path(spare if out is None else out).expanduser()
        where = {"data_dir": root, "jobs": jobs, "scheduler": scheduler}
        outcome = run_grid(runs, folder / "records", own_methods=own, **where)  # type: ignore[arg-type]
    place = {str(run): index for index, run in enumerate(runs)}
    records = sorted(outcome.records, key=lambda record: place[str(record)])
    frame = pd.DataFrame(map(_row, records), columns=_COLUMNS)
    frame.attrs["failures"] = outcome.failures
    if out is not None:
        from tsclass.report.benchmark_files import export_tsml, write_benchmark_files

        theirs = pd.DataFrame(_same_splits(published, records), columns=[*_COLUMNS[:3], "accuracy"])
        frame.attrs["summary"] = write_benchmark_files(
            frame, theirs, list(published), resamples, folder
        )
        if export:
            export_tsml(records, folder / "tsml")
    return frame


def _names(names: Iterable[str] | str) -> list[str]:
    if isinstance(names, str):
        return names.replace(",", " ").split()
    listed = list(names) if isinstance(names, Iterable) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise ValueError("Expected a list of names. Give estimators in a dict, by name.")
    return listed


def _methods(methods: Mapping[str, Any]) -> tuple[dict[str, tuple[Any, bool]], dict[str, Any]]:
    """Each method's settings and whether it is deterministic; and the user's own among them."""
    settings, own = {}, {}
    for name, method in methods.items():
        if isinstance(method, str) and ":" not in method:
            found = find_method(method)
            settings[found if name == method else str(name)] = (
                settings_for(found),
                METHODS[found].deterministic,
            )
        else:
            from tsclass.experiments.own_methods import OwnMethod

            own[str(name)] = OwnMethod.of(name, method)
            settings[str(name)] = own[str(name)].settings, False
    return settings, own


def _datasets(names: list[str], root: Path | None, edition: str) -> list[str]:
    """Under their current names. Any other name must be that of a set in the data folder."""
    chosen = []
    for name in (each for given in names for each in SET_LISTS.get(given.lower(), [given])):
        try:
            chosen.append(current_name(name))
        except ValueError:
            if not (root and find_splits(root, spellings(name), edition)):
                raise
            chosen.append(name)
    return list(dict.fromkeys(chosen))


def _published(names: list[str], edition: str) -> Published:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]|^paper:", "", name.lower())

    second = published_table("homenda_table1")
    single = {f"paper:{m}": ("2015", c) for m, c in first_paper_columns().items() if m != "tsbf"}
    single |= {f"paper:{method}": ("current", second.column(method)) for method in second.methods}
    single |= {name: ("current", published_elsewhere()[name]) for name in ("tsbf", "resnet_1d")}
    known, found = {plain(name): name for name in (*single, *published_resamples())}, {}
    for wanted in names:
        name = known.get(plain(wanted))
        if name is None or (wanted.lower().startswith("paper:") and not name.startswith("paper:")):
            raise ValueError(
                f"No published results are called {wanted!r}. Try {', '.join(known.values())}."
            )
        if name in single:
            its_edition, column = single[name][0], {k: [v] for k, v in single[name][1].items()}
        else:
            its_edition, column = "current", accuracies_on_resamples(name)
        found[name] = {
            current_name(dataset): accuracies
            for dataset, accuracies in column.items()
            if its_edition == edition or not ((info := described(dataset)) and info.swapped)
        }
    return found


def _same_splits(
    published: Published, records: list[Record]
) -> Iterable[tuple[str, str, int, float]]:
    """The published accuracies of the very splits that were run."""
    splits = {(r.dataset, r.resample): r.n_test for r in records if not r.is_other_data}
    for name, column in published.items():
        for (dataset, resample), n_test in splits.items():
            accuracies = np.array(column.get(dataset, []))
            # Thirty shares of a test set show its size, and some copies of a set have another.
            is_same = len(accuracies) == 1 or np.allclose(
                np.round(accuracies * n_test) / n_test, accuracies, 0, 6e-6
            )
            if resample < len(accuracies) and is_same:
                yield name, dataset, resample, accuracies[resample]


def arrays_of(record: Record) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """True and predicted positions in `classes`, and probabilities if the method gave any."""
    truth, predicted = (
        np.array(unpack(text), int) for text in (record.packed_truth, record.packed_predictions)
    )
    if not record.packed_probabilities:
        return truth, predicted, None
    return (
        truth,
        predicted,
        np.array(unpack(record.packed_probabilities, "f"), float).reshape(len(truth), -1),
    )


def _row(record: Record) -> dict[str, Any]:
    return {name: getattr(record, name, None) for name in _COLUMNS} | scores(*arrays_of(record))
