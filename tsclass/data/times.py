"""Times: numbers, dates or times of day. They order the rows only if they can have one order."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa

from tsclass.data.cases import FormatError
from tsclass.data.layout import Layout
from tsclass.data.table import Column, Table

is_date = re.compile(r"\d{4}-\d\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?:\d\d").match
_TIMES_OF_DAY = ["%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M %p", "%I:%M:%S %p"]
_KEEP_ORDER = "or keep the rows' order with --time order."


@dataclass
class Clock:
    """A recording's times as numbers, and where text spells them, its columns and rows."""

    times: np.ndarray
    columns: list[Column] = field(default_factory=list)
    rows: np.ndarray | None = None

    def spell(self, points: np.ndarray) -> list[Any]:
        if self.rows is None:
            times = self.times[points]
            return (times.astype(np.int64) if (times % 1 == 0).all() else times).tolist()
        parts = (column.fields.take(self.rows[points]).to_pylist() for column in self.columns)
        return [" ".join(str(text).strip() for text in row) for row in zip(*parts, strict=True)]

    @cached_property
    def interval(self) -> float:
        return float(np.median(np.diff(self.times[:10_000]))) if len(self.times) > 1 else np.nan


def steps_within(case: np.ndarray, numbers: np.ndarray, order: Any = None) -> np.ndarray:
    """The changes from each row to the next one of its case."""
    if order is None:
        order = slice(None) if (case[1:] >= case[:-1]).all() else np.argsort(case, kind="stable")
    cases = case[order]
    return np.diff(numbers[order])[cases[1:] == cases[:-1]]


def read_times(
    table: Table, layout: Layout, case: np.ndarray, channel: np.ndarray | None, is_chosen: bool
) -> tuple[np.ndarray, Any]:
    """A number for each row's time, and the order of the rows by case and time."""
    columns = sorted((table[c] for c in layout["time"]), key=lambda c: ":" in "".join(c.sample[:1]))
    is_grouped = (case[1:] >= case[:-1]).all()
    as_given = slice(None) if is_grouped else np.argsort(case, kind="stable")
    if not columns and channel is None:
        return case, as_given
    time: Any
    is_cyclic = False
    if not columns:  # each channel's rows count on their own
        key = case * (channel.max() + 1) + channel  # type: ignore[union-attr]
        order, time = np.argsort(key, kind="stable"), np.empty(len(case))
        time[order] = np.arange(len(case)) - np.searchsorted(key[order], key[order])
    elif all(column.is_text for column in columns):
        time, is_cyclic = _dates(columns, case, table.lines)
    else:
        parts = [_dates([c], case, table.lines)[0] if c.is_text else c.numbers() for c in columns]
        if (is_missing := np.isnan(reduce(np.add, parts))).any():
            raise FormatError("the time is missing.", table.lines[is_missing.argmax()])
        time = parts[0] if len(parts) == 1 else np.unique(parts, axis=1, return_inverse=True)[1]
    cases, times = case[as_given], time[as_given]
    if ((times[1:] > times[:-1]) | (cases[1:] != cases[:-1])).all():
        return time, as_given
    order = np.lexsort((time, case))
    if table.repeats(case, time, *([] if channel is None else [channel])):
        keys = np.c_[case, time, case if channel is None else channel]
        again = np.setdiff1d(np.arange(len(case)), np.unique(keys, axis=0, return_index=True)[1])
        raise FormatError(
            "this case already has a row for this time; name the columns that tell the cases "
            f"apart with --id, or one that names each row's channel with --channel-column, "
            f"{_KEEP_ORDER}",
            table.lines[again[0]],
        )
    if columns and (steps_within(case, time) < 0).any():
        _refuse_second_order(table, layout, case, time, is_cyclic, is_chosen or channel is not None)
    return time, order


def _refuse_second_order(
    table: Table, layout: Layout, case: np.ndarray, time: np.ndarray, is_cyclic: bool, is_sure: bool
) -> None:
    """Times of day, dates written as 30.03 and counters that wrap do not sort as numbers do."""
    column = layout["time"][0]
    found, steps = table[column], steps_within(case, time)
    order = np.lexsort((time, case))
    spans = np.bincount(case[order][1:], np.diff(time[order]) * (np.diff(case[order]) == 0))
    is_day_month = all(re.fullmatch(r"[0-3]?\d[.,](0[1-9]|1[0-2])", text) for text in found.sample)
    wraps = not found.is_text and (steps < 0).sum() <= case.max() + 1 <= (steps > 0).sum() / 2
    wraps = wraps and -steps[steps < 0].max() > 0.75 * spans.min()
    if is_day_month or (is_cyclic and spans.max() >= 12 * 3600) or (wraps and not is_sure):
        raise FormatError(
            f"the times in {layout.describe(column)} fall back, and may start anew there. Write "
            f"them as year-month-day, {_KEEP_ORDER}"
            + f" --time {layout.spell(column)} sorts them."
            * (not is_day_month and not is_cyclic),
            table.lines[0],
        )


def _dates(columns: list[Column], case: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, bool]:
    """Seconds since the first row, and whether these are times of day."""
    with suppress(pa.ArrowInvalid):
        if len(columns) == 1:
            ticks = columns[0].fields.cast(pa.timestamp("ns")).cast(pa.int64()).to_numpy()
            return (ticks - ticks[0]) / 1e9, False
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    texts = zip(*(column.texts().tolist() for column in columns), strict=True)
    codes, stamps = pd.factorize(np.array([" ".join(parts) for parts in texts], dtype=object))
    formats = ["ISO8601", *_TIMES_OF_DAY]
    if not stamps[0][:4].isdigit() or "-" not in stamps[0]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the very ambiguity that is settled below
            days_first = (False,) if stamps[0][:4].isdigit() else (False, True)
            formats += filter(None, (guess_datetime_format(stamps[0], day) for day in days_first))
        formats += ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d/%m/%y %H:%M", "%m/%d/%y %H:%M"]
    fitting, furthest = {}, 0
    for form in formats:
        if pd.notna(pd.to_datetime(stamps[0], format=form, errors="coerce", utc=True)):
            times = pd.to_datetime(stamps, format=form, errors="coerce", utc=True)
            if times.hasnans:
                furthest = max(furthest, int(times.isna()[codes].argmax()))
            else:
                fitting[form] = (times - times[0]).total_seconds().to_numpy()[codes]
    if not fitting:
        raise FormatError(
            f"{stamps[codes[furthest]]!r} is not a time in the column's format; write times as "
            f"numbers or as year-month-day, {_KEEP_ORDER}",
            lines[furthest],
        )
    form = min(fitting, key=lambda form: np.ptp(fitting[form]))
    order = np.lexsort((fitting[form], case))
    if any((np.lexsort((time, case)) != order).any() for time in fitting.values()):
        raise FormatError(
            f"in dates such as {stamps[0]!r} the day or the month may come first; write them as "
            f"year-month-day, {_KEEP_ORDER}",
            lines[0],
        )
    return fitting[form], form in _TIMES_OF_DAY
