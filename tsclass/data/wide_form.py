"""Tables with a row per case: finding the label and id columns that no name gives away."""

import re
from collections import Counter

import numpy as np

from tsclass.data.cases import MISSING, Cases, FormatError, Hint, stack
from tsclass.data.columns import Columns, read_labels
from tsclass.data.decimals import is_number
from tsclass.data.edges import (
    FEW_CASES,
    find_edges,
    is_whole,
    set_aside_edges,
    what_is,
    which_label,
)
from tsclass.data.names import is_numbered
from tsclass.data.options import ReadingOptions
from tsclass.data.table import Table

_MOST_DESCRIPTIVE_COLUMNS = 6


def read_wide(table: Table, columns: Columns, options: ReadingOptions, hint: Hint) -> Cases:
    """Read a row per case. No column is taken for signal while it may be a label or an id."""
    wants_label = columns.label is None and options.label is None
    ragged = table.widths.min() < table.width
    if ragged and (options.label == "last" or _ends_in_words(table)):
        table = table.with_last_cells_aligned()
    wants_label = _set_aside_text(table, columns, wants_label, hint)
    wants_label = _set_aside_odd_names(table, columns, wants_label, options)
    if columns.rest:
        table = set_aside_edges(table, columns, wants_label, options, hint)
    if not columns.rest:
        raise FormatError("no column of values is left.", table.lines[0])
    values = table.numbers(columns.rest, options.decimal)
    X = stack(values[:, _time_order([columns.names[c] for c in columns.rest])], table.lines)
    ids = columns.ids + columns.times
    # A named id is worth more than pandas' index.
    ids.sort(key=lambda column: columns.names[column].lower() in ("", "unnamed: 0"))
    return Cases(X, read_labels(table, columns), np.array(table.column(ids[0])) if ids else None)


def _time_order(names: list[str]) -> list[int] | slice:
    """The file's order, unless the names are t2, t0, t1, or were sorted as text: 1, 10, 2."""
    parts = [match for name in names if (match := re.fullmatch(r"(\D*)(\d+)", name))]
    stems = {part[1].lower().rstrip(" _") for part in parts}
    if len(parts) < len(names) or len(stems) > 1 or len(set(names)) < len(names):
        return slice(None)
    if stems <= {"t", "time"} or names == sorted(names):
        order = sorted(range(len(names)), key=lambda index: int(parts[index][2]))
        return slice(None) if order == sorted(order) else order
    return slice(None)


def _ends_in_words(table: Table) -> bool:
    rows = table.sample
    words = [not is_number(row[-1]) and row[-1].lower() not in MISSING for row in rows]
    return all(words) and all(len(row) > 1 and is_number(row[-2]) for row in rows)


def _holds_words(table: Table, column: int) -> bool:
    """Whether a column is text, or repeats a few words and whole numbers, as in 1, 2, other."""
    if table.is_text(column):
        return True
    if any(
        is_number(row[column]) and not is_whole(row[column])
        for row in table.sample
        if column < len(row)
    ):
        return False
    counts = Counter(table.column(column))
    others = (
        [cell for cell in counts if not is_whole(cell)] if 2 * len(counts) <= len(table) else []
    )
    return bool(others) and all(
        counts[cell] > 1 and not is_number(cell) and cell.lower() not in MISSING for cell in others
    )


def _set_aside_text(table: Table, columns: Columns, wants_label: bool, hint: Hint) -> bool:
    """Text before or after the values is the label if it repeats, and otherwise an id."""
    names = columns.names
    texts = [c for c in columns.rest if names[c] and not is_numbered(names[c]) and table.is_text(c)]
    for inward in (columns.rest, columns.rest[::-1]):
        for column in inward[:_MOST_DESCRIPTIVE_COLUMNS]:
            if _holds_words(table, column):
                texts += [column] * (column not in texts)
            elif not all(is_whole(row[column]) for row in table.sample if column < len(row)):
                break  # text further in is a fault among the values
    columns.rest = [column for column in columns.rest if column not in texts]
    cells = {column: table.column(column) for column in texts}
    for column in texts:
        if all(re.fullmatch(r"\W?-?\d+[.,]\d+ ?\D{1,4}|[$€£]-?[\d.,]+", c) for c in cells[column]):
            raise FormatError(f"{cells[column][0]!r} is not a number.", table.lines[0])
    labels = [column for column in texts if hint.knows(cells[column])]
    labels = labels or [column for column in texts if len(set(cells[column])) < len(table)]
    if not labels and len(table) <= FEW_CASES and hint.classes is None:
        # A name such as "s1" is an id if a column of whole numbers is there to be the label.
        labels = [] if find_edges(table, columns, True) else texts
    if wants_label and len(labels) > 1:
        raise which_label(table, columns, labels)
    if wants_label and labels:
        columns.label = labels[0]
    columns.ids += [column for column in texts if column != columns.label]
    return wants_label and not labels


def _set_aside_odd_names(
    table: Table, columns: Columns, wants_label: bool, options: ReadingOptions
) -> bool:
    """Among t0, t1, t2, ... a column called "grade" or "age" is not a point of the series."""
    names = columns.names
    odd = [column for column in columns.rest if names[column] and not is_numbered(names[column])]
    if 2 * len(odd) >= sum(bool(names[column]) for column in columns.rest):
        return wants_label
    distinct = {column: set(table.column(column)) for column in odd}
    whole = [column for column in odd if all(map(is_whole, distinct[column]))]
    ids = [column for column in whole if len(distinct[column]) == len(table) > FEW_CASES]
    others = [column for column in odd if column not in ids]
    if wants_label and len(others) == 1 and others[0] in whole:
        columns.label, wants_label = others.pop(), False
    if options.id == "none":
        ids = []
    elif others:
        raise what_is(table, columns, others[0], wants_label)
    columns.ids += ids
    columns.rest = [column for column in columns.rest if column not in (*ids, columns.label)]
    return wants_label
