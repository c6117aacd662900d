"""A comparison as a readable document, and as the four files of `tsclass reproduce TABLE`."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from tsclass._core.output import as_csv, write_text
from tsclass.methods import METHODS
from tsclass.report.comparison import ComparedCell, Comparison
from tsclass.report.published import TITLES, PublishedTable, published_table
from tsclass.report.results import Results, mean_over
from tsclass.report.text import Markdown, latex_table, latex_text, markdown_table, plain_table
from tsclass.report.verdicts import Verdict

# The second paper's methods as the recovered settings have them, where those contradict its text.
OTHER_READINGS = {"valchng-cnn": "valchng-log-cnn", "replval-cnn": "replval-row-cnn"}

_DIFF_HEADER = (
    "dataset", "method", "published", "ours", "verdict", "compared_with", "difference", "noise",
    "seeds", "sets", "errata", "source", "departures",
)  # fmt: skip


def default_methods(name: str, results: Results, edition: str | None = None) -> list[str]:
    """The table's methods, and those of their other readings that have been run."""
    table = published_table(name)
    readings = [OTHER_READINGS[method] for method in table.methods if method in OTHER_READINGS]
    edition = edition or table.edition
    return [*table.methods, *(m for m in readings if results.column(m, table.datasets, edition))]


class Entry(NamedTuple):
    """A table cell with our figure, the paper's, and perhaps a verdict."""

    ours: str
    paper: str
    verdict: Verdict | None = None

    @property
    def marked(self) -> str:
        return self.ours + (self.verdict.mark if self.verdict else "")


_Lines = list[list[str | Entry]]


def _document(
    comparison: Comparison,
    heading: Callable[[str, int], str],
    paragraph: Callable[[str], str],
    grid: Callable[[list[str], _Lines], str],
) -> str:
    """Ours beside the paper's, the notes, and the methods that are not in the table."""
    table = comparison.table
    parts = [heading(TITLES[table.name], 1), *map(paragraph, _provenance(comparison))]
    if methods := comparison.methods:
        header = [table.grid[0][0], *(METHODS[method].title for method in methods)]
        rows = [line for row in comparison.rows for line in _lines(comparison, row)]
        parts += [
            grid(header, rows + _summary_lines(comparison)),
            *map(paragraph, _notes(comparison)),
        ]
    if comparison.extra_methods:
        parts += [heading("Not in the paper", 2), grid(*_extra_grid(comparison))]
    return "\n\n".join(parts) + "\n"


def _paper_below(rows: _Lines) -> Iterable[list[str]]:
    for row in rows:
        yield [cell.marked if isinstance(cell, Entry) else cell for cell in row]
        if any(isinstance(cell, Entry) for cell in row):
            yield ["  paper", *(cell.paper if isinstance(cell, Entry) else "" for cell in row[1:])]


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def table_text(comparison: Comparison) -> str:
    def grid(header: list[str], rows: _Lines) -> str:
        titles = [textwrap.fill(title, 7, break_long_words=False) for title in header]
        return plain_table(titles, _paper_below(rows))

    return _document(comparison, lambda text, _: text, wrapped, grid)


def table_markdown(comparison: Comparison, coloured: bool = False) -> Markdown:
    def inline(cell: str | Entry) -> str:
        if isinstance(cell, str):
            return cell
        text = (cell.marked if cell.ours else str(cell.verdict)) + f" ({cell.paper})" * bool(
            cell.paper
        )
        kind = cell.verdict.name.lower() if cell.verdict else ""
        return Markdown(f'<span class="entry {kind}">{text}</span>' if coloured else text)

    def grid(header: list[str], rows: _Lines) -> str:
        return markdown_table(header, (list(map(inline, row)) for row in rows))

    return Markdown(_document(comparison, lambda text, level: f"{'#' * level} {text}", str, grid))


def table_latex(comparison: Comparison) -> str:
    def grid(header: list[str], rows: _Lines) -> str:
        return latex_table([title.replace(" + ", "+") for title in header], _paper_below(rows))

    return _document(
        comparison, lambda text, _: rf"\subsection*{{{latex_text(text)}}}", latex_text, grid
    )


def differences_text(comparison: Comparison) -> str:
    """Only the cells that were run and do not round to the paper's."""
    table, agreeing = comparison.table, (Verdict.EQUAL, Verdict.ERRATUM)
    run = {key: cell for key, cell in comparison.cells.items() if cell.ours is not None}
    rows = [
        [row, METHODS[method].title, *_entry(cell, table)]
        for (row, method), cell in run.items()
        if cell.verdict not in agreeing
    ]
    title = f"{TITLES[table.name]}. {len(rows)} of the {len(run)} cells that were run differ."
    header = [table.grid[0][0], "Method", "Ours", "Paper", "Verdict"]
    notes = _provenance(comparison) + _faults(comparison)
    return (
        "\n\n".join([title, *[plain_table(header, rows)] * bool(rows), *map(wrapped, notes)]) + "\n"
    )


def write_table_files(comparison: Comparison, out: Path, only_csv: bool = False) -> list[Path]:
    name = comparison.table.name
    files = {
        f"{name}.csv": as_csv(_as_printed(comparison)),
        f"{name}_diff.csv": as_csv([_DIFF_HEADER, *_diff_rows(comparison)]),
    }
    if not only_csv:
        files |= {f"{name}.md": table_markdown(comparison), f"{name}.tex": table_latex(comparison)}
    for file, text in files.items():
        write_text(out / file, text)
    return [out / file for file in files]


def _provenance(comparison: Comparison) -> list[str]:
    notes = comparison.results.provenance(comparison.ours)
    if comparison.edition != comparison.table.edition:
        notes.append(
            f"NOT THE PAPER'S EDITION: the {comparison.edition} splits. Sets whose train and test "
            "are swapped between the editions get no verdict and stay out of the paper's averages."
        )
    return notes


def _entry(cell: ComparedCell, table: PublishedTable) -> Entry:
    paper = table.show(cell.value)
    if cell.ours is None:
        return Entry("", paper, cell.verdict)
    ours = table.show(cell.ours)
    if cell.verdict in (Verdict.EQUAL, Verdict.ERRATUM) and ours != paper:
        ours = table.show(cell.ours, more_digits=1)  # a half that the paper rounded the other way
    return Entry(ours, paper, cell.verdict)


def _lines(comparison: Comparison, row: str) -> list[list[str | Entry]]:
    cells = [comparison.cells[row, method] for method in comparison.methods]
    lines: list[list[str | Entry]] = [[row, *(_entry(cell, comparison.table) for cell in cells)]]
    if comparison.table.by_category:
        lines.append(["  sets", *(str(cell.sets) for cell in cells)])
    return lines


def _show_summary(kind: str, value: float, table: PublishedTable) -> str:
    return f"{value:.0f}" if kind == "wins" else table.show(value)


def _summaries(comparison: Comparison) -> list[str]:
    has_rivals = len(comparison.methods) > 1
    return [kind for kind in comparison.table.summaries if kind != "wins" or has_rivals]


def _summary_lines(comparison: Comparison) -> list[list[str | Entry]]:
    table, lines = comparison.table, []
    for kind in _summaries(comparison):
        summary = comparison.summary(kind)
        line: list[str | Entry] = [kind.capitalize()]
        for method in comparison.methods:
            if both := summary.get(method):
                ours, paper = (_show_summary(kind, v, table) for v in (both.ours, both.published))
                is_unusable = table.cells[kind, method].has("unusable")
                line.append(Entry(ours, paper, Verdict.UNUSABLE if is_unusable else None))
            else:
                line.append(Entry("", "", Verdict.NOT_RUN))
        lines.append(line)
        if kind != "variance":
            sets = (summary[m].sets if m in summary else 0 for m in comparison.methods)
            lines.append(["  sets", *map(str, sets)])
    return lines


def _notes(comparison: Comparison) -> list[str]:
    table, methods = comparison.table, comparison.methods
    shown = [(row, method) for row in comparison.rows for method in methods]
    tally = Counter(comparison.cells[key].verdict for key in shown)
    run = {dataset for method in methods for dataset in comparison.ours[method]}
    notes = [
        "Marks: " + "; ".join(f"`{v.mark}` {v} ({tally[v]})" for v in Verdict if tally[v]) + ".",
        f"Data sets with a result: {len(run)} of {len(table.datasets)}. The paper's figure follows "
        "ours. It is given after the errata, and its means are retaken over the sets that we ran.",
    ]
    if "wins" in _summaries(comparison):
        notes.append("Wins count the sets on which every column was run; a tie is a win for each.")
    seeds = {len(comparison.results.runs(m, d, comparison.edition)) for m in methods for d in run}
    if max(seeds, default=0) > 1:
        notes.append(f"A cell is the mean of its seeds, at most {max(seeds)}.")
    cells = [(key, cell) for key, cell in comparison.dataset_cells.items() if cell.ours is not None]
    listed = [(key, comparison.source.cells[key]) for key, _ in cells]
    if moved := dict.fromkeys(dataset for (dataset, _), paper in listed if paper.has("moved")):
        notes.append(f"Erratum: these sets have results in the wrong row: {', '.join(moved)}.")
    if any(paper.has("unusable") for _, paper in listed):
        notes.append("Erratum: a column marked `?` does not seem to belong to its rows.")
    return notes + _faults(comparison)


def _faults(comparison: Comparison) -> list[str]:
    table = comparison.table
    notes = [
        f"OTHER DATA: these values of {name} are not the archive's, so its cells get no verdict."
        for name in comparison.other_data()
    ]
    for (dataset, method), cell in comparison.dataset_cells.items():
        if METHODS[method].deterministic and cell.verdict in (Verdict.ABOVE, Verdict.BELOW):
            if cell.is_mismatch:
                notes.append(f"DIFFERS: {method} on {dataset}, and no erratum covers it.")
            elif comparison.edition == table.edition:
                notes.append(f"Known and listed in the errata: {method} differs on {dataset}.")
    return notes


def _extra_grid(comparison: Comparison) -> tuple[list[str], _Lines]:
    show, methods = comparison.table.show, comparison.extra_methods
    columns = [comparison.ours[method] for method in methods]
    rows: _Lines = [
        [dataset, *(show(c[dataset]) if dataset in c else "not run" for c in columns)]
        for dataset in comparison.datasets
    ]
    rows.append(["Average", *(show(mean_over(c, c)) if c else "not run" for c in columns)])
    rows.append(["  sets", *(str(len(column)) for column in columns)])
    return ["Datasets", *(METHODS[method].title for method in methods)], rows


def _as_printed(comparison: Comparison) -> list[list[str]]:
    """The printed grid with our figures in the methods' columns, and nothing where none was run."""
    table = comparison.table
    grid = [list(line) for line in table.grid]
    figures = {key: table.show(c.ours) for key, c in comparison.cells.items() if c.ours is not None}
    for kind in table.summaries:
        if kind != "wins" or len(comparison.methods) == len(table.methods):
            for method, both in comparison.summary(kind).items():
                figures[kind, method] = _show_summary(kind, both.ours, table)
    for place in table.places:
        paper = table.cells[place.row, table.methods[0]]
        if paper.has("repeated") or paper.has("label"):
            grid[place.line][place.column] = place.row
        for offset, method in enumerate(table.methods, start=1):
            grid[place.line][place.column + offset] = figures.get((place.row, method), "")
    return grid


def _diff_rows(comparison: Comparison) -> Iterable[list[object]]:
    table, results = comparison.table, comparison.results
    edition = [f"edition={comparison.edition}"] * (comparison.edition != table.edition)
    departures = {m: "; ".join(results.departures([m]) + edition) for m in table.methods}
    for (row, method), cell in comparison.cells.items():
        paper = table.cells[row, method]
        ours = difference = noise = source = ""
        if cell.ours is not None:
            ours, source = table.show(cell.ours, 3), "recorded" if results.is_recorded else "run"
            if cell.verdict != Verdict.UNUSABLE:
                difference, noise = table.show(cell.ours - cell.value, 3), table.show(cell.noise, 1)
        yield [
            row, method, "" if paper.has("repeated") else paper.text, ours, cell.verdict,
            table.show(cell.value), difference, noise, cell.seeds, cell.sets,
            " ".join(erratum.kind for erratum in paper.errata), source,
            departures[method] if ours else "",
        ]  # fmt: skip
