"""Reading a user's file of series, in whichever format it is."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tsclass.data.archive_formats import read_archive_text, read_arff, read_ts
from tsclass.data.cases import Cases, FormatError, Hint, SeriesArrays
from tsclass.data.columns import assign_roles
from tsclass.data.header import split_header
from tsclass.data.long_form import is_long, read_long
from tsclass.data.numpy_files import read_numpy
from tsclass.data.options import ReadingOptions
from tsclass.data.table import table_from_text, table_from_workbook
from tsclass.data.wide_form import read_wide

_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(\.tsv|\.txt)?")
# The archive's padded `.txt`, which needs none of a table's checks.
_ARCHIVE_START = re.compile(r" +-?\d\.\d{7}e[+-]\d+ ")
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".zip", ".gz", ".parquet", ".mat", ".pkl", ".json"}


def read_series(
    path: str | os.PathLike[str], *, label: str | int | None = None, **options: Any
) -> tuple[SeriesArrays, np.ndarray | None]:
    """Read `.ts`, `.arff`, `.npy`, `.npz`, `.xlsx`, or delimited text such as CSV.

    Options are needed only where a file is ambiguous; the `ValueError` then names the one that
    settles it. A column is given by its name, or by its number from 1.

    Parameters
    ----------
    path : path
    label : column, "first", "last" or "none"
    id : columns between commas, or "none"
        Columns that identify or describe a case, and so are not signal.
    time : column, "order" or "none"
        The times, in a file with a row per time point. "order" keeps the rows' order, and "none"
        says that each row is a whole series.
    header : bool
    decimal : {".", ","}
    encoding : str, default UTF-8
    sheet : str
        The sheet of a workbook, or the array of an `.npz` file.

    Returns
    -------
    X : ndarray or list of ndarray
        float64 of shape (cases, time) or (cases, channels, time), or a list if the lengths
        differ. Gaps are NaN.
    y : ndarray or None
        int64 if all labels are whole numbers, otherwise text as written. None if there are none.
    """
    cases = read_cases(path, label=label, **options)
    return cases.X, cases.y


def read_cases(
    path: str | os.PathLike[str],
    *,
    length: int | None = None,
    classes: Iterable[Any] | None = None,
    **options: Any,
) -> Cases:
    """Read a file as `read_series` does, and also return its ids, as text, and channel names.

    `length` and `classes` describe a fitted model: the length of its training series, if they had
    one, and its labels. They tell whether a file without a header has a label column.
    """
    path, chosen = Path(path).expanduser(), ReadingOptions(**options)
    hint = Hint(
        length,
        None if classes is None else tuple(classes),
        label_first=bool(_ARCHIVE_NAME.fullmatch(path.name)),
    )
    try:
        cases = _read(path, chosen, hint)
    except FormatError as error:
        raise error.in_file(path) from None
    if cases.y is None or chosen.label == "none":
        return cases._replace(y=None)
    return cases._replace(y=hint.labels(cases.y.tolist()))


def _read(path: Path, options: ReadingOptions, hint: Hint) -> Cases:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise FormatError(f"{suffix} files are not read; save it as .csv, .xlsx or .npz.")
    if suffix in (".npy", ".npz"):
        return read_numpy(path, options)
    if suffix == ".ts":
        return read_ts(_text(path, options.encoding))
    if suffix == ".arff":
        label = None if options.label in (None, "none") else str(options.label)
        return read_arff(_text(path, options.encoding), label)
    if suffix in (".xlsx", ".xlsm"):
        table = table_from_workbook(path, options.sheet)
    else:
        text = _text(path, options.encoding)
        if hint.label_first and options == ReadingOptions() and _ARCHIVE_START.match(text):
            return read_archive_text(text)
        table = table_from_text(text)
    names, table = split_header(table, options.has_header)
    columns = assign_roles(names, table, options)
    read = read_long if is_long(table, columns, options) else read_wide
    return read(table, columns, options, hint)


def _text(path: Path, encoding: str | None) -> str:
    try:
        return path.read_text(encoding=encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise FormatError(f"--encoding {encoding}: there is no such encoding.") from None
    except UnicodeError as error:
        line = None
        if isinstance(error, UnicodeDecodeError):
            line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError(
            f"this is not {encoding or 'UTF-8'} text; name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16.",
            line,
        ) from None
