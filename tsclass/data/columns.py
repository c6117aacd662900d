"""The roles that the options and the header give to a table's columns."""

from dataclasses import dataclass

import numpy as np

from tsclass.data.cases import FormatError
from tsclass.data.decimals import is_number, rough_value
from tsclass.data.names import describe, find_column, role_of
from tsclass.data.options import ReadingOptions
from tsclass.data.table import Table

# "none" and "NA" are labels like any other.
_NO_LABEL = frozenset({"", "?", "nan", "NaN"})


@dataclass
class Columns:
    """Positions by role. `rest` is what may be signal; a column in no list is not read."""

    names: list[str]
    label: int | None
    ids: list[int]
    times: list[int]
    rest: list[int]

    def describe(self, column: int) -> str:
        return describe(self.names, column)


def assign_roles(names: list[str], table: Table, options: ReadingOptions) -> Columns:
    """Apply `--label`, `--id` and `--time`, then the names. Content decides nothing yet."""
    roles = [role_of(name) if name else None for name in names]
    lowered = [name.lower() for name in names]
    if "y" in lowered and _is_channel(table, lowered, roles):
        roles[lowered.index("y")] = None
    if any(names) and not names[0]:
        roles[0] = "id"  # pandas' index
    if any(names):
        blank = [i for i, name in enumerate(names) if not name and i < len(names) - 1]
    else:
        blank = [0, 1] * (len(names) > 2)
    for index in blank:
        # Spacer columns have no name and no cells, and stand before or between named ones.
        beside_names = any(names[index:]) or index == 0 or roles[0] == "blank"
        if beside_names and not any(table.column(index)):
            roles[index] = "blank"

    def having(role: str) -> list[int]:
        return [index for index, found in enumerate(roles) if found == role]

    given_ids = []
    if options.id not in (None, "none"):
        parts = [options.id] if options.id in names else str(options.id).split(",")
        given_ids = [find_column(part, names, "--id") for part in parts]
    for index in given_ids:
        roles[index] = "id"
    times = having("time")
    if options.time not in (None, "none", "order"):
        times = [find_column(str(options.time), names, "--time")]
        roles[times[0]] = "time"

    label = None
    if options.label in ("first", "last"):
        free = [i for i, role in enumerate(roles) if role not in ("id", "time", "blank")]
        label = (free or [0])[0 if options.label == "first" else -1]
    elif options.label not in (None, "none"):
        label = find_column(str(options.label), names, "--label")
    elif options.label is None and (named := having("label")):
        if len(named) > 1:
            both = " and ".join(describe(names, index) for index in named[:2])
            raise FormatError(f"{both} may both hold the labels; choose one with --label.")
        label = named[0]
    if label is not None:
        roles[label] = "label"
    ids = [index for index in given_ids or having("id") if index != label]
    rest = [index for index, role in enumerate(roles) if role in (None, "channel")]
    return Columns(names, label, ids, [index for index in times if index != label], rest)


def _is_channel(table: Table, names: list[str], roles: list[str | None]) -> bool:
    """Whether the column "y" holds values, as in x, y, z, and not labels."""
    y = names.index("y")
    fractions = any(
        is_number(row[y]) and rough_value(row[y]) % 1 for row in table.sample if y < len(row)
    )
    return (
        "x" in names
        or roles.count("label") > 1
        or None not in roles
        or (fractions and "time" in roles)
    )


def read_labels(table: Table, columns: Columns) -> np.ndarray | None:
    """The label of each row, as text; None if there is no such column or it was left empty."""
    cells = [] if columns.label is None else table.column(columns.label)
    if _NO_LABEL.issuperset(cells):
        return None
    if not _NO_LABEL.isdisjoint(cells):
        row = next(row for row, cell in enumerate(cells) if cell in _NO_LABEL)
        raise FormatError(
            "the label is missing; fill it in, or ignore all labels with --label none.",
            table.lines[row],
        )
    return np.array(cells)
