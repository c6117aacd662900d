"""The commands that make pages and figures from run records."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from tsclass._core.output import count, write_text
from tsclass._core.resources import RECORDED
from tsclass.cli.reproduce import changed_settings, report_failures, where_to_run
from tsclass.data.archive.catalogue import RECORDED_SETS, described
from tsclass.experiments.readings import STUDIES, WATCHED_SEEDS
from tsclass.experiments.recorded import all_recorded, write_recorded
from tsclass.experiments.records import Run, open_record
from tsclass.methods import METHODS, settings_for
from tsclass.report import pages
from tsclass.report.comparison import Comparison
from tsclass.report.published import TITLES
from tsclass.report.results import Results
from tsclass.report.tables import wrapped, write_table_files
from tsclass.report.text import picture
from tsclass.report.verdicts import recorded_spread

if TYPE_CHECKING:
    from tsclass.report.figures import Drawing


def figures(args: argparse.Namespace) -> int:
    results, folder = _results(args), args.out / "figures"
    for drawing in _drawings(results):
        drawing.write(folder)
        print(f"{folder / drawing.name}.png and .pdf\n{wrapped(drawing.caption)}\n")
    _say_if_no_runs(results)
    return 0


def audit(args: argparse.Namespace) -> int:
    return _publish("audit", args)


def claims(args: argparse.Namespace) -> int:
    return _publish("reproduction", args)


def readings(args: argparse.Namespace) -> int:
    changes = changed_settings(args)
    runs = (run for study in STUDIES.values() for run in study.runs(args.seeds or 1, changes))
    return _publish("readings", args, runs)


def epochs(args: argparse.Namespace) -> int:
    runs = (
        Run(method, dataset, "2015", seed, settings_for(method, changed_settings(args)))
        for method, seeds in WATCHED_SEEDS.items()
        for seed in seeds[: args.seeds]
        for dataset in RECORDED_SETS
    )
    return _publish("epochs", args, runs)


def report(args: argparse.Namespace) -> int:
    results, path = _results(args), args.out / "report.html"
    pictures = [picture(drawing.png, drawing.caption) for drawing in _drawings(results)]
    write_text(path, pages.report(results, pictures))
    print(f"Wrote {path}, from {count(len(results.used()), 'run')}")
    _say_if_no_runs(results)
    return 0


def record(args: argparse.Namespace) -> int:
    """Add a user's records to the recorded runs, and write what follows from those again."""
    paths, new = sorted((args.out / "records").glob("*/*/*.json")), []
    if not paths:
        raise ValueError(f"{args.out / 'records'} holds no records.")
    for run in filter(None, map(open_record, paths)):
        is_ours = (
            run.method in METHODS and run.settings.keys() == METHODS[run.method].settings.keys()
        )
        if is_ours and not run.is_other_data:
            new.append(replace(run, dataset=info.name) if (info := described(run.dataset)) else run)
    old = list(all_recorded())
    copies = {(run.dataset, run.edition): run.data_fingerprint for run in old}
    new = [
        r
        for r in new
        if copies.setdefault((r.dataset, r.edition), r.data_fingerprint) == r.data_fingerprint
    ]
    write_recorded([*old, *new], RECORDED)
    recorded_spread.cache_clear()
    for name in TITLES:
        write_table_files(Comparison(name, Results(RECORDED)), RECORDED, only_csv=True)
    docs = RECORDED.parents[1] / "docs"
    for name in ("reproduction", "readings", "epochs") if docs.is_dir() else ():
        write_text(docs / f"{name}.md", pages.page(name, Results(RECORDED)))
    print(f"Added {count(len(new), 'run')} to {RECORDED}")
    if left := len(paths) - len(new):
        print(f"Left out {left}: damaged, of your own methods, or on another copy of the data.")
    return 0


def _results(args: argparse.Namespace) -> Results:
    args.out.mkdir(parents=True, exist_ok=True)
    folder = RECORDED if args.recorded else args.out / "records"
    return Results(folder, changed_settings(args), args.seeds)


def _drawings(results: Results) -> list[Drawing]:
    from tsclass.report.figures import result_drawings
    from tsclass.report.image_sheets import image_drawings

    return [*result_drawings(results), *image_drawings()]


def _publish(name: str, args: argparse.Namespace, runs: Iterable[Run] | None = None) -> int:
    """Make any `runs` that a page needs, then write and print it."""
    results, path, failures = _results(args), args.out / f"{name}.md", []
    if runs and not args.recorded:
        from tsclass.experiments.runner import run_grid

        watch = name == "epochs"
        failures = run_grid(runs, args.out / "records", watch=watch, **where_to_run(args)).failures
    write_text(path, text := pages.page(name, results))
    print(f"{text}\nWrote {path}")
    if not runs:
        _say_if_no_runs(results)
    return report_failures(failures)


def _say_if_no_runs(results: Results) -> None:
    if not results.used() and not results.is_recorded:
        print(
            f"{results.folder} has no runs with these settings, so only the papers' side is shown. "
            "Add --recorded for the runs that come with tsclass, or give the options, such as "
            "--epochs, with which you made yours.",
            file=sys.stderr,
        )
