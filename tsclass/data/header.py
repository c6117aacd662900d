"""Telling titles, the header and notes from the rows that hold data."""

import re

import numpy as np

from tsclass.data.cases import MISSING, FormatError
from tsclass.data.decimals import is_number, rough_value
from tsclass.data.names import role_of
from tsclass.data.table import Table

_MOST_TITLE_ROWS = 100
# The cells that are looked at in a very long row.
_MOST_CELLS = 200
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def split_header(table: Table, has_header: bool | None) -> tuple[list[str], Table]:
    """Return a name for each column, empty where there is none, and the rows of data."""
    table = _without_notes(table)
    start = _count_headings(table)
    names = max((_names(table, row) for row in range(start)), key=_header_rank, default=[])
    if not _names_columns(names, table.take(range(start, len(table)))):
        names = []
    if names and has_header is False:
        raise FormatError("with --header no, this row has no values.", table.lines[start - 1])
    if not names and has_header is not False and (has_header or _is_numeric_header(table, start)):
        names = _names(table, start)
        start += 1
    headings = set(table.rows[:start]) if any(map(_is_word, names)) else set()
    # Files that were joined repeat their header.
    body = table.take(row for row in range(start, len(table)) if table.rows[row] not in headings)
    first = body.cells(-1)[0]
    if _SUMMARY.fullmatch(first) and len(body) > 2 and body.column(0).count(first) == 1:
        raise FormatError(f"the row {first!r} is a summary, not a case; remove it.", body.lines[-1])
    if names and (body.widths == len(names) + 1).all() and len(set(body.column(0))) == len(body):
        names = ["", *names]  # R leaves out the name of its row names
    elif len(names) > 2 and body.width > len(names) and np.median(body.widths) <= len(names):
        row = int(np.argmax(body.widths > len(names)))
        if body.widths.min() == len(names):
            message = f"{body.widths[row]} cells, but the header and other rows have {len(names)}."
            raise FormatError(message, body.lines[row])
    return (names + [""] * body.width)[: max(body.width, len(names))], body


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_number(cell)


def _names(table: Table, row: int) -> list[str]:
    names = table.cells(row)
    if names[0] == "#" and table.delimiter == " ":
        return names[1:]
    return [names[0].removeprefix("# "), *names[1:]]  # as numpy.savetxt writes it


def _header_rank(names: list[str]) -> tuple[bool, int]:
    return len(names) > 1 and any(map(role_of, names)), sum(map(bool, names))


def _names_columns(names: list[str], body: Table) -> bool:
    """Whether a row above the data is its header, and not a title."""
    filled = sum(map(bool, names))
    if body.delimiter == " " and len(names) not in (body.width, body.width - 1):
        return False
    if body.widths.min() < body.width and len(names) > 1 and role_of(names[0]):
        return True
    return filled >= min(2, body.width) and 2 * len(names) > np.median(body.widths)


def _without_notes(table: Table) -> Table:
    """Drop comments between the rows, and sentences below them."""
    stop = len(table)
    while stop > 1 and not re.fullmatch(r"\S*\w\S*", table.rows[stop - 1].strip()):
        cells = table.cells(stop - 1)
        if any(map(is_number, cells[:_MOST_CELLS])) or (len(cells) > 2 and table.delimiter != " "):
            break
        stop -= 1
    top = next((row for row, text in enumerate(table.rows) if not text.startswith("# ")), 0)
    return table.take(r for r in range(stop) if r < top or not table.rows[r].startswith("# "))


def _count_headings(table: Table) -> int:
    """How many rows at the top are titles, or a header made of words."""
    last = table.take(range(max(len(table) // 2, len(table) - 20), len(table)))
    typical = float(np.median(last.widths))
    numeric = [not last.is_text(column) for column in range(min(last.width, _MOST_CELLS))]
    if not any(numeric):
        raise FormatError("no column holds numbers.", last.lines[-1])
    count = 0
    for row in range(min(len(table), _MOST_TITLE_ROWS)):
        cells = table.cells(row)[:_MOST_CELLS]
        numbers, words = sum(map(is_number, cells)), sum(map(_is_word, cells))
        misplaced = sum(_is_word(cell) for cell, n in zip(cells, numeric, strict=False) if n)
        short = 2 * (numbers + words) <= min(typical, _MOST_CELLS)
        dashes = count == row and set("".join(cells)) == {"-"}
        if table.rows[row].startswith("# ") or misplaced > numbers or dashes:
            count = row + 1
        elif words and count == row and (not numbers or (short and numbers == 1)):
            if _recurs(table, row, 0):
                break
            count = row + 1
        elif not (short and words):  # a short row may yet turn out to lie above a header
            break
    return count


def _recurs(table: Table, row: int, column: int) -> bool:
    """Whether a row's cell is one of a few values that its column repeats, as a label is."""
    cells = table.column(column)[row:]
    return cells[0] in cells[1:] and len(set(cells)) <= max(2, len(cells) // 2)


def _is_numeric_header(table: Table, row: int) -> bool:
    """Whether a row such as `label,0,1,2` or `400,402,404` names the columns."""
    if row + 1 == len(table):
        return False
    cells, body = _names(table, row), table.take(range(row + 1, len(table)))
    words = [(column, cell) for column, cell in enumerate(cells[:_MOST_CELLS]) if _is_word(cell)]
    words += [(len(cells) - 1, cells[-1])] * (len(cells) > _MOST_CELLS and _is_word(cells[-1]))
    if any(role_of(cell) and len(cell) > 1 and cell not in body.column(c) for c, cell in words):
        return True
    axis = _values(cells)
    if len(axis) < 3 or not (_is_monotonic(axis) or _is_monotonic(axis[1:], least=8)):
        return False
    others = [_values(cells) for cells in body.sample]
    rest = np.concatenate(others)
    counting = axis[0] in (0, 1) and (np.diff(axis) == 1).all()
    if not counting and (_recurs(table, row, 0) or _recurs(table, row, -1)):
        return False
    if any(cell in body.column(column) for column, cell in words):
        return False
    if any(map(_is_even if _is_even(axis) else _is_monotonic, others)):
        return not cells[0]  # the cases look the same
    apart = len(rest) and (axis.min() > rest.max() or axis.max() < rest.min())
    if (
        not cells[0]
        or (counting and (len(axis) >= 8 or (rest % 1).any()))
        or (words and (_is_even(axis) or apart) and len(axis) >= 5)
        or (apart and len(axis) >= 5)
        or any(not body.is_text(column) for column, _ in words)
    ):
        return _is_monotonic(axis) or _ask(table, row)
    return (_is_even(axis) or len(axis) >= 6) and _ask(table, row)


def _ask(table: Table, row: int) -> bool:
    raise FormatError(
        "this row may be a header or a case; say which with --header yes or --header no.",
        table.lines[row],
    )


def _values(cells: list[str]) -> np.ndarray:
    return np.array([rough_value(cell) for cell in cells[:_MOST_CELLS] if is_number(cell)])


def _is_monotonic(values: np.ndarray, least: int = 2) -> bool:
    steps = np.diff(values)
    return len(values) >= least and bool((steps > 0).all() or (steps < 0).all())


def _is_even(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return _is_monotonic(values, least=3) and bool(np.allclose(steps, steps[0], rtol=0.02, atol=0))
