"""Whole numbers at either end of a row, which may be a label or an id and not values."""

import re
from dataclasses import dataclass

import numpy as np

from tsclass.data.cases import MISSING, FormatError, Hint, whole_number
from tsclass.data.columns import Columns
from tsclass.data.decimals import is_number, rough_value
from tsclass.data.names import is_numbered
from tsclass.data.options import ReadingOptions
from tsclass.data.table import Table

# What pandas, R and Excel call columns that had no names; the label may be among them.
_AUTOMATIC_NAME = re.compile(r"|(V|X|[Cc]ol(umn)?)?[ _]?\d+")
# Up to this many cases, labels need not repeat.
FEW_CASES = 3


@dataclass(frozen=True)
class Edge:
    """A column of whole numbers at either end of the values."""

    column: int
    cells: list[str]
    # The values beside it have fractions or decimal marks, or it is too regular for them.
    stands_out: bool

    @property
    def distinct(self) -> int:
        return len(set(self.cells))

    def looks_like_ids(self, hint: Hint) -> bool:
        few = len(self.cells) <= FEW_CASES and hint.classes is None
        if few or self.distinct < len(self.cells) or hint.knows(self.cells):
            return False
        numbers = [rough_value(cell) for cell in self.cells]
        return self.stands_out or max(numbers) - min(numbers) == len(numbers) - 1 >= FEW_CASES


def set_aside_edges(
    table: Table, columns: Columns, wants_label: bool, options: ReadingOptions, hint: Hint
) -> Table:
    """Whole numbers at either end may be a label or an id. The header or the model may tell."""
    names = [columns.names[column] for column in columns.rest]
    automatic = all(_AUTOMATIC_NAME.fullmatch(name) for name in names)
    named_points = all(map(is_numbered, names))
    if named_points and not (automatic and wants_label):
        if wants_label and options.id != "none":
            for edge in find_edges(table, columns, True):
                if edge.distinct > 1 and len(table) > FEW_CASES:
                    raise what_is(table, columns, edge.column, wants_label)
        return table
    edges = find_edges(table, columns)
    first = edges[0] if edges and edges[0].column == columns.rest[0] else None
    if wants_label and hint.label_first and first and not any(columns.names):
        columns.label = columns.rest.pop(0)
        return table
    if len(columns.rest) == hint.length:
        edges = [edge for edge in edges if edge.stands_out and edge.distinct > 1]
        if wants_label and (known := [edge for edge in edges if hint.knows(edge.cells)]):
            raise what_is(table, columns, known[0].column, wants_label)
        return table
    if options.id is None and first and first.looks_like_ids(hint):
        columns.ids.append(columns.rest.pop(0))
        edges = find_edges(table, columns)
    if wants_label and len(columns.rest) != hint.length:
        label = _choose_label(table, columns, edges, hint, sure=any(names))
        if label:
            if label.column == columns.rest[-1] and table.widths.min() < table.width:
                table = table.with_last_cells_aligned()
            columns.label = label.column
            columns.rest.remove(label.column)
        elif not any(names):
            _doubt_fractional_labels(table, columns)
    if options.id is None and len(columns.rest) != hint.length and len(table) > FEW_CASES:
        for edge in find_edges(table, columns):
            if (edge.stands_out and edge.distinct > 1) or _towers(table, columns, edge):
                raise what_is(table, columns, edge.column, False)
    return table


def _towers(table: Table, columns: Columns, edge: Edge) -> bool:
    """Whether distinct numbers lie far above all values, as serial numbers do beside counts."""
    others = [column for column in columns.rest[:50] if column != edge.column]
    cells = [row[column] for row in table.sample for column in others if column < len(row)]
    values = [rough_value(cell) for cell in cells if is_number(cell)]
    unique = edge.distinct == len(table)
    return unique and min(map(rough_value, edge.cells)) > 2 * max(values, default=np.inf)


def _doubt_fractional_labels(table: Table, columns: Columns) -> None:
    """Labels such as 0.5 and 1.5 show only by how few they are."""
    rest = columns.rest
    for column, beside in zip(rest[:1] + rest[-1:], rest[1:2] + rest[-2:-1], strict=False):
        if table.widths.min() > column and _repeats(table, set(table.column(column)), beside):
            raise what_is(table, columns, column, True)


def _repeats(table: Table, distinct: set[str], beside: int) -> bool:
    """Whether a column has far fewer distinct cells than the one beside it."""
    few = 1 < len(distinct) <= len(table) / 3 and not any(c.lower() in MISSING for c in distinct)
    return few and len(set(table.column(beside))) >= 3 * len(distinct)


def _choose_label(
    table: Table, columns: Columns, edges: list[Edge], hint: Hint, sure: bool
) -> Edge | None:
    """The one edge that holds labels, or None. With `sure`, a header vouches for plain edges."""
    known = [edge for edge in edges if hint.knows(edge.cells)]
    spare = hint.length is not None and len(columns.rest) > hint.length
    clear = [edge for edge in known or edges if edge.stands_out or (known and spare)]
    clear = [edge for edge in clear if edge.stands_out] or clear
    clear = [edge for edge in clear if edge.distinct > 1] or clear
    if len(clear) > 1:
        raise which_label(table, columns, [edge.column for edge in clear])
    if clear and (known or clear[0].distinct > 1 or len(table) <= FEW_CASES):
        return clear[0]
    doubtful = clear or known
    if not doubtful and (hint.classes is None or spare) and not sure:
        many = max(len(table) // 2, 2 * FEW_CASES)
        doubtful = [edge for edge in edges if edge.distinct <= many or spare]
    if doubtful:
        raise what_is(table, columns, doubtful[0].column, True)
    return None


def find_edges(table: Table, columns: Columns, standing_out: bool = False) -> list[Edge]:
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
        if not all(map(is_whole, distinct - {""})) or distinct == {""}:
            continue
        inner = [row[i] for row in table.sample for i in spread if i < len(row) and i != column]
        inner = [cell for cell in inner if is_number(cell) and cell.strip("0.,")]
        bare = all(cell.lstrip("+-").isdigit() for cell in distinct - {""})
        unlike = sum(
            not (cell.lstrip("+-").isdigit() if bare else is_whole(cell)) for cell in inner
        )
        if len(distinct) == 1 and set(table.column(beside)) == distinct and len(table) > 1:
            continue  # padding, or a signal at rest
        stands_out = 2 * unlike >= len(inner) > 0 or _repeats(table, distinct, beside)
        if stands_out or not standing_out:
            edges.append(Edge(column, [cell or "0" for cell in cells], stands_out))
    return edges


def is_whole(cell: str) -> bool:
    return cell.isdecimal() or whole_number(cell.replace(",", ".")) is not None


def which_label(table: Table, columns: Columns, candidates: list[int]) -> FormatError:
    first, second = sorted(candidates)[:2]
    return FormatError(
        f"{columns.describe(first)} and {columns.describe(second)} may both hold the labels; "
        "choose with --label and a column's name or number, first, last or none.",
        table.lines[0],
    )


def what_is(table: Table, columns: Columns, column: int, may_be_label: bool) -> FormatError:
    name = columns.names[column] or column + 1
    as_label = f"--label {name} if it holds the labels, " if may_be_label else ""
    as_values = "--label none --id none" if may_be_label else "--id none"
    return FormatError(
        f"{columns.describe(column)} may not be part of the series; give {as_label}"
        f"--id {name} to set it aside, or {as_values} if it holds values.",
        table.lines[0],
    )
