"""`tsclass benchmark`."""

import argparse
from typing import Any

from tsclass.cli.parsing import add_parser, positive
from tsclass.cli.reproduce import add_out_option, add_run_options, report_failures, where_to_run
from tsclass.data.archive.catalogue import EDITIONS, SET_LISTS

_EXAMPLES = """examples:
  tsclass benchmark --methods dtw,rp-filters --datasets Coffee,GunPoint,Trace --resamples 3
  tsclass benchmark --methods rp1-resnet,mylab.models:gaf_net --datasets ucr2018 \\
      --resamples 30 --against hivecote2,minirocket --out study"""


def add_commands(subparsers: Any) -> None:
    summary = "Run any methods on any sets, and write the tables, tests and figures for a paper"
    parser = add_parser(subparsers, "benchmark", summary, _EXAMPLES)
    add = parser.add_argument
    add("--methods", required=True, metavar="A,B", help="method ids, or module:name of your own")
    lists = ", ".join(SET_LISTS)
    add("--datasets", required=True, metavar="A,B", help=f"names, sets in --data-dir, or {lists}")
    add("--resamples", type=positive, default=1, metavar="N", help="the bake-off's 0 to N-1")
    add("--seeds", type=positive, default=1, metavar="N", help="for each resample (default: 1)")
    add("--against", default="", metavar="A,B", help="published results, such as hivecote2")
    add("--edition", choices=EDITIONS, default="current", help="(default: %(default)s)")
    add("--export", choices=["tsml"], help="also write result files for tsml-eval")
    add_run_options(parser)
    add_out_option(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from tsclass.report.benchmark import benchmark

    names = ("methods", "datasets", "resamples", "seeds", "against", "edition", "export", "out")
    runs = benchmark(**{name: getattr(args, name) for name in names}, **where_to_run(args))
    print(f"{runs.attrs['summary']}\n\nWrote runs.csv and its tables and figures in {args.out}")
    return report_failures(runs.attrs["failures"])
