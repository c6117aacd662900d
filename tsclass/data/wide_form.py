"""Tables with a row per case: finding the label and id columns that no name gives away."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from tsclass.data.cases import MISSING, Cases, FormatError, Hint, stack, whole_number
from tsclass.data.columns import Columns, read_labels
from tsclass.data.decimals import is_number, rough_value
from tsclass.data.names import is_numbered
from tsclass.data.options import ReadingOptions
from tsclass.data.table import Table

# What pandas, R and Excel call columns that had no names; the label may be among them.
_AUTOMATIC_NAME = re.compile(r"|(V|X|[Cc]ol(umn)?)?[ _]?\d+")
# Up to this many cases, labels need not repeat.
_FEW_CASES = 3
_MOST_DESCRIPTIVE_COLUMNS = 6


@dataclass(frozen=True)
class _Edge:
    """A column of whole numbers at either end of the values."""

    column: int
    cells: list[str]
    # The values beside it have fractions or decimal marks, or it is too regular for them.
    stands_out: bool

    @property
    def distinct(self) -> int:
        return len(set(self.cells))

    def looks_like_ids(self, hint: Hint) -> bool:
        few = len(self.cells) <= _FEW_CASES and hint.classes is None
        if few or self.distinct < len(self.cells) or hint.knows(self.cells):
            return False
        numbers = [rough_value(cell) for cell in self.cells]
        return self.stands_out or max(numbers) - min(numbers) == len(numbers) - 1 >= _FEW_CASES


def read_wide(table: Table, columns: Columns, options: ReadingOptions, hint: Hint) -> Cases:
    """Read a row per case. No column is taken for signal while it may be a label or an id."""
    wants_label = columns.label is None and options.label is None
    ragged = table.widths.min() < table.width
    if ragged and (options.label == "last" or _ends_in_words(table)):
        table = table.with_last_cells_aligned()
    wants_label = _set_aside_text(table, columns, wants_label, hint)
    wants_label = _set_aside_odd_names(table, columns, wants_label, options)
    if columns.rest:
        table = _set_aside_edges(table, columns, wants_label, options, hint)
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
        return sorted(range(len(names)), key=lambda index: int(parts[index][2]))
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
        is_number(row[column]) and not _is_whole(row[column])
        for row in table.sample
        if column < len(row)
    ):
        return False
    counts = Counter(table.column(column))
    others = (
        [cell for cell in counts if not _is_whole(cell)] if 2 * len(counts) <= len(table) else []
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
            elif not all(_is_whole(row[column]) for row in table.sample if column < len(row)):
                break  # text further in is a fault among the values
    columns.rest = [column for column in columns.rest if column not in texts]
    cells = {column: table.column(column) for column in texts}
    for column in texts:
        if all(re.fullmatch(r"\W?-?\d+[.,]\d+ ?\D{1,4}|[$€£]-?[\d.,]+", c) for c in cells[column]):
            raise FormatError(f"{cells[column][0]!r} is not a number.", table.lines[0])
    labels = [column for column in texts if hint.knows(cells[column])]
    labels = labels or [column for column in texts if len(set(cells[column])) < len(table)]
    if not labels and len(table) <= _FEW_CASES and hint.classes is None:
        # A name such as "s1" is an id if a column of whole numbers is there to be the label.
        labels = [] if _edges(table, columns, True) else texts
    if wants_label and len(labels) > 1:
        raise _which_label(table, columns, labels)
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
    whole = [column for column in odd if all(map(_is_whole, distinct[column]))]
    ids = [column for column in whole if len(distinct[column]) == len(table) > _FEW_CASES]
    others = [column for column in odd if column not in ids]
    if wants_label and len(others) == 1 and others[0] in whole:
        columns.label, wants_label = others.pop(), False
    if options.id == "none":
        ids = []
    elif others:
        raise _what_is(table, columns, others[0], wants_label)
    columns.ids += ids
    columns.rest = [column for column in columns.rest if column not in (*ids, columns.label)]
    return wants_label


def _set_aside_edges(
    table: Table, columns: Columns, wants_label: bool, options: ReadingOptions, hint: Hint
) -> Table:
    """Whole numbers at either end may be a label or an id. The header or the model may tell."""
    names = [columns.names[column] for column in columns.rest]
    automatic = all(_AUTOMATIC_NAME.fullmatch(name) for name in names)
    named_points = all(map(is_numbered, names))
    if named_points and not (automatic and wants_label):
        if wants_label and options.id != "none":
            for edge in _edges(table, columns, True):
                if edge.distinct > 1 and len(table) > _FEW_CASES:
                    raise _what_is(table, columns, edge.column, wants_label)
        return table
    edges = _edges(table, columns)
    first = edges[0] if edges and edges[0].column == columns.rest[0] else None
    if wants_label and hint.label_first and first and not any(columns.names):
        columns.label = columns.rest.pop(0)
        return table
    if len(columns.rest) == hint.length:
        edges = [edge for edge in edges if edge.stands_out and edge.distinct > 1]
        if wants_label and (known := [edge for edge in edges if hint.knows(edge.cells)]):
            raise _what_is(table, columns, known[0].column, wants_label)
        return table
    if options.id is None and first and first.looks_like_ids(hint):
        columns.ids.append(columns.rest.pop(0))
        edges = _edges(table, columns)
    if wants_label and len(columns.rest) != hint.length:
        label = _choose_label(table, columns, edges, hint, sure=any(names))
        if label:
            if label.column == columns.rest[-1] and table.widths.min() < table.width:
                table = table.with_last_cells_aligned()
            columns.label = label.column
            columns.rest.remove(label.column)
    if options.id is None and len(columns.rest) != hint.length and len(table) > _FEW_CASES:
        for edge in _edges(table, columns, True):
            if edge.distinct > 1:
                raise _what_is(table, columns, edge.column, False)
    return table


def _choose_label(
    table: Table, columns: Columns, edges: list[_Edge], hint: Hint, sure: bool
) -> _Edge | None:
    """The one edge that holds labels, or None. With `sure`, a header vouches for plain edges."""
    known = [edge for edge in edges if hint.knows(edge.cells)]
    spare = hint.length is not None and len(columns.rest) > hint.length
    clear = [edge for edge in known or edges if edge.stands_out or (known and spare)]
    clear = [edge for edge in clear if edge.stands_out] or clear
    clear = [edge for edge in clear if edge.distinct > 1] or clear
    if len(clear) > 1:
        raise _which_label(table, columns, [edge.column for edge in clear])
    if clear and (known or clear[0].distinct > 1 or len(table) <= _FEW_CASES):
        return clear[0]
    doubtful = clear or known
    if not doubtful and (hint.classes is None or spare) and not sure:
        many = max(len(table) // 2, 2 * _FEW_CASES)
        doubtful = [edge for edge in edges if edge.distinct <= many or spare]
    if doubtful:
        raise _what_is(table, columns, doubtful[0].column, True)
    return None


def _edges(table: Table, columns: Columns, standing_out: bool = False) -> list[_Edge]:
    rest = columns.rest
    if len(rest) < 3:
        return []
    spread = rest[1 : -1 : len(rest) // 20 + 1] + rest[:: len(rest) - 1] * (len(rest) < 6)
    edges = []
    for column, beside in ((rest[0], rest[1]), (rest[-1], rest[-2])):
        # The last cell of a ragged row is in no one column.
        at_end = column == len(columns.names) - 1 and not any(columns.names)
        cells = table.column(-1 if at_end else column)
        distinct = set(cells)
        if not all(map(_is_whole, distinct - {""})) or distinct == {""}:
            continue
        inner = [row[i] for row in table.sample for i in spread if i < len(row) and i != column]
        inner = [cell for cell in inner if is_number(cell) and cell.strip("0.,")]
        bare = all(cell.lstrip("+-").isdigit() for cell in distinct - {""})
        unlike = sum(
            not (cell.lstrip("+-").isdigit() if bare else _is_whole(cell)) for cell in inner
        )
        if len(distinct) == 1 and set(table.column(beside)) == distinct and len(table) > 1:
            continue  # padding, or a signal at rest
        stands_out = 2 * unlike >= len(inner) > 0 or (
            1 < len(distinct) <= len(table) / 3
            and len(set(table.column(beside))) > 3 * len(distinct)
        )
        if stands_out or not standing_out:
            edges.append(_Edge(column, [cell or "0" for cell in cells], stands_out))
    return edges


def _is_whole(cell: str) -> bool:
    return cell.isdecimal() or whole_number(cell.replace(",", ".")) is not None


def _which_label(table: Table, columns: Columns, candidates: list[int]) -> FormatError:
    first, second = sorted(candidates)[:2]
    return FormatError(
        f"{columns.describe(first)} and {columns.describe(second)} may both hold the labels; "
        "choose with --label and a column's name or number, first, last or none.",
        table.lines[0],
    )


def _what_is(table: Table, columns: Columns, column: int, may_be_label: bool) -> FormatError:
    name = columns.names[column] or column + 1
    as_label = f"--label {name} if it holds the labels, " if may_be_label else ""
    as_values = "--label none --id none" if may_be_label else "--id none"
    return FormatError(
        f"{columns.describe(column)} may not be part of the series; give {as_label}"
        f"--id {name} to set it aside, or {as_values} if it holds values.",
        table.lines[0],
    )
