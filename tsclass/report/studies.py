"""The rows of readings.md and epochs.md: how much an open choice changes the result."""

from collections.abc import Iterator
from statistics import fmean

from tsclass.data.archive.catalogue import RECORDED_SETS, find_dataset
from tsclass.experiments.readings import STUDIES, WATCHED_SEEDS
from tsclass.experiments.records import Record, Run, read_record
from tsclass.methods import METHODS, settings_for
from tsclass.report.published import first_paper_columns
from tsclass.report.results import Results, mean_over
from tsclass.report.significance import DIFFERENCE_HEADER, difference, difference_cells

_TRAINING_SIZES = {
    "all": (0, 10**9),
    "up to 100": (0, 100),
    "101 to 400": (101, 400),
    "over 400": (401, 10**9),
}


def reading(title: str, results: Results) -> tuple[list[str], list[list[str]]]:
    study = STUDIES[title]
    results = Results(results.folder, results.changes, results.seeds, study.resamples)
    where = study.method, study.datasets, study.edition
    readings = {name: results.changed(changes) for name, changes in study.rows.items()}
    ours, rows = readings[study.ours].column(*where), []
    for name, changed in readings.items():
        column = changed.column(*where)
        if len(column) < len(study.datasets):
            rows.append([name, "", "not run", *difference_cells(None)])
        else:
            gap = difference_cells(difference(column, ours) if rows else None)
            rows.append(
                [name, changed.seed_range(*where), f"{mean_over(column, column):.3f}", *gap]
            )
    return [study.method, "Seeds", "Accuracy", *DIFFERENCE_HEADER], rows


def watched_runs(results: Results, method: str) -> dict[str, list[Record]]:
    """By data set: the runs with a test curve, on one copy of the data."""
    settings, found = settings_for(method, results.changes), {}
    for name in RECORDED_SETS if results.folder else ():
        wanted = (Run(method, name, "2015", seed, settings) for seed in WATCHED_SEEDS[method])
        records = (read_record(run, results.folder) for run in wanted)  # type: ignore[arg-type]
        if runs := [record for record in records if record and record.test_curve]:
            found[name] = [run for run in runs if run.data_fingerprint == runs[0].data_fingerprint]
    return found


def epochs(results: Results) -> Iterator[list[str]]:
    """What choosing by the test split would give. Nothing else ever uses such a choice."""
    for method in WATCHED_SEEDS:
        runs, printed = watched_runs(results, method), first_paper_columns()[method]
        best = {name: [max(r.test_curve) / r.n_test for r in each] for name, each in runs.items()}
        last = {name: [r.accuracy for r in each] for name, each in runs.items()}
        choices = [(fmean, last), (fmean, best), (max, last), (max, best)]
        columns = [{name: choose(side[name]) for name in runs} for choose, side in choices]  # type: ignore[operator]
        for size, (least, most) in _TRAINING_SIZES.items():
            among = [name for name in RECORDED_SETS if least <= find_dataset(name).n_train <= most]
            sets = [name for name in among if name in runs]
            seeds = sorted({len(runs[name]) for name in sets}) or [0]
            yield [
                METHODS[method].title * (size == "all"),
                size,
                f"{len(sets)} of {len(among)}",
                " to ".join(map(str, dict.fromkeys([seeds[0], seeds[-1]]))),
                *(
                    f"{mean_over(column, sets):.3f}" if sets else ""
                    for column in (*columns, printed)
                ),
            ]
