"""Tables with a row per time point: an id, a time, and a column per channel."""

import warnings
from itertools import pairwise

import numpy as np

from tsclass.data.cases import Cases, FormatError, Hint, stack
from tsclass.data.columns import Columns, read_labels
from tsclass.data.decimals import is_number, rough_value
from tsclass.data.names import is_numbered, role_of
from tsclass.data.options import ReadingOptions
from tsclass.data.table import Table

_ROW_PER_CASE = "If each row is a whole series, give --time none."


def is_long(table: Table, columns: Columns, options: ReadingOptions) -> bool:
    """Whether each row is one time point, and not one case."""
    if options.time is not None:
        return options.time != "none"
    values = [column for column in columns.rest[:20] if not table.is_text(column)]
    if len(values) == 1 and len(table) > 1 and (columns.times or len(columns.names) == 1):
        return True
    repeating = [column for column in columns.ids if len(set(table.column(column))) < len(table)]
    if repeating and (columns.times or len(values) == 1):
        return True
    numbered = sum(is_numbered(columns.names[column]) for column in values) > max(
        2, len(values) / 2
    )
    if columns.times and not (numbered and (columns.label is not None or columns.ids)):
        if options.id is not None:
            return True
        raise FormatError(
            f"{columns.describe(columns.times[0])} holds times; name the column that tells the "
            f"cases apart with --id, or give --id none for one series. {_ROW_PER_CASE}",
            table.lines[0],
        )
    if (repeating and any(columns.names) and not numbered) or _has_clock(table, values):
        raise FormatError(
            "the rows look like time points, not cases; name the columns with --id and --time "
            f"(--time order if there are no times). {_ROW_PER_CASE}",
            table.lines[0],
        )
    return False


def read_long(table: Table, columns: Columns, options: ReadingOptions, hint: Hint) -> Cases:
    """Gather the rows of each id, in order of time. Cases come in order of first appearance."""
    keys = [table.column(column) for column in columns.ids]
    keys = [key for key in keys if len(set(key)) < len(table)]  # not a mere row number
    if any("" in key for key in keys):
        line = table.lines[next(key.index("") for key in keys if "" in key)]
        raise FormatError("the id is missing.", line)
    ids = keys[0] if len(keys) == 1 else ["/".join(key) for key in zip(*keys, strict=True)]
    numbering: dict[str, int] = {}
    case = np.array([numbering.setdefault(key, len(numbering)) for key in ids or [""] * len(table)])
    if len(numbering) == len(table) > 1:
        raise FormatError(f"no id has two rows; name the id with --id. {_ROW_PER_CASE}")
    first_rows = np.unique(case, return_index=True)[1]

    channel_names, channel = _channel_column(table, columns)
    _set_aside_constants(table, columns, case, first_rows, options, hint)
    if not columns.rest:
        raise FormatError("no column of values is left.", table.lines[0])
    labels = read_labels(table, columns)
    if labels is not None and (changed := np.flatnonzero(labels != labels[first_rows][case])).size:
        raise FormatError(
            "the label changes within one case; name the columns that tell the cases apart "
            f"with --id. {_ROW_PER_CASE}",
            table.lines[changed[0]],
        )

    time = _times(table, columns, options, case)
    order = np.lexsort((time, channel, case))
    same = (np.diff(np.c_[case, channel, time][order], axis=0) == 0).all(axis=1)
    if same.any():
        raise FormatError(
            "this case already has a row for this time; name the columns that tell the cases "
            "apart with --id, or keep the rows' order with --time order.",
            table.lines[order[same.argmax() + 1]],
        )
    values = table.numbers(columns.rest, options.decimal)
    cases = []
    for rows in np.split(order, np.flatnonzero(np.diff(case[order])) + 1):
        if channel.any():
            moments, position = np.unique(time[rows], return_inverse=True)
            cases.append(np.full((channel.max() + 1, len(moments)), np.nan))
            cases[-1][channel[rows], position] = values[rows, 0]
        else:
            cases.append(values[rows].T)
    return Cases(
        stack(cases, [table.lines[row] for row in first_rows]),
        None if labels is None else labels[first_rows],
        np.array(list(numbering)) if ids else None,
        channel_names or [columns.names[column] for column in columns.rest],
    )


def _has_clock(table: Table, values: list[int]) -> bool:
    """Whether a column rises beside a single value, or steps evenly anew under each first cell."""
    if len(values) <= 2 and len(table) > 3:
        cells = [row[values[0]] for row in table.sample if values and values[0] < len(row)]
        times = [rough_value(cell) for cell in cells if is_number(cell)]
        if len(values) == 1 or (len(times) > 3 and (np.diff(times) > 0).all()):
            return True
    top = [table.cells(row)[:3] for row in range(min(len(table), 5000))] if table.width < 20 else []
    for column in (1, 2):
        if len(top) < 6 or not all(len(row) == 3 and is_number(row[column]) for row in top):
            continue
        steps = [
            round(rough_value(after[column]) - rough_value(before[column]), 9)
            for before, after in pairwise(top)
            if before[0] == after[0]
        ]
        restarts = len({row[column] for row in top}) < len(top)
        if restarts and 2 * len(steps) > len(top) and len(set(steps)) == 1 and steps[0] > 0:
            return True
    return False


def _channel_column(table: Table, columns: Columns) -> tuple[list[str], np.ndarray]:
    """The sorted names and each row's channel, if one column names it and one holds the value."""
    named = [column for column in columns.rest if role_of(columns.names[column]) == "channel"]
    numeric = [column for column in columns.rest if not table.is_text(column)]
    if len(named) != 1 or len(set(numeric) - set(named)) != 1:
        return [], np.zeros(len(table), dtype=np.intp)
    columns.rest.remove(named[0])
    names, channel = np.unique(table.column(named[0]), return_inverse=True)
    return names.tolist(), channel


def _set_aside_constants(
    table: Table,
    columns: Columns,
    case: np.ndarray,
    first_rows: np.ndarray,
    options: ReadingOptions,
    hint: Hint,
) -> None:
    """A column that never changes within a case describes the case: it is no channel."""
    labels, numeric = [], []
    for column in list(columns.rest):
        cells = np.array(table.column(column))
        per_case = cells[first_rows]
        constant = (cells == per_case[case]).all()
        if table.is_text(column):
            columns.rest.remove(column)
            if constant:
                labels.append(column)
            elif any(map(is_numbered, cells[:1])):
                raise FormatError(f"{str(cells[0])!r} is not a number.", table.lines[0])
        elif (
            constant
            and len(columns.rest) > 1
            and (len(set(per_case)) > 1 or hint.knows(per_case.tolist()))
        ):
            numeric.append(column)
    if columns.label is None and options.label is None:
        if len(labels + numeric) > 1:
            both = " and ".join(map(columns.describe, sorted(labels + numeric)[:2]))
            raise FormatError(f"{both} may both hold the labels; choose one with --label.")
        columns.label = next(iter(labels + numeric), None)
        columns.rest = [column for column in columns.rest if column != columns.label]
    if (doubtful := [column for column in numeric if column in columns.rest]) and not options.id:
        raise FormatError(
            f"{columns.describe(doubtful[0])} never changes within a case. List it in --id, "
            "after the id, to set it aside; or give the id alone in --id if it is a channel.",
            table.lines[0],
        )


def _times(table: Table, columns: Columns, options: ReadingOptions, case: np.ndarray) -> np.ndarray:
    """Numbers that sort as the times do."""
    if not columns.times or options.time == "order":
        return np.arange(len(table))
    if not any(map(table.is_text, columns.times)) and len(columns.times) == 1:
        time = table.numbers(columns.times, options.decimal)[:, 0]
        if np.isnan(time).any():
            raise FormatError("the time is missing.", table.lines[np.isnan(time).argmax()])
        return time
    if len(columns.times) > 2 or not all(map(table.is_text, columns.times)):
        both = " and ".join(map(columns.describe, columns.times[:2]))
        raise FormatError(f"{both} may both hold the times; choose one with --time.")
    parts = sorted(map(table.column, columns.times), key=lambda cells: ":" in cells[0])
    readings = _date_readings([" ".join(part) for part in zip(*parts, strict=True)], table.lines)
    if not np.array_equal(np.lexsort((readings[0], case)), np.lexsort((readings[-1], case))):
        raise FormatError(
            f"in dates such as {parts[0][0]!r} the day or the month may come first; write them "
            "as year-month-day, or keep the rows' order with --time order.",
            table.lines[0],
        )
    return readings[0]


def _date_readings(stamps: list[str], lines: list[int]) -> list[np.ndarray]:
    """The ranks of the times under each format that fits all of them."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    codes, distinct = pd.factorize(np.array(stamps, dtype=object))
    formats = ["ISO8601", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M %p", "%I:%M:%S %p"]
    if not stamps[0][:4].isdigit() or "-" not in stamps[0]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the very ambiguity that the caller settles
            days_first = (False,) if stamps[0][:4].isdigit() else (False, True)
            formats += filter(None, (guess_datetime_format(stamps[0], day) for day in days_first))
        formats += ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d/%m/%y %H:%M", "%m/%d/%y %H:%M"]
    readings, furthest = [], 0
    for form in formats:
        if pd.isna(pd.to_datetime(stamps[0], format=form, errors="coerce", utc=True)):
            continue
        times = pd.to_datetime(distinct, format=form, errors="coerce", utc=True)
        if times.hasnans:
            furthest = max(furthest, int(times.isna()[codes].argmax()))
        else:
            readings.append(pd.factorize(times, sort=True)[0][codes])
    if not readings:
        raise FormatError(
            f"{stamps[furthest]!r} is not a time in the column's format; write times as numbers "
            "or as year-month-day, or keep the rows' order with --time order.",
            lines[furthest],
        )
    return readings
