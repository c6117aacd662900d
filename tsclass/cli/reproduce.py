"""The options of `tsclass reproduce` and `tsclass report`. What they run loads on first use."""

import argparse
from pathlib import Path
from typing import Any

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
    summary = "Run the alternatives to our readings of the first paper, and write readings.md"
    examples = "examples:\n  tsclass reproduce readings --recorded"
    readings = add_parser(targets, "readings", summary, examples)
    _add_run_options(readings)
    _finish(readings, "reproduce_records", "readings")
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
    add("--edition", choices=EDITIONS, help="whose splits to use (default: the paper's)")
    _add_run_options(parser)


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data-dir",
        type=user_path,
        metavar="DIR",
        help="your copy of the archive, so that nothing is downloaded (default: $TSCLASS_DATA)",
    )
    add("--jobs", type=positive, metavar="N", help="runs at a time (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _finish(parser: argparse.ArgumentParser, module: str, function: str) -> None:
    """Add the options that all these commands share, and the function to run."""
    add = parser.add_argument
    add("--recorded", action="store_true", help="use the runs that come with tsclass")
    add(
        "--out",
        type=user_path,
        default=Path("results"),
        metavar="DIR",
        help="for the output, and for your runs in DIR/records (default: results)",
    )
    add(
        "--seeds",
        type=positive,
        metavar="N",
        help="average seeds 0 to N-1 (default: 1 when training, otherwise all that were run)",
    )
    add = parser.add_argument_group("settings other than the paper's").add_argument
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
