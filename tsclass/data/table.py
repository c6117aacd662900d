"""Rows of cells from delimited text or a workbook, before any column has a meaning."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tsclass.data.cases import MISSING, FormatError, pad, parse_rows
from tsclass.data.decimals import is_number, to_decimal_points

# Joins cells that may themselves hold commas or spaces.
_JOINER = "\x01"
_SAMPLE_ROWS = 40
_SAMPLE_CELLS = 200_000


@dataclass(frozen=True)
class Table:
    """Rows stay whole strings, so that memory follows the file's size and NumPy parses in bulk.

    No row is blank or ends in an empty cell. `lines` has each row's line in the file, and `widths`
    its number of cells.
    """

    rows: list[str]
    lines: list[int]
    widths: np.ndarray
    delimiter: str
    semicolons: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def width(self) -> int:
        return int(self.widths.max())

    @cached_property
    def sample(self) -> list[list[str]]:
        """The cells of evenly spread rows, the last one among them."""
        count = min(len(self), _SAMPLE_ROWS, max(3, _SAMPLE_CELLS // self.width))
        return [self.cells(row) for row in np.linspace(len(self) - 1, 0, count).astype(int)[::-1]]

    def cells(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.rows[row].split(self.delimiter)]

    def take(self, rows: Iterable[int]) -> "Table":
        kept = list(rows)
        if not kept:
            raise FormatError("there are no series in it.")
        if len(kept) == len(self):
            return self
        texts, lines = [self.rows[row] for row in kept], [self.lines[row] for row in kept]
        return replace(self, rows=texts, lines=lines, widths=self.widths[kept])

    def column(self, index: int) -> list[str]:
        """A column's cells, empty where a row is too short. -1 is the last cell of each row."""
        if index == -1:
            return [row.rpartition(self.delimiter)[2].strip() for row in self.rows]
        rows = zip(self.rows, self.widths.tolist(), strict=True)
        if index > self.width // 2:
            return [
                row.rsplit(self.delimiter, n - index)[index - n].strip() if index < n else ""
                for row, n in rows
            ]
        return [
            row.split(self.delimiter, index + 1)[index].strip() if index < n else ""
            for row, n in rows
        ]

    def is_text(self, index: int) -> bool:
        """Whether most filled cells of a column are not numbers."""
        cells = [row[index] for row in self.sample if index < len(row)]
        cells = [cell for cell in cells if cell.lower() not in MISSING]
        return 2 * sum(map(is_number, cells)) < len(cells)

    def with_last_cells_aligned(self) -> "Table":
        """Move each row's last cell to the last column: the labels after ragged rows."""
        parts = (row.rpartition(self.delimiter) for row in self.rows)
        rows = [
            start + self.delimiter * (self.width - width + 1) + last
            for (start, _, last), width in zip(parts, self.widths.tolist(), strict=True)
        ]
        return replace(self, rows=rows, widths=np.full(len(self), self.width))

    def numbers(self, columns: Sequence[int], decimal: str | None) -> np.ndarray:
        """These columns as (rows, columns) of float64, with NaN for what is missing."""
        if decimal != "," and not self.semicolons:
            try:
                return np.loadtxt(
                    self.rows, delimiter=self.delimiter, usecols=columns, comments=None, ndmin=2
                )
            except ValueError:
                pass
        if list(columns) == list(range(columns[0], self.width)):
            ends = (row.split(self.delimiter, columns[0])[columns[0] :] for row in self.rows)
            rows = ["".join(end).replace(self.delimiter, "\t") for end in ends]
        else:
            picked = (row.split(self.delimiter) for row in self.rows)
            rows = ["\t".join([cells[i] for i in columns if i < len(cells)]) for cells in picked]
        rows = to_decimal_points(rows, self.lines, decimal, self.semicolons)
        values = pad(parse_rows(rows, "\t", self.lines))
        return np.pad(values, [(0, 0), (0, len(columns) - values.shape[1])], constant_values=np.nan)


def table_from_text(text: str) -> Table:
    """Split at whichever of tab, semicolon, comma, bar and space sets the most numbers apart."""
    rows = text.split("\n")
    filled = list(filter(re.compile(r"\d").search, rows))
    if not filled:
        raise FormatError("there are no series in it.")
    sample = [row[:300].replace('"', "") for row in filled[:: -(len(filled) // 10 + 1)]]
    delimiter = max("\t;,| ", key=lambda mark: sum(_count_numbers(row, mark) for row in sample))
    if delimiter == " ":
        rows = [" ".join(row.split()) for row in rows]
    elif delimiter != "\t" and "\t" in text:
        rows = [row.replace("\t", " ") for row in rows]
    if '"' in text:
        return _from_cells(_csv_rows(rows, delimiter), semicolons=delimiter == ";")
    return _from_rows(enumerate(rows, 1), delimiter, delimiter == ";")


def table_from_workbook(path: Path, sheet: str | None) -> Table:
    """Read the values of the named sheet, or of the only visible one that holds numbers."""
    import openpyxl

    tables = {}
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for page in book.worksheets:
                if page.title == sheet or (sheet is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # some writers state them wrongly
                    rows = (
                        ["" if value is None else str(value) for value in row]
                        for row in page.iter_rows(values_only=True)
                    )
                    tables[page.title] = _from_cells(enumerate(rows, 1))
        except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
            raise FormatError(f"it is not a complete .xlsx workbook ({error}).") from None
    if sheet is not None and not tables:
        raise FormatError(f"--sheet {sheet}: its sheets are {', '.join(book.sheetnames)}.")
    filled = [
        name
        for name, table in tables.items()
        if table.rows and any(is_number(cell) for row in table.sample for cell in row)
    ]
    if len(filled) > 1:
        raise FormatError(f"choose one of the sheets {', '.join(filled)} with --sheet.")
    if not filled:
        raise FormatError("there are no series in it.")
    return tables[filled[0]]


def _count_numbers(row: str, delimiter: str) -> int:
    return sum(map(is_number, row.split(delimiter)))


def _csv_rows(rows: list[str], delimiter: str) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader((row + "\n" for row in rows), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(map(_holds_rows, cells)):
                raise FormatError("a quotation mark is not closed.", line)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"a quotation mark is not closed ({error}).", line) from None


def _holds_rows(cell: str) -> bool:
    """Whether a quoted cell has swallowed lines of numbers."""
    return "\n" in cell and bool(re.search(r"\d[,;\t|] ?-?\d[\d.]*[,;\t|\n]", cell))


def _from_cells(rows: Iterable[tuple[int, list[str]]], semicolons: bool = False) -> Table:
    joined = (
        (line, _JOINER.join(cells).replace("\n", " ").replace("\t", " ")) for line, cells in rows
    )
    return _from_rows(joined, _JOINER, semicolons)


def _from_rows(rows: Iterable[tuple[int, str]], delimiter: str, semicolons: bool) -> Table:
    blank = delimiter + " \xa0"
    kept = {line: trimmed for line, row in rows if (trimmed := row.rstrip(blank))}
    widths = np.array([row.count(delimiter) + 1 for row in kept.values()])
    return Table(list(kept.values()), list(kept), widths, delimiter, semicolons)
