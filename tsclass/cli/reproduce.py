"""The options of `tsclass reproduce` and `tsclass report`. What they run loads on first use."""

import argparse
import sys
from pathlib import Path
from typing import Any

from tsclass._core.output import count
from tsclass.cli.parsing import add_parser, on_first_use, positive, user_path
from tsclass.data.archive.catalogue import EDITIONS
from tsclass.report.published import TITLES

_TABLE_EXAMPLES = """examples:
  tsclass reproduce {0}
      train and test now, on the sets that need no download
  tsclass reproduce {0} --recorded
      the whole table from the recorded runs, at once
  tsclass reproduce {0} --datasets all --data-dir ~/UCR --seeds 3
      every set, from your copy of the archive; run it again to resume

The exit status is 1 if a run failed, or if a deterministic cell differs from the paper and no
erratum covers it."""

_FROM_RECORDS_EXAMPLES = """examples:
  tsclass {0} --recorded
      from the recorded runs
  tsclass {0} --out results
      from your own runs in results/records; nothing is trained"""

_FROM_RECORDS = {
    "figures": "Draw the papers' figures, ours against the published, and the kinds of image",
    "audit": "Derive each erratum again, from the printed tables and the runs",
    "claims": "Give a verdict on each claim of the papers, and write reproduction.md",
}
_STUDIES = {
    "readings": "Run the alternatives to our readings of the first paper, and write readings.md",
    "epochs": "Follow the test accuracy over the epochs, as an audit, and write epochs.md",
}


def add_commands(subparsers: Any) -> None:
    """Add `reproduce` and `report`. Each sets `run`, a function from arguments to exit status."""
    reproduce = add_parser(
        subparsers,
        "reproduce",
        "Make a table or the figures of the papers again, beside the published ones",
        _TABLE_EXAMPLES.format("table2"),
    )
    targets = reproduce.add_subparsers(dest="target", metavar="WHAT", required=True)
    for name, title in TITLES.items():
        table = add_parser(targets, name, title, _TABLE_EXAMPLES.format(name))
        _add_table_options(table)
        _finish(table, "reproduce_table", "reproduce_table")
    for name, summary in _FROM_RECORDS.items():
        examples = _FROM_RECORDS_EXAMPLES.format(f"reproduce {name}")
        _finish(add_parser(targets, name, summary, examples), "reproduce_records", name)
    for name, summary in _STUDIES.items():
        study = add_parser(
            targets, name, summary, f"examples:\n  tsclass reproduce {name} --recorded"
        )
        add_run_options(study)
        _finish(study, "reproduce_records", name)
    summary = "Add your runs to those that come with tsclass, and write their tables again"
    record = add_parser(targets, "record", summary, "examples:\n  tsclass reproduce record")
    add_out_option(record)
    record.set_defaults(run=on_first_use("reproduce_records", "record"))
    summary = "Write the claims, tables, figures and errata as one HTML file"
    report = add_parser(subparsers, "report", summary, _FROM_RECORDS_EXAMPLES.format("report"))
    _finish(report, "reproduce_records", "report")


def changed_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The options that alter a method, as `settings_for` takes them."""
    changes = {
        "epochs": args.epochs,
        "image__size": args.image_size,
        "engine": args.engine,
        "precision": args.precision,
        "shuffle": args.shuffle,
    }
    return {name: value for name, value in changes.items() if value is not None}


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--datasets",
        metavar="all|A,B",
        help="names from either edition (default: the bundled sets; all with --recorded)",
    )
    add("--methods", metavar="A,B", help="any method ids (default: the table's)")
    add("--diff", action="store_true", help="print only the cells that were run and differ")
    add("--edition", choices=EDITIONS, help="whose splits to use (default: the paper's)")
    add_run_options(parser)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data-dir",
        type=user_path,
        metavar="DIR",
        help="your copy of the archive, so that nothing is downloaded (default: $TSCLASS_DATA)",
    )
    add("--jobs", type=positive, metavar="N", help="runs at a time (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=user_path,
        default=Path("results"),
        metavar="DIR",
        help="for the output, and for your runs in DIR/records (default: results)",
    )


def where_to_run(args: argparse.Namespace) -> dict[str, Any]:
    return {"data_dir": args.data_dir, "jobs": args.jobs, "scheduler": args.scheduler}


def report_failures(failures: list[str]) -> int:
    if failures:
        print(count(len(failures), "failure") + ":", *failures, sep="\n  ", file=sys.stderr)
    return int(bool(failures))


def _finish(parser: argparse.ArgumentParser, module: str, function: str) -> None:
    """Add the options that all these commands share, and the function to run."""
    add = parser.add_argument
    add("--recorded", action="store_true", help="use the runs that come with tsclass")
    add_out_option(parser)
    add(
        "--seeds",
        type=positive,
        metavar="N",
        help="average seeds 0 to N-1 (default: 1 when training, otherwise all that were run)",
    )
    add = parser.add_argument_group("other settings").add_argument
    add("--epochs", type=positive, metavar="N", help="of every network")
    add("--image-size", type=positive, metavar="N", help="of the recurrence images, in pixels")
    add("--engine", choices=("auto", "tslearn"), help="what computes EUCLID, DTW and LCSS")
    add("--precision", choices=("auto", "float32", "bfloat16"), help="the networks' arithmetic")
    add(
        "--no-shuffle",
        dest="shuffle",
        action="store_const",
        const=False,
        help="train the networks on batches in the file's order",
    )
    parser.set_defaults(run=on_first_use(module, function))
