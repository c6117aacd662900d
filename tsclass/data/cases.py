"""What every reader returns, and the rules for numbers and labels that all formats share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

SeriesArrays = np.ndarray | list[np.ndarray]

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})

# A leading zero ("007") or a bare exponent ("1e3") marks a code, which must stay as written.
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})(\.[0-9]+([eE][+-]?[0-9]{1,3})?|,0{1,2})?")


class Cases(NamedTuple):
    """The series of one file, with their labels, ids and channel names where it has them."""

    X: SeriesArrays
    y: np.ndarray | None = None
    ids: np.ndarray | None = None
    channels: list[str] | None = None


@dataclass(frozen=True)
class Hint:
    """What is known apart from a file's content: from a fitted model, and from the file's name."""

    length: int | None = None
    classes: tuple[Any, ...] | None = None
    label_first: bool = False

    def knows(self, cells: Sequence[str]) -> bool:
        """Whether all these cells are among the model's classes."""
        known = {spelling(str(label)) for label in self.classes or ()}
        return all(spelling(cell) in known for cell in set(cells))

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        """As `as_labels`, except that "1" stays text for a model whose classes are text."""
        if self.classes and isinstance(self.classes[0], str):
            own = {spelling(label): label for label in self.classes}
            return np.array([t if t in self.classes else own.get(spelling(t), t) for t in texts])
        return as_labels(texts)


class FormatError(ValueError):
    """A fault in a file's content. Whoever opened the file adds its name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def in_file(self, name: object) -> ValueError:
        """The error to show to the user."""
        return ValueError(f"{name}{f', line {self.line}' if self.line else ''}: {self}")


def whole_number(text: str) -> int | None:
    """The value of "1", "1.0" or "1.0000000e+00"; None for any text that is no such number."""
    if not _PLAIN_NUMBER.fullmatch(text):
        return None
    value = Decimal(text.replace(",", "."))
    return int(value) if value == int(value) and abs(value) < 2**63 else None


def spelling(label: str) -> int | str:
    """A key under which "1" and "1.0" are the same label."""
    number = whole_number(label)
    return label if number is None else number


def as_labels(texts: Sequence[str]) -> np.ndarray:
    """int64 if all labels are plain whole numbers, otherwise the text as written."""
    numbers = {text: whole_number(text) for text in set(texts)}
    if None in numbers.values():
        return np.array(texts, dtype=str)
    return np.array([numbers[text] for text in texts], dtype=np.int64)


def parse_rows(rows: Sequence[str], delimiter: str | None, lines: Sequence[int]) -> SeriesArrays:
    """Parse rows of numbers, in bulk unless they are ragged or have gaps."""
    if all(rows):  # loadtxt would drop an empty row
        try:
            return np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            pass
    return [parse_cells(row.split(delimiter), line) for row, line in zip(rows, lines, strict=True)]


def parse_cells(cells: Sequence[str], line: int) -> np.ndarray:
    """Parse one row of numbers, with NaN for the missing ones."""
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        values = np.full(len(cells), np.nan)
    for position, cell in enumerate(cells):
        if cell.strip().lower() not in MISSING:
            try:
                values[position] = float(cell)
            except ValueError:
                raise FormatError(f"{cell.strip()[:40]!r} is not a number.", line) from None
    return values


def pad(rows: SeriesArrays) -> np.ndarray:
    """Join rows into one array, with NaN after the end of the shorter ones."""
    if isinstance(rows, np.ndarray):
        return rows
    block = np.full((len(rows), max(map(len, rows))), np.nan)
    for target, row in zip(block, rows, strict=True):
        target[: len(row)] = row
    return block


def stack(cases: SeriesArrays, lines: Sequence[int] | None = None) -> SeriesArrays:
    """One array if all cases are as long, otherwise a list. Trailing NaN is padding, and goes.

    Cases are (time,) or (channels, time). One channel loses its axis.
    """
    if not len(cases):
        raise FormatError("there are no series in it.")
    if isinstance(cases, np.ndarray) and cases.size and not np.isnan(cases[..., -1]).any():
        single = cases.ndim == 3 and cases.shape[1] == 1
        return np.ascontiguousarray(cases[:, 0] if single else cases)
    trimmed = []
    for index, case in enumerate(map(np.atleast_2d, cases)):
        known = np.flatnonzero(~np.isnan(case).all(axis=0))
        if not len(known):
            line = None if lines is None else lines[index]
            raise FormatError(f"series {index + 1} has no values.", line)
        trimmed.append(case[0 if len(case) == 1 else slice(None), : known[-1] + 1])
    return np.array(trimmed) if len({case.shape for case in trimmed}) == 1 else trimmed
