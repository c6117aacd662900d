"""The papers' tables as printed, and what `paper_tables/errata.csv` makes of each cell."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tsclass._core.resources import PAPER_TABLES
from tsclass.data.archive.catalogue import NAKANO_SETS, find_dataset
from tsclass.methods import METHODS

TITLES = {
    "table2": "Table 2: accuracy of nine methods",
    "table3": "Table 3: accuracy of 2-D against 1-D networks",
    "table4": "Table 4: accuracy of RP1 + ResNet against TSBF",
    "table5": "Table 5: mean accuracy by category",
    "homenda_table1": "Table 1 of Homenda et al.: accuracy in per cent",
}
_SUMMARY_ROWS = {"average": "average", "variance": "variance", "win": "wins", "wins": "wins"}


@dataclass(frozen=True)
class Erratum:
    """One row of errata.csv; paper_tables/README.md explains the kinds."""

    tables: tuple[str, ...]
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    kind: str
    correction: str
    evidence: str

    def covers(self, table: str, row: str, method: str) -> bool:
        return (
            table in self.tables
            and (row in self.rows or "*" in self.rows)
            and (method in self.columns or "*" in self.columns)
        )


@dataclass(frozen=True)
class PublishedCell:
    """`text` is as printed. `value` is what to compare with, after the errata, as a fraction."""

    text: str
    printed: float
    value: float
    errata: tuple[Erratum, ...]

    def has(self, kind: str) -> bool:
        return any(erratum.kind == kind for erratum in self.errata)


@dataclass(frozen=True)
class Place:
    """Where a row's label stands in the printed grid; its cells follow on the same line."""

    row: str
    line: int
    column: int


@dataclass(frozen=True)
class PublishedTable:
    """`rows` are data sets, or Table 5's categories. `summaries` are "average" and the like."""

    name: str
    grid: list[list[str]]
    places: list[Place]
    methods: tuple[str, ...]
    rows: tuple[str, ...]
    summaries: tuple[str, ...]
    cells: dict[tuple[str, str], PublishedCell]

    @property
    def is_homenda(self) -> bool:
        return self.name == "homenda_table1"

    @property
    def by_category(self) -> bool:
        return self.name == "table5"

    @property
    def edition(self) -> str:
        return "current" if self.is_homenda else "2015"

    @property
    def datasets(self) -> tuple[str, ...]:
        return NAKANO_SETS if self.by_category else self.rows

    @property
    def precision(self) -> float:
        """The last printed digit, as a fraction."""
        return 0.0001 if self.is_homenda else 0.001

    def show(self, accuracy: float, more_digits: int = 0) -> str:
        """An accuracy in this table's unit."""
        if self.is_homenda:
            return f"{100 * accuracy:.{2 + more_digits}f}"
        return f"{accuracy:.{3 + more_digits}f}"

    def column(self, method: str, *, corrected: bool = True) -> dict[str, float]:
        cells = {row: self.cells[row, method] for row in self.rows}
        return {row: cell.value if corrected else cell.printed for row, cell in cells.items()}


def read_rows(name: str) -> list[list[str]]:
    with (PAPER_TABLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@cache
def errata() -> tuple[Erratum, ...]:
    return tuple(
        Erratum(tuple(tables.split()), tuple(rows.split()), tuple(columns.split()), *rest)
        for tables, rows, columns, *rest in read_rows("errata")[1:]
    )


@cache
def published_elsewhere() -> dict[str, dict[str, float]]:
    """Other authors' accuracies on the current splits, by classifier and data set."""
    header, *rows = read_rows("published_elsewhere")
    return {name: {row[0]: float(row[i]) for row in rows} for i, name in enumerate(header) if i}


def published_resamples() -> dict[str, Path]:
    """A file of accuracies on the 30 resamples, for each classifier that has one."""
    return {path.stem: path for path in sorted((PAPER_TABLES / "resamples").glob("*.csv"))}


def accuracies_on_resamples(classifier: str) -> dict[str, list[float]]:
    """By the sets' current names."""
    rows = read_rows(f"resamples/{published_resamples()[classifier].stem}")[1:]
    return {row[0]: list(map(float, row[1:])) for row in rows}


@cache
def published_table(name: str) -> PublishedTable:
    grid = read_rows(name)
    by_title = {_plain(method.title): key for key, method in METHODS.items()}
    methods = tuple(dict.fromkeys(by_title[h] for h in map(_plain, grid[0]) if h in by_title))
    places = list(_places(name, grid))
    cells = {}
    for place in places:
        label, *texts = grid[place.line][place.column :]
        unit = 100 if name == "homenda_table1" else 1
        for method, text in zip(methods, texts, strict=False):
            found = [
                erratum
                for erratum in errata()
                if erratum.covers(name, place.row, method) or erratum.covers(name, label, method)
                if erratum.kind != "repeated" or label != place.row
            ]
            printed = float(text) / unit
            cells[place.row, method] = PublishedCell(text, printed, printed, tuple(found))
    corrected = {key: _corrected(cell, *key, cells) for key, cell in cells.items()}
    rows = tuple(place.row for place in places if place.row not in _SUMMARY_ROWS)
    summaries = tuple(place.row for place in places if place.row in _SUMMARY_ROWS)
    return PublishedTable(name, grid, places, methods, rows, summaries, corrected)


def first_paper_columns(*, corrected: bool = True) -> dict[str, dict[str, float]]:
    """Every method of Tables 2 and 3, after the errata or as printed."""
    tables = map(published_table, ("table2", "table3"))
    return {m: table.column(m, corrected=corrected) for table in tables for m in table.methods}


def category_of(dataset: str) -> str:
    return find_dataset(dataset).category_in_table5


def _plain(title: str) -> str:
    return title.replace(" ", "").lower()


def _places(name: str, grid: list[list[str]]) -> Iterator[Place]:
    seen = set()
    # Table 4 is printed as two halves, side by side.
    for column in (i for i, header in enumerate(grid[0]) if header == grid[0][0]):
        for line in range(1, len(grid)):
            label = grid[line][column]
            kind = "repeated" if label in seen else "label"
            seen.add(label)
            for erratum in errata():
                if erratum.kind == kind and erratum.covers(name, label, "*"):
                    label = erratum.correction
            yield Place(_SUMMARY_ROWS.get(label.lower(), label.replace(" ", "")), line, column)


def _corrected(
    cell: PublishedCell, row: str, method: str, cells: dict[tuple[str, str], PublishedCell]
) -> PublishedCell:
    for erratum in cell.errata:
        if erratum.kind == "value":
            return replace(cell, value=float(erratum.correction))
        if erratum.kind == "moved":
            return replace(cell, value=cells[erratum.correction, method].printed)
        if erratum.kind == "repeated":
            return replace(cell, value=published_table("table2").cells[row, method].value)
    return cell
