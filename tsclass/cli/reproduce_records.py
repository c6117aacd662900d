"""The commands that make pages and figures from run records."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tsclass._core.atomic import write_atomically
from tsclass._core.resources import RECORDED
from tsclass.cli.reproduce import changed_settings
from tsclass.report.document import Block, Picture, count, to_markdown, to_text, write_text
from tsclass.report.results import Results

if TYPE_CHECKING:
    from tsclass.report.figures import Drawing


def figures(args: argparse.Namespace) -> int:
    results, folder = _results(args), args.out / "figures"
    for drawing in _drawings(results):
        with write_atomically(folder / f"{drawing.name}.png") as file:
            file.write(drawing.png())
        if drawing.p_values:
            write_text(folder / f"{drawing.name}_p_values.csv", drawing.p_values)
        print(to_text([f"{folder / drawing.name}.png", drawing.caption]))
    _say_if_no_runs(results)
    return 0


def audit(args: argparse.Namespace) -> int:
    from tsclass.report.audit import audit_blocks

    results = _results(args)
    return _publish(audit_blocks(results), args.out / "audit.md", results)


def claims(args: argparse.Namespace) -> int:
    from tsclass.report.claims import claims_blocks

    results = _results(args)
    return _publish(claims_blocks(results), args.out / "reproduction.md", results)


def readings(args: argparse.Namespace) -> int:
    from tsclass.experiments.readings import STUDIES
    from tsclass.report.readings import readings_blocks

    results, failures = _results(args), []
    if not args.recorded:
        from tsclass.experiments.runner import run_grid

        cells = [
            cell for study in STUDIES for cell in study.cells(args.seeds or 1, results.changes)
        ]
        where = {"data_dir": args.data_dir, "jobs": args.jobs, "scheduler": args.scheduler}
        failures = run_grid(cells, args.out / "records", **where).failures
    return _publish(readings_blocks(results), args.out / "readings.md", results) or bool(failures)


def report(args: argparse.Namespace) -> int:
    from tsclass.report.page import report_blocks, to_html

    results, path = _results(args), args.out / "report.html"
    pictures = [Picture(drawing.png(), drawing.caption) for drawing in _drawings(results)]
    write_text(path, to_html(report_blocks(results, pictures)))
    print(f"Wrote {path}, from {count(len(results.used()), 'run')}")
    _say_if_no_runs(results)
    return 0


def _results(args: argparse.Namespace) -> Results:
    args.out.mkdir(parents=True, exist_ok=True)
    folder = RECORDED if args.recorded else args.out / "records"
    return Results(folder, changed_settings(args), args.seeds)


def _drawings(results: Results) -> list["Drawing"]:
    from tsclass.report.figures import result_drawings
    from tsclass.report.image_sheets import image_drawings

    return [*result_drawings(results), *image_drawings()]


def _publish(blocks: list[Block], path: Path, results: Results) -> int:
    write_text(path, to_markdown(blocks))
    print(to_text(blocks))
    print(f"Wrote {path}")
    _say_if_no_runs(results)
    return 0


def _say_if_no_runs(results: Results) -> None:
    if not results.used() and not results.is_recorded:
        print(
            f"{results.folder} has no runs with these settings, so only the papers' side is shown. "
            "Add --recorded for the runs that come with tsclass, or give the options, such as "
            "--epochs, with which you made yours.",
            file=sys.stderr,
        )
