"""Tables with a row per time point."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from tsclass.data.cases import Cases, FormatError, Training, stack
from tsclass.data.layout import LONG, WIDE, Layout
from tsclass.data.long_roles import LongEvidence
from tsclass.data.names import names_times, point_columns, role_of
from tsclass.data.table import Table
from tsclass.data.times import Clock, is_date, read_times

_AS_RECORDING = "If it is a recording with a label on each row, give --label and --window."


def choose_form(table: Table, layout: Layout, training: Training) -> str:
    """Whether a row is a case or a time point."""
    names, free, index = table.names, layout.free(), layout.index()
    plain = [c for c in free if not role_of(names[c]) and c not in index]
    values = layout["values"] or [c for c in plain[:20] if not table[c].is_text] + plain[20:]
    points = point_columns(names, values) if any(names) else {}
    times = layout["time"] + layout.free("time", "time?")
    ids = layout["id"] + [
        c for c in layout.free("id", "id?") if table[c].is_text or table[c].is_whole
    ]
    repeats = any(table[column].n_distinct < len(table) for column in ids)
    is_one_channel = len(values) <= 1 < len(table)
    if len(values) > 2 and (
        names_times(list(points)) or any(is_date(names[c]) for c in values[:2])
    ):
        return WIDE
    if training.layout.get("form") == WIDE and len(values) == training.length and not times:
        return WIDE
    if table.files is not None or training.window:
        return LONG if times or len(table) >= len(values) else WIDE
    if (is_one_channel and (times or table.width == 1)) or (repeats and (times or is_one_channel)):
        return LONG
    is_numbered = bool(points) and len(values) > 2
    if times and not (is_numbered and (ids or layout["label"] or layout.free("label"))):
        if not layout.is_open("id") or training.layout:
            return LONG
        raise FormatError(
            f"{layout.describe(times[0])} holds times; name the column that tells the cases apart "
            f"with --id, or give --id none for one series. {_AS_RECORDING}"
            + " If each row is a whole series, give --time none."
            * is_numbered,
            table.lines[0],
        )
    is_tall = len(table) > 5 * len(values) and (any(names) or len(values) < 4 < len(table) / 10)
    is_named_as_channels = not is_numbered and (is_tall or (repeats and any(names)))
    if is_one_channel or is_named_as_channels or _has_clock(table, values, is_numbered):
        raise FormatError(
            "the rows may be time points, not cases; name the columns with --id and --time "
            f"(--time order if there are no times). {_AS_RECORDING} If each row is a whole "
            "series, give --time none.",
            table.lines[0],
        )
    return WIDE


def _has_clock(table: Table, values: list[int], is_numbered: bool) -> bool:
    """Whether a narrow table has a column that rises evenly, and is no mere row number."""
    for column in values[:3] if table.width < 20 and len(table) > 3 and not is_numbered else []:
        with suppress(FormatError):
            steps = np.diff(table[column].numbers()[:5000])
            usual = np.median(steps)
            is_even = usual > 0 and np.isclose(steps, usual, rtol=0.02).mean() > 0.6
            is_id = column == 0 and table[0].is_whole and steps.min() > 0
            is_id = is_id and bool(usual == 1 or len(table) < 50)
            if (len(values) == 2 and (steps > 0).all()) or (
                is_even and len(table) > 5 and not is_id
            ):
                return True
    return False


def read_long(table: Table, layout: Layout, training: Training) -> Cases:
    """Settle the open roles, then gather each case's rows in order of time."""
    is_chosen = not layout.is_open("time")
    evidence = LongEvidence(table, layout, training)
    case = evidence.find_cases()
    changes = np.append(0, np.flatnonzero(case[1:] != case[:-1]) + 1)
    first = changes[np.unique(case[changes], return_index=True)[1]]
    evidence.find_times(case, first)
    evidence.settle_rest(case, first)

    channels, channel = [table.names[column] for column in layout["values"]], None
    if layout["channel"]:
        kinds, channel = np.unique(table[layout["channel"][0]].distinct, return_inverse=True)
        channel = channel[table[layout["channel"][0]].codes]
        channels = [f"{k} {n}" if len(channels) > 1 else str(k) for k in kinds for n in channels]
    time, order = read_times(table, layout, case, channel, is_chosen)
    bounds = np.searchsorted(case[order], np.arange(len(first) + 1, dtype=case.dtype))
    values = np.empty((len(layout["values"]), len(table)))
    for row, column in zip(values, layout["values"], strict=True):
        table[column].numbers(out=row)
    values = values[:, order]
    rows: np.ndarray | slice = order
    if channel is not None:  # channels share the times of their case
        is_new = (np.diff(case[order], prepend=-1) != 0) | (np.diff(time[order], prepend=0) != 0)
        rows, spread = np.arange(len(table))[order][is_new], values
        values = np.full((len(kinds), len(spread), len(rows)), np.nan)
        values[channel[order], :, is_new.cumsum() - 1] = spread.T
        values = values.reshape(len(channels), -1)
        bounds = np.append(0, np.bincount(case[rows]).cumsum())
    parts = [slice(*pair) for pair in pairwise(bounds)]
    is_equal = np.ptp(np.diff(bounds)) == 0
    block = values.reshape(len(values), len(parts), -1).swapaxes(0, 1) if is_equal else None
    X = stack([values[:, part] for part in parts] if block is None else block, table.lines[first])

    if training.window and not training.wants_labels:
        labels: Any = None
    elif training.window and layout["label"] and table.varies(layout["label"][0], case, first):
        each = table.per_case(layout["label"], None, rows, "label")
        labels = None if each is None else [each[part] for part in parts]
    else:
        advice = f"; list that column in --id too if each label starts a case. {_AS_RECORDING}"
        labels = table.per_case(layout["label"], case, first, "label", advice)
    keys = [table[column].texts(first) for column in layout["id"]]
    clocks = None
    if layout["time"] and (training.window or table.files is not None):
        stamps, time = [table[column] for column in layout["time"]], time[rows]
        numbers = np.arange(len(table))[rows] if stamps[0].is_text else None
        clocks = [Clock(time[p], stamps, None if numbers is None else numbers[p]) for p in parts]
    return Cases(
        X,
        labels,
        np.array(["/".join(key) for key in zip(*keys, strict=True)]) if keys else None,
        channels,
        table.per_case(layout["group"], case, first, "group"),
        clocks=clocks,
        rows=first,
    )
