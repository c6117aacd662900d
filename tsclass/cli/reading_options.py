"""The options of `read_series`, on the command line."""

import argparse
from dataclasses import fields
from typing import Any

from tsclass.data.options import ReadingOptions


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `read_series` to a command."""
    group = parser.add_argument_group(
        "reading files",
        "Needed only where a message asks for one. A COLUMN is a name, or a number from 1.",
    )
    add = group.add_argument
    add("--label", metavar="COLUMN", help="the column of labels, or first, last or none")
    add("--id", metavar="COLUMN,...", help="columns that identify or describe a case, or none")
    add(
        "--time",
        metavar="COLUMN",
        help="with a row per time point: the column of times, or order to keep the rows' order; "
        "none if each row is a whole series",
    )
    add("--header", choices=["yes", "no"], help="whether the first row names the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", help="the text encoding, such as cp1252 or utf-16 (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the array of an .npz file")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that the user gave, as keyword arguments for `read_series` or `read_cases`."""
    given = {field.name: getattr(args, field.name) for field in fields(ReadingOptions)}
    return {name: value for name, value in given.items() if value is not None}
