"""A layout: what a table's rows are, and the role of each column.

It is settled from the options, then from the layout that a model was trained on, and last from
evidence, in `wide_form` and `long_roles`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tsclass.data.cases import FormatError, Training, listed
from tsclass.data.names import names_group, natural_key, role_of, stem
from tsclass.data.options import FileOptions, flag
from tsclass.data.table import Table

WIDE, BY_CHANNEL, LONG = "case", "case and channel", "time point"
_ROLE_OF_OPTION = {
    "id": "id", "time": "time", "groups": "group", "channel_column": "channel", "ignore": "ignored",
    "label": "label", "channels": "values",
}  # fmt: skip
_ROLES = ("label", "id", "group", "time", "channel", "values", "ignored")


@dataclass
class Layout:
    """`form` says what a row is. `roles` lists columns by role; a role that is absent is open.

    `options` and `interval`, the time between two points, are kept for a model's later files.
    """

    names: list[str]
    form: str | None = None
    roles: dict[str, list[int]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    interval: float | None = None

    def __getitem__(self, role: str) -> list[int]:
        return self.roles.get(role, [])

    def is_open(self, role: str) -> bool:
        return role not in self.roles

    def give(self, role: str, *columns: int) -> None:
        self.roles.setdefault(role, []).extend(columns)

    def free(self, *named: str) -> list[int]:
        """The columns without a role; with `named`, those whose names suggest one of these."""
        taken = {column for columns in self.roles.values() for column in columns}
        free = [column for column in range(len(self.names)) if column not in taken]
        return [c for c in free if role_of(self.names[c]) in named] if named else free

    def index(self) -> list[int]:
        """The unnamed first column that pandas and R write, if it is there and has no role yet."""
        return [0] if any(self.names) and not self.names[0] and 0 in self.free() else []

    def describe(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]!r})" if self.names[column] else "")

    def spell(self, column: int) -> str:
        """The column as an option takes it."""
        return self.names[column] or str(column + 1)

    def summary(self) -> str:
        roles = (f"{r}: {listed(map(self.spell, self[r]))}" for r in _ROLES if self[r])
        return f"A row per {self.form}; {'; '.join(roles)}."

    def which(self, columns: Sequence[int], what: str, option: str, line: int) -> FormatError:
        both = " and ".join(map(self.describe, sorted(columns)[:2]))
        return FormatError(f"{both} may both hold the {what}; choose one with {option}.", line)

    def choose_group(self, candidates: Sequence[int]) -> None:
        """Among columns that repeat over the cases, one named as a subject is, or else an id."""
        if self.is_open("group"):
            named = [c for c in candidates if names_group(self.names[c])]
            named.sort(key=lambda column: role_of(self.names[column]) != "id")
            ids = [c for c in candidates if c in self["id"] and role_of(self.names[c]) == "id"]
            chosen = [c for c in named + ids * (self.form != LONG) if c not in self["label"]][:1]
            self.roles["ignored"] = [c for c in self["ignored"] if c not in chosen]
            self.give("group", *chosen)


def find_columns(wanted: Any, names: list[str], option: str) -> list[int]:
    """The columns that an option lists, each by name or else by its number from 1."""
    if not isinstance(wanted, list | tuple):
        wanted = [wanted] if wanted in names else str(wanted).split(",")
    columns = []
    for text in (str(part).strip() for part in wanted):
        found = [c for c, name in enumerate(names) if text and name == text]
        found = found or [
            c for c, n in enumerate(names) if text and n.casefold() == text.casefold()
        ]
        if len(found) > 1:
            raise FormatError(f"{option} {text}: several columns have that name; give its number.")
        if not found and not (text.isdecimal() and 1 <= int(text) <= len(names)):
            shown = listed(names) if any(names) else f"numbered 1 to {len(names)}"
            raise FormatError(f"{option} {text}: there is no such column; the columns are {shown}.")
        columns += found or [int(text) - 1]
    return columns


def from_options(table: Table, options: FileOptions) -> Layout:
    layout = Layout(table.names)
    for option, role in _ROLE_OF_OPTION.items():
        wanted = getattr(options, option)
        if wanted == "none" or (option, wanted) == ("time", "order"):
            layout.give(role)
        elif option == "label" and wanted in ("first", "last") and wanted not in table.names:
            spare = set(layout.free()) - {*layout.free("id", "id?", "time"), *layout.index()}
            ends = sorted(spare or [0], reverse=wanted == "last")
            layout.give(role, next((column for column in ends if table[column].sample), ends[0]))
        elif wanted is not None:
            layout.give(role, *find_columns(wanted, table.names, flag(option)))
        if role in ("label", "group", "channel") and len(layout[role]) > 1:
            raise FormatError(f"{flag(option)} takes one column, not {wanted}.")
    for role in ("values", "ignored"):
        others = {c for other in _ROLES if other != role for c in layout[other]}
        if both := others.intersection(layout[role]):
            raise FormatError(f"the options give {layout.describe(min(both))} two roles.")
    if options.time is not None:
        layout.form = WIDE if options.time == "none" else LONG
    return layout


def follow_model(layout: Layout, table: Table, training: Training) -> None:
    """Give the roles that are still open to the columns that had them in training."""
    if not training.layout.get("form"):
        return
    stored, free = Layout(**training.layout), set(layout.free())
    if any(table.names) and any(stored.names):
        places = dict(enumerate(match_names(stored.names, table.names)))
    elif not any(table.names) and (stored.form == LONG or training.length):
        places = _match_positions(stored, table, training)
    else:
        return
    if layout.form not in (None, WIDE if stored.form == BY_CHANNEL else stored.form):
        return
    found = {role: [places.get(column) for column in stored[role]] for role in stored.roles}
    lacking = [stored.spell(c) for c in stored["values"] if places.get(c) is None]
    if stored.form == LONG and None in found["id"] and set(found["id"]) != {None}:
        needed = listed(map(stored.spell, stored["id"]))
        if layout.is_open("id"):
            raise FormatError(f"{needed} told the cases apart in training; give this file's --id.")
    for role in _ROLES:
        columns = [column for column in found.get(role, []) if column in free]
        if role == "values" and (lacking or not layout.is_open(role)):
            continue
        if role == "ignored":
            layout.give(role, *columns)
        elif layout.is_open(role) and (columns or (role == "time" and not stored[role])):
            layout.give(role, *(c for c in columns if c is not None))
    if not lacking:
        layout.form = stored.form
        if stored.form != LONG:  # more points are longer series, which the model may refuse
            stems = {stem(table.names[column]) for column in layout["values"]} - {""}
            more = [c for c in layout.free() if stem(table.names[c]) in stems and table[c].sample]
            layout.give("values", *more)


def _match_positions(stored: Layout, table: Table, training: Training) -> dict[int, int | None]:
    kept = [column for column in range(len(stored.names)) if column not in stored["label"]]
    if table.width == len(kept) and (stored.form == LONG or not stored["id"]):
        return dict(zip(kept, range(table.width), strict=True))
    if table.width == len(stored.names) and all(
        any(training.knows([text]) for text in table[c].distinct) for c in stored["label"]
    ):
        return {column: column for column in range(table.width)}
    return {}


def match_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """The place of each wanted name. Equal names pair up in order, and letter case matters last."""
    places: dict[str, list[int]] = {}
    spell = str if len({n.casefold() for n in wanted}) < len(set(wanted)) else str.casefold
    for place in reversed(range(len(names))):
        places.setdefault(spell(names[place]), []).append(place)
    return [found.pop() if (found := places.get(spell(name))) else None for name in wanted]


def order_points(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """How to take a row's points, whose names are not all those of training."""
    places = match_names(wanted, names)
    shared = [place for place in places if place is not None]
    if len(shared) == len(wanted):
        return shared + sorted(set(range(len(names))) - set(shared))
    order = list(range(len(names)))
    if _direction(wanted) * _direction(names) < 0:
        order.reverse()
    unbroken = [order.index(place) for place in shared]
    span = places[places.index(shared[0]) :][: len(shared)] if shared else []
    if None in span or unbroken != list(
        range(min(unbroken, default=0), max(unbroken, default=-1) + 1)
    ):
        lacking = (name for name, place in zip(wanted, places, strict=True) if place is None)
        raise FormatError(f"it lacks columns that training had: {listed(lacking)}.")
    return order


def _direction(names: Sequence[str]) -> int:
    keys = [natural_key(name) for name in names]
    return int(keys == sorted(keys)) - int(keys == sorted(keys, reverse=True))
