"""Text and CSV files, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from tsclass._core.atomic import write_atomically

# What a spreadsheet would run as a formula. A lone sign and a plain number are harmless.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]*$)")


def write_csv(file: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    csv.writer(file, lineterminator="\n").writerows(
        [f"'{item}" if isinstance(item, str) and _FORMULA.match(item) else item for item in row]
        for row in rows
    )


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    write_csv(text := io.StringIO(), rows)
    return text.getvalue()


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as file:
        file.write(text.encode())


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
