"""Labels and groups from a file of their own, and labels as they finally come out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from tsclass.data.cases import Cases, FormatError, Training, listed, spelling
from tsclass.data.folders import File
from tsclass.data.formats import format_of, unpacked
from tsclass.data.layout import find_columns
from tsclass.data.names import role_of
from tsclass.data.options import FileOptions
from tsclass.data.table import encode
from tsclass.data.tabular_formats import (
    find_delimiter,
    split_rows,
    table_from_parquet,
    workbook_rows,
)


class Lookup:
    """A table with a row for each case, which is found by its id or its file's name."""

    def __init__(
        self, file: File, ids: Sequence[str] | None, n_cases: int, encoding: str | None
    ) -> None:
        self.file, self.rows = file, list[list[str] | None]()
        self.key: int | None = None
        rows = read_rows(file, encoding)
        width = len(rows[0])
        if ids is not None and width > 1:
            self._join(rows, ids)
        if self.key is None:
            if len(rows) - n_cases not in (0, 1) or (ids is not None and width > 1):
                wanted = f"the ids {listed(ids)}" if ids is not None else f"{n_cases} cases"
                raise ValueError(f"{file.shown}: its {len(rows)} rows do not match {wanted}.")
            self.rows = list(rows[-n_cases:])
        used = set(map(id, self.rows))
        above = list(takewhile(lambda row: id(row) not in used, rows))
        # Of the rows above the first case, the header has the most fields without a digit.
        words = [sum(not re.search(r"\d|^$", text) for text in row) for row in above]
        self.names = [n.lstrip("# ") for n in above[np.argmax(words)]] if above else [""] * width

    def _join(self, rows: list[list[str]], ids: Sequence[str]) -> None:
        """By the column and the spelling that find the most rows."""
        most = 0
        for spell in (str, _without_suffix, _base_name, _last_number):
            keys = [spelling(spell(text)) for text in ids]
            if spell is not str and len(set(keys) - {""}) < len([key for key in keys if key != ""]):
                continue
            for column in range(len(rows[0])):
                own = str if spell is _last_number else spell
                found = {spelling(own(row[column])): row for row in rows}
                if (count := len(found.keys() & set(keys) - {""})) > most:
                    most, self.key, self.rows = count, column, [found.get(key) for key in keys]
        if self.key is not None:
            distinct = Counter(row[self.key] for row in set(map(tuple, rows)))
            for row in (row for row in self.rows if row and distinct[row[self.key]] > 1):
                raise ValueError(
                    f"{self.file.shown} has several rows for the id {row[self.key]!r}."
                )


def look_up(file: File, cases: Cases, wanted: Any, role: str, encoding: str | None) -> np.ndarray:
    """Each case's label or group: from the column `wanted`, one so named, or the only one."""
    ids = None if cases.ids is None else cases.ids.tolist()
    table, option = Lookup(file, ids, len(cases.X), encoding), "--" + role.replace("up", "ups")
    columns = [column for column in range(len(table.names)) if column != table.key]
    try:
        if wanted is not None:
            columns = find_columns(wanted, table.names, option)
        elif role == "label":
            named = [c for c in columns if role_of(table.names[c]) == role]
            columns = named or [c for c in columns if role_of(table.names[c]) != "id"] or columns
        if len(columns) != 1:
            names = listed(table.names[column] or column + 1 for column in columns)
            raise FormatError(
                f"it must have one column of {role}s; choose among {names} with {option}."
            )
    except FormatError as error:
        raise error.in_file(file.shown) from None
    values = [row[columns[0]] if row else "" for row in table.rows]
    for case in (case for case, value in enumerate(values) if not value):
        raise ValueError(f"{file.shown} has no {role} for {ids[case] if ids else case + 1}.")
    cases.summary += f" The {role}s are from {file.shown}."
    return np.array(values)


def read_rows(file: File, encoding: str | None) -> list[list[str]]:
    """All rows as text, and of one width."""
    try:
        kind = format_of(file.name)
        data = unpacked(file.name, file.read(), FileOptions(encoding=encoding))
        if kind == ".parquet":
            table = table_from_parquet(data)
        elif kind == ".csv":
            table = split_rows(data, find_delimiter(data.decode(), is_text=True))
        elif kind in (".xlsx", ".xlsm"):
            table = workbook_rows(data)
        else:
            raise FormatError("labels and groups must be in text, a workbook or Parquet.")
    except FormatError as error:
        raise error.in_file(file.shown) from None
    rows = np.array([table[column].texts() for column in range(table.width)]).T.tolist()
    return [table.names, *rows] if table.names else rows


def _without_suffix(name: str) -> str:
    return re.sub(r"(\.[A-Za-z]\w*)+$", "", name.replace("\\", "/").removeprefix("./"))


def _base_name(name: str) -> str:
    return PurePosixPath(_without_suffix(name)).name


def _last_number(name: str) -> str:
    return "".join(
        number.lstrip("0") or "0" for number in re.findall(r"\d+", _base_name(name))[-1:]
    )


def final_labels(y: Any, letter_case: str | None, training: Training) -> Any:
    """Whole numbers as int64, and other text as written. `y` may hold an array for each case."""
    is_per_row = isinstance(y, list)
    codes, distinct = encode(np.concatenate(y) if is_per_row else y)
    texts, counts = distinct.to_pylist(), np.bincount(codes)
    usual: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        usual.setdefault(texts[code].casefold(), code)
    for code, text in enumerate(list(texts)):
        main = usual[text.casefold()]
        if letter_case == "merge":
            texts[code] = texts[main]
        elif not letter_case and 4 * counts[code] < counts[main] and not training.knows([text]):
            raise FormatError(
                f"{counts[code]} of its labels are {text!r} and {counts[main]} {texts[main]!r}; "
                "give --label-case merge if they are one class, or --label-case keep if two."
            )
    labels = training.labels(texts)[codes]
    return np.split(labels, np.cumsum([len(part) for part in y])[:-1]) if is_per_row else labels
