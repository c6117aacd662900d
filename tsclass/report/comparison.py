"""One published table beside our runs: a verdict for each cell, and the summary rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from statistics import fmean, pvariance

from tsclass.data.archive.catalogue import find_dataset
from tsclass.methods import METHODS
from tsclass.report.published import PublishedTable, category_of, published_table
from tsclass.report.results import Column, Results, shared_sets
from tsclass.report.verdicts import Verdict, judge, noise_band, recorded_spread, rounds_to


@dataclass(frozen=True)
class ComparedCell:
    """`value` is what `ours` is judged against: `printed` after the errata, on the same sets."""

    printed: float
    value: float
    ours: float | None = None
    verdict: Verdict = Verdict.NOT_RUN
    noise: float = 0.0
    seeds: int = 0
    sets: int = 0
    is_other_split: bool = False
    is_mismatch: bool = False


@dataclass(frozen=True)
class Summary:
    """An average, variance or count of wins, taken over the same `sets` on both sides."""

    ours: float
    published: float
    sets: int


class Comparison:
    """`datasets` and `methods` choose a part of the table; all other cells count as not run.

    Methods that the table lacks are kept apart, in `extra_methods`.
    """

    def __init__(
        self,
        name: str,
        results: Results,
        *,
        datasets: Sequence[str] | None = None,
        methods: Sequence[str] | None = None,
        edition: str | None = None,
    ) -> None:
        self.table = table = published_table(name)
        self.results, self.edition = results, edition or table.edition
        self.datasets = [d for d in table.datasets if datasets is None or d in datasets]
        self.methods = [m for m in table.methods if methods is None or m in methods]
        self.extra_methods = [m for m in methods or () if m not in table.methods]
        self.ours = {
            method: results.column(method, self.datasets, self.edition)
            for method in (*self.methods, *self.extra_methods)
        }
        self.source = published_table("table2") if table.by_category else table
        self.dataset_cells = {
            (dataset, method): self._compare(dataset, method)
            for dataset in table.datasets
            for method in table.methods
        }
        self.cells, self.rows = self.dataset_cells, self.datasets
        if table.by_category:
            keys = [(row, method) for row in table.rows for method in table.methods]
            self.cells = {key: self._compare_category(*key) for key in keys}
            self.rows = [row for row in table.rows if row in map(category_of, self.datasets)]

    def mismatches(self) -> list[tuple[str, str]]:
        """The deterministic cells that differ from the paper where no erratum covers them."""
        return [key for key, cell in self.dataset_cells.items() if cell.is_mismatch]

    def other_data(self) -> list[str]:
        """The sets whose values are not the archive's."""
        return sorted({run.dataset for run in self.results.used() if run.is_other_data})

    def comparable(self, method: str) -> Column:
        """Our column, without the sets whose split is not the paper's."""
        column = self.ours.get(method, {})
        return {d: a for d, a in column.items() if not self.dataset_cells[d, method].is_other_split}

    def summary(self, kind: str) -> dict[str, Summary]:
        """The row "average", "variance" or "wins", for the methods that have one."""
        ours = {method: self.comparable(method) for method in self.methods}
        published = {method: self.source.column(method) for method in self.methods}
        if kind == "wins":
            sets = shared_sets(*ours.values()) if len(ours) > 1 else []
            wins, printed = (count_wins(side, sets, self.table) for side in (ours, published))
            return {m: Summary(wins[m], printed[m], len(sets)) for m in ours if sets}
        statistic = fmean if kind == "average" else pvariance
        return {
            m: Summary(
                statistic(list(run.values())), statistic([published[m][d] for d in run]), len(run)
            )
            for m, run in ours.items()
            if run
        }

    def _compare(self, dataset: str, method: str) -> ComparedCell:
        paper, precision = self.source.cells[dataset, method], self.table.precision
        ours = self.ours.get(method, {}).get(dataset)
        if ours is None:
            return ComparedCell(paper.printed, paper.value)
        runs = self.results.runs(method, dataset, self.edition)
        is_exact, is_papers_edition = (
            METHODS[method].deterministic,
            self.edition == self.table.edition,
        )
        is_other_split = not is_papers_edition and find_dataset(dataset).swapped
        is_other_split |= runs[0].is_other_data
        noise = 0.0
        if paper.has("unusable") or is_other_split:
            verdict = Verdict.UNUSABLE
        else:
            if not is_exact:
                spread = recorded_spread(method)
                noise = noise_band(ours, paper.value, runs[0].n_test, len(runs), spread)
            verdict = judge(ours, paper.value, paper.printed, precision, noise)
        is_listed = any(
            erratum.kind == "unresolved" and rounds_to(ours, float(erratum.correction), 0.0001)
            for erratum in paper.errata
        )
        differs = verdict in (Verdict.ABOVE, Verdict.BELOW)
        is_mismatch = differs and is_exact and is_papers_edition and not is_listed
        return ComparedCell(
            paper.printed,
            paper.value,
            ours,
            verdict,
            noise,
            len(runs),
            1,
            is_other_split,
            is_mismatch,
        )

    def _compare_category(self, category: str, method: str) -> ComparedCell:
        paper = self.table.cells[category, method]
        sets = [dataset for dataset in self.comparable(method) if category_of(dataset) == category]
        if not sets:
            return ComparedCell(paper.printed, paper.value)
        cells = [self.dataset_cells[dataset, method] for dataset in sets]
        ours = fmean(self.ours[method][dataset] for dataset in sets)
        printed, value = fmean(c.printed for c in cells), fmean(c.value for c in cells)
        noise = hypot(*(cell.noise for cell in cells)) / len(cells)
        verdict = judge(ours, value, printed, self.table.precision, noise)
        if paper.has("unusable"):
            verdict = Verdict.UNUSABLE
        seeds = min(cell.seeds for cell in cells)
        return ComparedCell(printed, value, ours, verdict, noise, seeds, len(sets))


def count_wins(
    columns: dict[str, Column], datasets: Sequence[str], table: PublishedTable
) -> dict[str, int]:
    """As the paper counts: at the printed precision, with a tie a win for every tied method."""
    wins = dict.fromkeys(columns, 0)
    for dataset in datasets:
        row = {method: float(table.show(column[dataset])) for method, column in columns.items()}
        for method, accuracy in row.items():
            wins[method] += accuracy == max(row.values())
    return wins
