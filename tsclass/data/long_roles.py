"""Which columns of a long table are its ids, times, channels and label."""

import numpy as np

from tsclass.data.cases import FormatError, Training
from tsclass.data.layout import Layout
from tsclass.data.names import names_group, role_of
from tsclass.data.table import Table, is_number
from tsclass.data.times import is_date, steps_within


class LongEvidence:
    """Gives each open role of `layout` to the columns that bear it out, or asks."""

    def __init__(self, table: Table, layout: Layout, training: Training) -> None:
        self.table, self.layout, self.training = table, layout, training
        self.has_ids = not layout.is_open("id")

    def _ask(self, column: int, message: str) -> FormatError:
        message = message.replace("{}", self.layout.spell(column))
        return FormatError(f"{self.layout.describe(column)} {message}", self.table.lines[0])

    def find_cases(self) -> np.ndarray:
        """The case of each row, numbered in order of first appearance."""
        table, layout = self.table, self.layout
        named = [c for c in layout.free("id") if table[c].is_text or table[c].is_whole]
        # Of `run` and a current called `Id`, the one whose rows lie together comes first.
        named.sort(key=lambda c: not (table[c].is_text or self._is_in_runs(table[c].codes)))
        for column in named + layout.free("id?") + layout.index():
            found, is_sure = table[column], role_of(table.names[column]) == "id"
            if not (found.is_whole or (found.is_text and not is_date(found.sample[0]))):
                continue
            if table.key([column]).max() + 1 == len(table) > 1:  # it may number the rows
                if found.is_text or is_sure or np.ptp(found.numbers()) < len(table):
                    layout.give("ignored", column)
            elif self.has_ids:
                if is_sure and (
                    found.is_text or self._is_in_runs(table.key([*layout["id"], column]))
                ):
                    layout.give("ignored", column)
            elif self._tells_cases_apart(column, is_sure or found.is_text):
                layout.give("id", column)
        layout.give("id")
        for column in layout["id"]:
            if "" in table[column].distinct:
                raise FormatError("the id is missing.", table.lines[table[column].texts().argmin()])
        case = table.key(layout["id"])
        if case.max() + 1 == len(table) > 1:
            raise FormatError("no id has two rows; name the id with --id.", table.lines[0])
        return case

    @staticmethod
    def _is_in_runs(key: np.ndarray) -> bool:
        return bool((key[1:] >= key[:-1]).all() and 2 * (key[-1] + 1) <= len(key))

    def _tells_cases_apart(self, column: int, is_sure: bool) -> bool:
        table, layout = self.table, self.layout
        is_first = not layout["id"] and table.files is None
        if (
            is_sure
            and is_first
            and (table[column].is_text or self._is_in_runs(table[column].codes))
        ):
            return True
        before, after = table.key(layout["id"]), table.key([*layout["id"], column])
        sure = layout["time"] + layout.free("time")
        times = [sure] if sure else [[time] for time in layout.free("time?")]
        moments = [[table[c].codes for c in time + layout.free("channel")] for time in times]
        is_needed = (any if is_first and is_sure else all)(
            table.repeats(before, *m) for m in moments
        )
        is_long_enough = 3 * (after.max() + 1) <= len(table) or (is_first and is_sure)
        if (
            is_needed
            and is_long_enough
            and not all(table.repeats(after, *moment) for moment in moments)
        ):
            return True
        if is_sure and (self._is_in_runs(after) or before.max() == after.max()):
            return True
        if (is_sure and (is_first or not times)) or (
            is_first and self._is_in_runs(after) and after.max()
        ):
            raise self._ask(
                column,
                "may tell the cases apart; if so, list it in --id with any other such column. "
                "If not, give --id without it, or --id none.",
            )
        return False

    def find_times(self, case: np.ndarray, first: np.ndarray) -> None:
        table, layout = self.table, self.layout
        if not layout.is_open("time"):
            return
        dated = [c for c in layout.free() if table[c].is_text and is_date(table[c].sample[0])]
        sure = [c for c in layout.free("time") or dated if table.varies(c, case, first)]
        if len(sure) > 1 and (len(sure) > 2 or not all(table[c].is_text for c in sure)):
            raise layout.which(sure, "times", "--time", table.lines[0])
        doubtful = []
        for column in [] if sure else layout.free("time?"):
            if table[column].is_text:
                sure += [column] * table.varies(column, case, first)
                continue
            numbers, name = table[column].numbers(), table.names[column]
            steps = steps_within(case, numbers, np.lexsort((numbers, case)))
            rises = (steps_within(case, numbers) > 0).all()
            is_grid = (
                len(steps) > case.max() + 1 and steps.min() > 0 and np.ptp(steps) < 0.02 * steps[0]
            )
            is_shared = table[column].n_distinct == np.bincount(case).max() < len(
                table
            ) and not table.repeats(case, numbers)
            is_measurement = (
                name == "T" or name.lower() in ("steps", "cycles") or "time" in name.lower()
            )
            if (
                numbers.min() in (0, 1) and is_grid
                if is_measurement
                else is_grid or rises or is_shared
            ):
                sure.append(column)
            elif len(steps) and (steps.min() > 0 or layout.free("channel")):
                doubtful.append(column)
        if doubtful and not sure:
            raise self._ask(
                doubtful[0], "may hold the times; give --time {} if so, or else --time order."
            )
        if len(sure) > 1 and not table[sure[0]].is_text:
            raise layout.which(sure, "times", "--time", table.lines[0])
        layout.give("time", *sure)

    def settle_rest(self, case: np.ndarray, first: np.ndarray) -> None:
        """Each column that is left is a channel, the label, or is listed as ignored."""
        table, layout = self.table, self.layout
        layout.give("ignored", *layout.free("time"), *layout.index())
        layout.give("ignored", *(column for column in layout.free() if not table[column].sample))
        varies = {column: table.varies(column, case, first) for column in layout.free()}
        self._label_by_name(varies)
        flags = [c for c in layout.free() if table[c].is_flag and c not in layout.free("channel")]
        numeric = [c for c in layout.free() if c in flags or not table[c].is_text]
        for column in layout.free("channel") if layout.is_open("channel") else []:
            is_needed = any(table.repeats(case, table[c].codes) for c in layout["time"][:1])
            has_few = table[column].is_text or (table[column].is_whole and is_needed)
            if varies[column] and has_few and (is_needed or len({*numeric, column}) == 2):
                layout.roles["channel"] = [column]
        described, is_alone = [], len([c for c in numeric if c not in layout["channel"]]) == 1
        for column in layout.free():
            found = table[column]
            if column not in numeric:
                if not varies[column] or self._place_varying_text(column, case, is_alone):
                    described.append(column)
            elif not layout.is_open("values") or is_alone:
                described += [column] * (not varies[column] and not is_alone and found.is_whole)
            elif not varies[column] and (
                found.n_distinct > 1 or self.training.knows(found.distinct)
            ):
                described.append(column)
            elif self._is_clock(column, case):
                layout.give("ignored", column)
        self._place_descriptions(described, numeric)
        layout.give("values" if layout.is_open("values") else "ignored", *layout.free())
        if not layout["values"]:
            raise FormatError(
                "no column of values is left; list them with --channels.", table.lines[0]
            )
        constant = [c for c in layout["id"] + layout["ignored"] if names_group(table.names[c])]
        constant = [c for c in constant if not table.varies(c, case, first)]
        layout.choose_group([c for c in constant if 1 < table[c].n_distinct < len(first)])

    def _label_by_name(self, varies: dict[int, bool]) -> None:
        table, layout = self.table, self.layout
        named = [
            c
            for c in layout.free("label")
            if table[c].is_text or table[c].is_whole or not varies[c]
        ]
        others = len(named) > 1 or not layout.is_open("label") or "x" in map(str.lower, table.names)
        named = [
            c for c in named
            if table.names[c].lower() != "y" or not (others or (varies[c] and not table[c].is_text))
        ]  # fmt: skip
        if len(named) > 1 and layout.is_open("label"):
            raise layout.which(named, "labels", "--label", table.lines[0])
        layout.give("label" if named and layout.is_open("label") else "ignored", *named)

    def _place_varying_text(self, column: int, case: np.ndarray, is_alone: bool) -> bool:
        """Whether it may be a recording's label. Notes are set aside, and the rest asked about."""
        table, layout, found = self.table, self.layout, self.table[column]
        if any(
            is_number(text.rstrip(" %°").rstrip("ABCFKNPVWaghkmsz ")) for text in found.sample[:3]
        ):
            return False  # values with units, which are refused as no numbers
        is_note = (
            "" in found.distinct or 2 * found.n_distinct > len(table) or is_date(found.sample[0])
        )
        is_in_runs = np.count_nonzero(np.diff(found.codes)) < len(table) / 4
        is_open = layout.is_open("values") and not layout["channel"]
        if self.training.window and layout.is_open("label") and is_in_runs and not is_note:
            return True
        if (
            is_open
            and not is_note
            and (is_alone or (is_in_runs and not self.has_ids) or layout.is_open("label"))
        ):
            ids = ",".join(map(layout.spell, [*layout["id"], column]))
            raise self._ask(
                column,
                f"changes within a case. Give --id {ids} --label {{}} if each value starts a case "
                "and is its label, --label {} --window N if it labels each row of a recording, "
                "--channel-column {} if it names each row's channel, or --ignore {}.",
            )
        layout.give("ignored", column)
        return False

    def _is_clock(self, column: int, case: np.ndarray) -> bool:
        """Whether a column only counts the rows or tells the time, which no channel does."""
        table, layout, found = self.table, self.layout, self.table[column]
        is_first = not layout["time"] and column == layout.free()[0]
        if found.is_flag or len(table) < 3 * (case.max() + 1) or not (found.is_whole or is_first):
            return False
        numbers = found.numbers()
        steps = steps_within(case, numbers)
        counts = (steps == 1).all() and (numbers[0] in (0, 1) or (np.diff(numbers) == 1).all())
        if counts:
            return True
        if is_first and len(steps) > 5 and steps.min() > 0 and np.ptp(steps) < 0.02 * steps[0]:
            raise self._ask(
                column,
                "rises evenly; give --time {} if it holds the times, or list the channels with "
                "--channels.",
            )
        return False

    def _place_descriptions(self, columns: list[int], numeric: list[int]) -> None:
        """A column that never changes within a case describes the case."""
        table, layout = self.table, self.layout
        labels = [c for c in columns if self.training.knows(table[c].distinct)]
        labels = labels or [c for c in columns if table[c].n_distinct > 1] or columns
        if layout.is_open("label") and labels:
            if len(labels) > 1:
                raise layout.which(labels, "labels", "--label", table.lines[0])
            if table[labels[0]].is_whole or table[labels[0]].is_text:
                layout.give("label", *labels)
        for column in (column for column in columns if column not in layout["label"]):
            if (
                column not in numeric
                or not layout.is_open("values")
                or names_group(table.names[column])
            ):
                layout.give("ignored", column)
            elif not self.has_ids:
                raise self._ask(
                    column,
                    "never changes within a case. Give --ignore {} to set it aside, or list it "
                    "in --channels.",
                )
