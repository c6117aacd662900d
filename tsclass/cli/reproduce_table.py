"""`tsclass reproduce TABLE`: choose the runs, make or look them up, and show the table."""

import argparse

from tsclass._core.resources import RECORDED
from tsclass.cli.reproduce import changed_settings, report_failures, where_to_run
from tsclass.data.archive.catalogue import BUNDLED_SETS, UNRECORDED_SETS, find_dataset
from tsclass.data.archive.locate import find_splits, users_archive
from tsclass.experiments.records import Run
from tsclass.methods import METHODS, find_method, has_setting, settings_for
from tsclass.report.comparison import Comparison
from tsclass.report.published import PublishedTable, published_table
from tsclass.report.results import Results
from tsclass.report.tables import (
    default_methods,
    differences_text,
    table_text,
    wrapped,
    write_table_files,
)


def reproduce_table(args: argparse.Namespace) -> int:
    table = published_table(args.target)
    datasets, edition = _chosen_datasets(args, table), args.edition or table.edition
    names = [] if args.methods is None else _names(args.methods, "methods")
    methods = list(dict.fromkeys(map(find_method, names)))
    args.out.mkdir(parents=True, exist_ok=True)
    notes, failures = [], list[str]()
    if args.recorded:
        results = Results(RECORDED, changed_settings(args), args.seeds)
        methods = methods or default_methods(table.name, results, edition)
    else:
        methods = methods or list(table.methods)
        absent = _absent_sets(args, datasets, edition)
        present = [dataset for dataset in datasets if dataset not in absent]
        results, failures = _run(args, present, methods, edition)
        if absent:
            notes.append(f"Not run, as the data folder lacks them: {', '.join(absent)}.")
        if args.datasets is None:
            notes.append(
                f"This ran {len(datasets)} of the {len(table.datasets)} sets: those that need no "
                "download. `--datasets all` runs the rest, with `--data-dir DIR` if you have the "
                "archive. `--recorded` shows the recorded runs at once."
            )
    for name in changed_settings(args):
        if not has_setting(methods, name):
            notes.append(f"None of these methods has the setting {name.replace('__', ' ')}.")
    comparison = Comparison(
        table.name, results, datasets=datasets, methods=methods, edition=edition
    )
    files = write_table_files(comparison, args.out)
    if args.diff:
        print(differences_text(comparison), end="")
    else:
        print(table_text(comparison), *(f"{wrapped(note)}\n" for note in notes), sep="\n")
        print(f"Wrote {', '.join(file.name for file in files)} in {args.out}")
    return int(
        report_failures(failures) or bool(comparison.mismatches() or comparison.other_data())
    )


def _names(text: str, option: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise ValueError(f"--{option} needs at least one name.")


def _wants_all(args: argparse.Namespace) -> bool:
    return args.recorded if args.datasets is None else args.datasets.strip().lower() == "all"


def _chosen_datasets(args: argparse.Namespace, table: PublishedTable) -> list[str]:
    if _wants_all(args):
        return list(table.datasets)
    if args.datasets is None:
        return [dataset for dataset in table.datasets if dataset in BUNDLED_SETS]
    # The second paper prints its sets' names with spaces, as in "Basic Motions".
    text = args.datasets
    for dataset, line in zip(table.rows, table.grid[1:], strict=False):
        if " " in line[0]:
            text = text.lower().replace(line[0].lower(), dataset)
    chosen = list(dict.fromkeys(find_dataset(name).name for name in _names(text, "datasets")))
    if outside := [dataset for dataset in chosen if dataset not in table.datasets]:
        raise ValueError(f"The paper's {table.name} does not cover {', '.join(outside)}.")
    return chosen


def _absent_sets(args: argparse.Namespace, datasets: list[str], edition: str) -> list[str]:
    """The sets that "all" may go without: those that the recorded runs go without, too."""
    if not (root := users_archive(args.data_dir)):
        return []
    optional = [find_dataset(d) for d in datasets if d in UNRECORDED_SETS and _wants_all(args)]
    return [i.name for i in optional if not find_splits(root, {i.name, i.current_name}, edition)]


def _run(
    args: argparse.Namespace, datasets: list[str], methods: list[str], edition: str
) -> tuple[Results, list[str]]:
    from tsclass.experiments.runner import run_grid

    changes = changed_settings(args)
    runs = [
        Run(method, dataset, edition, seed, settings_for(method, changes))
        for dataset in datasets
        for method in methods
        for seed in range(1 if METHODS[method].deterministic else args.seeds or 1)
    ]
    outcome = run_grid(runs, args.out / "records", **where_to_run(args))
    return Results.of(outcome.records, changes), outcome.failures
