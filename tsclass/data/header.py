"""Telling titles, the header and notes from the rows that hold data."""

import re
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from tsclass.data.cases import LAYOUTS_READ, FormatError
from tsclass.data.names import role_of
from tsclass.data.table import Table, is_number, is_word, rough_value

_MOST_TITLE_ROWS = 100
_MOST_FIELDS = 50  # that are looked at in a very long row
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_WHOLE_SERIES = re.compile(r"|values|series|data|signal|samples", re.IGNORECASE)


def split_header(table: Table, has_header: bool | None) -> Table:
    """The rows of data, with a name for each column (or ""), and the other rows' lines."""
    stop = len(table)
    while stop > 1 and _is_note(table, stop - 1):
        stop -= 1
    lower = table.take(slice(max(stop // 2, stop - 20), stop))
    columns = zip_longest(
        *(lower.row(row, _MOST_FIELDS) for row in range(len(lower))), fillvalue=""
    )
    numeric = [
        sum(map(is_word, texts)) <= sum(bool(is_number(t)) for t in texts) for texts in columns
    ]
    if not any(numeric):
        raise FormatError("no column holds numbers.", lower.lines[-1])
    header, start = _headings(table.take(slice(stop)), numeric, float(np.median(lower.widths)))
    if header is not None and has_header is False:
        raise FormatError("with --header no, this row has no values.", table.lines[header])
    body = table.take(slice(start, stop))
    if header is None and has_header is not False and (has_header or _is_numeric_header(body)):
        header, start = start, start + 1
    if start >= stop:
        raise FormatError("there are no series in it.")
    names = [] if header is None else _names(table, header)
    if len(set(names)) < len(names) / 2 and re.search(",0,1,2,|,1,2,3,", ",".join(body.row(0, 6))):
        raise FormatError(f"it has two header rows. {LAYOUTS_READ}", body.lines[0])

    is_data = np.zeros(len(table), bool)
    is_data[start:stop] = True
    headings = [table.row(row) for row in range(start)] if any(map(is_word, names)) else []
    firsts = {heading[0] for heading in headings}
    suspects = [k for k, text in enumerate(table[0].distinct) if text in firsts or text[:1] == "#"]
    for row in np.flatnonzero(np.isin(table[0].codes, suspects) & is_data):
        # Files that were joined repeat their header.
        is_data[row] = table.row(row) not in headings and not _is_comment(table.row(row, 3))
    body = table.take(is_data)
    if not len(body):
        raise FormatError("there are no series in it.")
    for row in np.flatnonzero(body.widths == 1)[:1] if np.median(body.widths) > 1 else []:
        if is_word(text := body.row(row)[0]):
            raise FormatError(f"{text[:40]!r} stands alone. {LAYOUTS_READ}", body.lines[row])
    last = body.row(-1, 1)[0]
    if _SUMMARY.fullmatch(last) and len(body) > 2 and (body[0].texts() == last).sum() == 1:
        raise FormatError(f"the row {last!r} is a summary, not a case; remove it.", body.lines[-1])
    if header is not None:
        is_data[header] = True
    names = _fitted_names(names, body)
    return replace(body, names=names, skipped=table.lines[~is_data].tolist())


def _fitted_names(names: list[str], body: Table) -> list[str]:
    wider = np.flatnonzero(body.widths > len(names))
    if names and len(wider):
        if body.width == len(names) + 1 == np.median(body.widths) and body[0].n_distinct == len(
            body
        ):
            names = ["", *names]  # R leaves out the name of its row names
        elif _WHOLE_SERIES.fullmatch(rest := " ".join(n for n in names if not role_of(n))):
            names = [name for name in names if name != rest]
        else:
            raise FormatError(
                f"{body.widths[wider[0]]} fields, but the header has {len(names)}. A number with a "
                "comma in it needs quotation marks.",
                body.lines[wider[0]],
            )
    return names + [""] * (body.width - len(names))


def _names(table: Table, row: int) -> list[str]:
    first, *rest = table.row(row)
    if first == "#" and len(rest) == np.median(table.widths[row + 1 :]):  # numpy.savetxt's
        return rest
    return [first.lstrip("# ") or first, *rest]


def _is_comment(fields: list[str]) -> bool:
    first, *rest = fields
    is_marked = first.startswith("# ") or (first == "#" and not any(map(is_number, rest[:1])))
    return is_marked or (first[:1] == "#" and not rest and is_word(first) and first[-1] not in "!?")


def _is_note(table: Table, row: int) -> bool:
    """Whether a row at the end is a comment or a sentence."""
    fields = table.row(row, _MOST_FIELDS)
    if _is_comment(fields):
        return True
    is_lone = len(fields) == 1 and re.fullmatch(r"\S*\w\S*", fields[0])
    if is_lone or any(map(is_number, fields)) or _resembles(fields, table.row(row - 1, 3)):
        return False
    return len(fields) <= 2 or (
        all(text.rstrip(".,:").isalpha() for text in fields[1:])
        and (len(fields) != table.widths[row - 1])
    )


def _resembles(fields: list[str], other: list[str]) -> bool:
    """Whether a row without numbers starts as a row of data does: p0 beside p1, say."""
    pairs = zip(fields[:3], other, strict=False)
    alike = (is_word(a) and re.sub(r"\d+", "0", a) == re.sub(r"\d+", "0", b) for a, b in pairs)
    return any(alike) or any(re.fullmatch(r"#[A-Z/0]+[!?]", text) for text in fields)


def _headings(table: Table, numeric: list[bool], usual_width: float) -> tuple[int | None, int]:
    """The row of names among the words at the top, and the first row below those words."""
    header, rank, start = None, (False, 0), 0
    for row in range(min(len(table), _MOST_TITLE_ROWS)):
        fields = table.row(row, _MOST_FIELDS)
        numbers, words = sum(bool(is_number(text)) for text in fields), sum(map(is_word, fields))
        misplaced = sum(is_word(text) for text, n in zip(fields, numeric, strict=False) if n)
        is_short = 2 * (numbers + words) <= min(usual_width, _MOST_FIELDS)
        below = table.row(min(row + 1, len(table) - 1), 3)
        if _is_comment(fields):
            pass
        elif header is not None and rank[0] and (numbers or _resembles(fields, below)):
            break
        elif misplaced > numbers or set("".join(fields)) == {"-"}:
            if header is not None and _resembles(fields, below) and any(map(is_number, below)):
                break
        elif not words or not (is_short or not numbers) or _recurs(table, row):
            break
        elif numbers > 1 or start < row:
            continue  # a short row, which is a title only if a header follows
        start, names = row + 1, _names(table, row)
        filled, has_role = sum(map(bool, names)), len(names) > 1 and any(map(role_of, names))
        is_full = filled >= min(2, usual_width) and 2 * len(names) > usual_width
        fits = len(names) <= usual_width + 1 or has_role or not all(map(str.isalpha, names))
        is_ragged = table.widths[row + 1 :].min(initial=table.width) < table.width
        is_header = (is_full and fits) or (has_role and is_ragged and role_of(names[0]))
        if is_header and (found := (has_role and is_full, filled)) > rank:
            header, rank = row, found
    return header, start


def _recurs(table: Table, row: int) -> bool:
    """Whether a row starts with one of a few values that the rows below repeat, as a label is."""
    firsts = table[0].codes[row : row + 1000].tolist()
    is_filled = bool(table[0].distinct[firsts[0]])
    return is_filled and firsts[0] in firsts[1:] and len(set(firsts)) <= max(2, len(firsts) // 2)


def _is_numeric_header(table: Table) -> bool:
    """Whether the first row, such as `label,0,1,2` or `400,402,404`, names the columns."""
    if len(table) < 2:
        return False
    fields, below = _names(table, 0), table.take(slice(1, 1000))
    words = {c: text for c, text in enumerate(fields) if not is_number(text) and is_word(text)}
    if any(text in below[column].distinct for column, text in words.items()):
        return False
    if any(role_of(text) and len(text) > 1 for text in words.values()):
        return True
    axis = _values(fields[:_MOST_FIELDS])
    if len(axis) < 3 or not (_is_monotonic(axis) or (len(axis) > 8 and _is_monotonic(axis[1:]))):
        return False
    counts = axis[0] in (0, 1) and (np.diff(axis) == 1).all()
    if not counts and _recurs(table, 0):
        return False
    rows = [_values(below.row(row, _MOST_FIELDS)) for row in range(min(len(below), 20))]
    if any(map(_is_even if _is_even(axis) else _is_monotonic, rows)):
        return not fields[0]  # the cases look the same
    values = np.concatenate(rows)
    is_far = axis.min() >= max(100, 10 * np.abs(values).max(initial=0))
    is_sure = (
        not fields[0]
        or (counts and (len(axis) >= 8 or (values % 1).any()))
        or (len(axis) >= 5 and (is_far or (words and _is_even(axis))))
        or any(not below[column].is_text for column in words)
    )
    if is_sure and _is_monotonic(axis):
        return True
    if is_sure or _is_even(axis) or len(axis) >= 5 + (axis.min() <= values.max(initial=0)):
        raise FormatError(
            "this row may be a header or a case; say which with --header yes or --header no.",
            table.lines[0],
        )
    return False


def _values(fields: list[str]) -> np.ndarray:
    return np.array([rough_value(text) for text in fields if is_number(text)])


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(values) > 1 and bool((steps > 0).all() or (steps < 0).all())


def _is_even(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(values) > 2 and _is_monotonic(values) and np.allclose(steps, steps[0], 0.02, 0)
