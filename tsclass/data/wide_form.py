"""Tables with a row per case, or per case and channel."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from tsclass.data.cases import Cases, FormatError, Training, pad, stack
from tsclass.data.layout import BY_CHANNEL, Layout, order_points
from tsclass.data.names import natural_key, point_columns, role_of, stem
from tsclass.data.table import Column, Table, is_number, is_word, rough_value

# What pandas, R and Excel call columns that had no names; the label may be among them.
_AUTOMATIC_NAME = re.compile(r"|(V|X|[Cc]ol(umn)?)?[ _]?\d+")
_WITH_UNIT = re.compile(r"\W?-?\d+[.,]\d+ ?\D{1,4}|[$€£]-?[\d.,]+")
_FEW_CASES = 3  # up to here, labels need not repeat
_MOST_DESCRIPTIVE_COLUMNS = 6


def read_wide(table: Table, layout: Layout, training: Training) -> Cases:
    """Settle the open roles, then read. No column is signal while it may be a label or an id."""
    if table.widths.min() < table.width:  # a label may follow each row's last value
        apart = replace(table, last_apart=True)
        ends_in_words = apart[table.width - 1].is_text and not table[table.width - 2].is_text
        table = apart if not table.names[-1] or ends_in_words else table
    channels = _Evidence(table, layout, training).settle()
    if table.last_apart and table.width - 1 in layout["values"]:
        table = replace(table, last_apart=False)
    rows = table.rows_of_numbers(layout["values"])
    ids = [c for c in layout["id"] if table[c].n_distinct == len(table)] + layout["id"]
    # A named id is worth more than pandas' index.
    ids.sort(key=lambda column: table.names[column].lower() in ("", "unnamed: 0"))
    case = np.arange(len(table))
    if layout["channel"]:
        case, named = table.key(_shared_ids(table, layout)), table[layout["channel"][0]]
        ids = _shared_ids(table, layout)
        channels, order = sorted(named.distinct), np.lexsort((named.texts(), case))
        if len(table) != (case.max() + 1) * len(channels) or table.repeats(case, named.codes):
            raise FormatError(f"each id must have one row for each of {', '.join(channels)}.")
        rows = [pad([rows[row] for row in part]) for part in order.reshape(-1, len(channels))]
    elif channels:
        rows = pad(rows, len(layout["values"])).reshape(len(table), len(channels), -1)
    first = np.unique(case, return_index=True)[1]
    return Cases(
        stack(rows, table.lines[first]),
        table.per_case(layout["label"] * training.wants_labels, case, first, "label"),
        table[ids[0]].texts(first) if ids else None,
        channels or None,
        table.per_case(layout["group"], case, first, "group"),
        rows=first,
    )


class _Evidence:
    def __init__(self, table: Table, layout: Layout, training: Training) -> None:
        self.table, self.layout, self.training = table, layout, training
        self.has_ids = not layout.is_open("id")
        # With `--id none`, a column of numbers that is in doubt holds values.
        self.trusts_numbers = self.has_ids and not layout["id"]

    def settle(self) -> list[str]:
        """Give every column a role, and return the channels that the columns' names show."""
        table, layout = self.table, self.layout
        self._by_name()
        self._text()
        points = point_columns(table.names, layout.free() + layout["values"])
        self._odd_names({column for columns in points.values() for column in columns})
        if layout.is_open("values"):
            self._ends()
            layout.give("values", *self._in_time_order(layout.free()))
        if not layout["values"]:
            raise FormatError("no column of values is left.", table.lines[0])
        layout.form = BY_CHANNEL if layout["channel"] else layout.form
        n_cases = (
            table.key(_shared_ids(table, layout)).max() + 1 if layout["channel"] else len(table)
        )
        described = layout["id"] + layout["ignored"]
        layout.choose_group([c for c in described if 1 < table[c].n_distinct < n_cases])
        points = point_columns(table.names, layout["values"])
        numbers = {tuple(re.sub(r"\D", "", table.names[c]) for c in cs) for cs in points.values()}
        if (
            len(points) < 2
            or len(numbers) > 1
            or sum(map(len, points.values())) < len(layout["values"])
        ):
            return []
        layout.roles["values"] = [column for columns in points.values() for column in columns]
        return [name.replace("#", "").strip(" _") for name in points]

    def _set_aside(self, column: int) -> None:
        is_id = not self.has_ids and (
            self.table[column].n_distinct == len(self.table)
            or role_of(self.table.names[column]) == "id"
        )
        self.layout.give("id" if is_id else "ignored", column)

    def _by_name(self) -> None:
        table, layout = self.table, self.layout
        for column in layout.index():
            self._set_aside(column)
        for column in layout.free("id", "id?", "time"):
            found = table[column]
            is_sure = role_of(table.names[column]) != "id?" or found.n_distinct == len(table)
            if found.is_text or (found.is_whole and is_sure) or table.names[column][0] in "tTdD":
                self._set_aside(column)
        named = layout.free("label")
        if len(named) > 1 or "x" in map(str.lower, table.names):
            named = [column for column in named if table.names[column].lower() != "y"]
        if len(named) > 1 and layout.is_open("label"):
            raise layout.which(named, "labels", "--label", table.lines[0])
        layout.give("label" if named and layout.is_open("label") else "ignored", *named)
        for column in layout.free("channel"):
            if layout.is_open("channel") and _is_grid(table, _shared_ids(table, layout), column):
                layout.give("channel", column)

    def _text(self) -> None:
        """Text before or after the values is the label if it repeats, and otherwise an id."""
        table, layout, free = self.table, self.layout, self.layout.free()
        named = [c for c in free if table.names[c] and "#" not in stem(table.names[c])]
        texts = {column for column in named if table[column].is_text}
        for inward in (free, free[::-1]):
            for column in inward[:_MOST_DESCRIPTIVE_COLUMNS]:
                if _holds_words(table[column]):
                    texts.add(column)
                elif table[column].sample and not table[column].is_whole:
                    break  # text further in is a fault among the values
        texts = {c for c in texts if not all(map(_WITH_UNIT.fullmatch, table[c].sample))}
        if texts == set(free) and layout.is_open("values"):
            texts = {column for column in texts if not table[column].is_flag}
        labels = [column for column in texts if self.training.knows(table[column].distinct)]
        labels = labels or [column for column in texts if table[column].n_distinct < len(table)]
        if not labels and len(table) <= _FEW_CASES and self.training.classes is None:
            # A name such as "s1" is an id if a column of whole numbers is there to be the label.
            rest = [column for column in free if column not in texts]
            labels = [] if any(self._whole_ends(rest).values()) else list(texts)
        if layout.is_open("label") and labels:
            if len(labels) > 1:
                raise layout.which(labels, "labels", "--label", table.lines[0])
            layout.give("label", *labels)
        others = [
            c
            for c in free
            if c not in layout["label"] and (c in texts or (c in named and table[c].is_whole))
        ]
        for column in sorted(texts.difference(layout["label"])):
            self._refuse_unnamed_channels(column, others)
            self._set_aside(column)

    def _refuse_unnamed_channels(self, column: int, others: list[int]) -> None:
        table, layout = self.table, self.layout
        keys = [_shared_ids(table, layout)]
        if role_of(table.names[column]) == "channel" and not self.has_ids:
            keys += [[other] for other in others if other != column]
        for key in keys if layout.is_open("channel") else []:
            if _is_grid(table, key, column):
                name, ids = layout.spell(column), ",".join(map(layout.spell, key))
                raise FormatError(
                    f"each {ids} has a row for each value of {layout.describe(column)}; give --id "
                    f"{ids} --channel-column {name} if they are channels, or else --ignore {name}.",
                    table.lines[0],
                )

    def _odd_names(self, points: set[int]) -> None:
        """Among t0, t1, t2, ... a column called "grade" or "age" is not a point of the series."""
        table, layout = self.table, self.layout
        is_settled = not layout.is_open("values")
        odd = [c for c in layout.free() if is_settled or (points and c not in points)]
        serial = [
            c for c in odd if table[c].is_whole and table[c].n_distinct == len(table) > _FEW_CASES
        ]
        others = [column for column in odd if column not in serial]
        if layout.is_open("label") and len(others) == 1 and table[others[0]].is_whole:
            layout.give("label", others.pop())
        for column in serial + others:
            if (
                is_settled
                or not table[column].sample
                or (column in serial and not self.trusts_numbers)
            ):
                self._set_aside(column)
            elif not self.trusts_numbers:
                raise self._question(column)

    def _ends(self) -> None:
        """Whole numbers at either end may be a label or an id. The header or the model may tell."""
        table, layout, training = self.table, self.layout, self.training
        free = layout.free()
        names = [table.names[column] for column in free]
        is_unnamed = all(map(_AUTOMATIC_NAME.fullmatch, names))
        ends = self._whole_ends(free)
        varied = [c for c, is_odd in ends.items() if is_odd and table[c].n_distinct > 1]
        if layout.is_open("label") and training.label_first and not any(names) and 0 in ends:
            layout.give("label", 0)
        elif len(free) == training.length or (
            not is_unnamed and "#" in stem(names[len(free) // 2])
        ):
            known = [c for c in varied if training.knows(table[c].distinct) or not training.classes]
            if (
                known
                and layout.is_open("label")
                and not self.trusts_numbers
                and len(table) > _FEW_CASES
            ):
                raise self._question(known[0])
        elif ends or not any(names):
            if (
                not self.has_ids
                and free[0] in ends
                and self._looks_like_ids(free[0], ends[free[0]])
            ):
                layout.give("id", free[0])
            if layout.is_open("label") and len(layout.free()) != training.length:
                self._choose_label(is_named=any(names))
            free = layout.free()
            if not self.has_ids and len(free) != training.length and len(table) > _FEW_CASES:
                for column, is_odd in self._whole_ends(free).items():
                    if (is_odd and table[column].n_distinct > 1) or self._is_serial(column, free):
                        raise self._question(column)

    def _choose_label(self, is_named: bool) -> None:
        table, training, free = self.table, self.training, self.layout.free()
        ends = self._whole_ends(free)
        known = [column for column in ends if training.knows(table[column].distinct)]
        is_spare = training.length is not None and len(free) > training.length
        clear = [c for c in known or ends if ends[c]] or (known if is_spare else [])
        clear = [column for column in clear if table[column].n_distinct > 1] or clear
        if len(clear) > 1:
            raise self.layout.which(clear, "labels", "--label", table.lines[0])
        if clear and (known or table[clear[0]].n_distinct > 1 or len(table) <= _FEW_CASES):
            self.layout.give("label", *clear)
            return
        doubtful = clear or known
        if not is_named and (training.classes is None or is_spare) and len(free) > 2:
            few = max(len(table) // 2, 2 * _FEW_CASES)
            doubtful += [column for column in ends if table[column].n_distinct <= few or is_spare]
            # Labels such as 0.5 and 1.5 show only by how few they are.
            doubtful += [
                free[k] for k, n in ((0, 1), (-1, -2)) if self._is_coarse(free[k], free[n])
            ]
        if doubtful:
            raise self._question(doubtful[0])

    def _whole_ends(self, free: list[int]) -> dict[int, bool]:
        """The first and last columns, if whole, and whether each is unlike the values between."""
        table, ends = self.table, dict[int, bool]()
        for column, beside in zip(
            free[:: len(free) - 1 or 1], free[1:2] + free[-2:-1], strict=False
        ):
            found = table[column]
            is_at_rest = found.is_whole and len(table) > 1 and found.n_distinct == 1
            if (
                len(free) < 3
                or not found.is_whole
                or (is_at_rest and table[beside].distinct == found.distinct)
            ):
                continue
            spread = free[1 : -1 : len(free) // 20 + 1] + free[:: len(free) - 1] * (len(free) < 6)
            inner = [text for c in spread if c != column for text in table[c].sample]
            inner = [text for text in inner if is_number(text) and text.strip("0.,")]
            is_bare = all(text.lstrip("+-").isdigit() for text in found.sample)
            unlike = sum(
                not text.lstrip("+-").isdigit() if is_bare else rough_value(text) % 1 > 0
                for text in inner
            )
            ends[column] = 2 * unlike >= len(inner) > 0 or self._is_coarse(column, beside)
        return ends

    def _is_coarse(self, column: int, beside: int) -> bool:
        found = self.table[column]
        is_few = 1 < found.n_distinct <= min(len(self.table), self.table[beside].n_distinct) / 3
        return is_few and all(map(is_number, found.distinct))

    def _looks_like_ids(self, column: int, is_odd: bool) -> bool:
        found, n = self.table[column], len(self.table)
        is_few = n <= _FEW_CASES and self.training.classes is None
        if is_few or found.n_distinct < n or self.training.knows(found.distinct):
            return False
        return is_odd or np.ptp(found.numbers()) == n - 1 >= _FEW_CASES

    def _is_serial(self, column: int, free: list[int]) -> bool:
        """Whether distinct numbers lie far above all values, as serial numbers do beside counts."""
        others = (text for c in free[:50] if c != column for text in self.table[c].sample)
        top = max((rough_value(text) for text in others if is_number(text)), default=np.inf)
        found = self.table[column]
        return found.n_distinct == len(self.table) and found.numbers().min() > 2 * top

    def _question(self, column: int) -> FormatError:
        name, may_be_label = self.layout.spell(column), self.layout.is_open("label")
        as_label = f"--label {name} if it holds the labels, " if may_be_label else ""
        as_values = "--label none --id none" if may_be_label else "--id none"
        return FormatError(
            f"{self.layout.describe(column)} may not be part of the series; give {as_label}"
            f"--ignore {name} to set it aside, or {as_values} if it holds values.",
            self.table.lines[0],
        )

    def _in_time_order(self, columns: list[int]) -> list[int]:
        """The file's order, unless the names are t2, t0, t1, or were sorted as text: 1, 10, 2."""
        names = [self.table.names[column] for column in columns]
        if all(re.fullmatch(r"\D*\d+", name) for name in names) and len(set(names)) == len(names):
            stems = {re.sub(r"[ _]*\d+", "", name).lower() for name in names}
            if stems <= {"t", "time"} or names == sorted(names):
                columns = sorted(columns, key=lambda column: natural_key(self.table.names[column]))
        if (stored := self.training.layout).get("form"):
            wanted = [stored["names"][column] for column in stored["roles"]["values"]]
            if all(wanted) and all(names) and stored["form"] == self.layout.form:
                order = order_points(wanted, [self.table.names[column] for column in columns])
                return [columns[place] for place in order]
        return columns


def _shared_ids(table: Table, layout: Layout) -> list[int]:
    return [column for column in layout["id"] if table[column].n_distinct < len(table)]


def _is_grid(table: Table, ids: list[int], column: int) -> bool:
    """Whether each of several ids has one row for each of several values of `column`."""
    case, n_values = table.key(ids), table[column].n_distinct
    is_full = 1 < case.max() + 1 < len(table) <= (case.max() + 1) * n_values < 1.2 * len(table)
    return is_full and not table.repeats(case, table[column].codes)


def _holds_words(column: Column) -> bool:
    """Whether a column is text, or repeats a few words and whole numbers, as in 1, 2, other."""
    if column.is_text or any(is_number(text) and rough_value(text) % 1 for text in column.sample):
        return column.is_text
    counts = Counter(column.texts().tolist()) if 2 * column.n_distinct <= len(column.codes) else {}
    words = [text for text in counts if is_word(text)]
    return bool(words) and all(counts[word] > 1 for word in words)
