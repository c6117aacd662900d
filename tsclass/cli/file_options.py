"""The options of `read_series`, on the command line."""

import argparse
from dataclasses import fields
from typing import Any

from tsclass.data.options import FileOptions


def add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading files",
        "Needed only where a message asks for one. A COLUMN is a name, or a number from 1.",
    ).add_argument
    add("--label", metavar="COLUMN", help="the column of labels, or first, last or none")
    add("--id", metavar="COLUMN,...", help="the columns that tell the cases apart, or none")
    add(
        "--time",
        metavar="COLUMN",
        help="with a row per time point: the column of times, or order to keep the rows' order; "
        "none if each row is a whole series",
    )
    add("--channels", metavar="COLUMN,...", help="the columns or arrays that hold the values")
    add("--channel-column", metavar="COLUMN", help="a column that names each row's channel")
    add("--ignore", metavar="COLUMN,...", help="columns to leave out")
    add(
        "--groups",
        metavar="COLUMN",
        help="what must stay in one fold: a column, a field of --names, a file, or none "
        "(default: a repeating subject or the like)",
    )
    add("--names", metavar="PATTERN", help="which files to read, as in '{label}/*-{subject}.txt'")
    add("--labels", metavar="FILE", help="a table of labels, joined by id or file name")
    add("--label-case", choices=["keep", "merge"], help="whether Worn and worn are two classes")
    add("--header", choices=["yes", "no"], help="whether the first row names the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", help="the text encoding, such as cp1252 or utf-16 (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the array of .npz or .mat")
    add("--channel-axis", type=int, choices=[1, -1], help="of an array with channels")


def file_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that the user gave, as keyword arguments for `read_series` or `read_cases`."""
    return FileOptions(**{f.name: getattr(args, f.name) for f in fields(FileOptions)}).given()
