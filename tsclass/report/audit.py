"""The evidence for the errata, derived again from the printed tables and the runs."""

from collections import Counter
from statistics import correlation, fmean, pvariance, variance

from tsclass.data.archive.catalogue import NAKANO_SETS, find_dataset
from tsclass.methods import METHODS
from tsclass.report.comparison import count_wins
from tsclass.report.document import Block, Bullets, Grid, Heading
from tsclass.report.published import (
    errata,
    first_paper_columns,
    published_elsewhere,
    published_table,
)
from tsclass.report.results import Column, Results, mean_over, shared_sets
from tsclass.report.scopes import qualified
from tsclass.report.shuffling import shuffling_blocks
from tsclass.report.significance import difference, show_p
from tsclass.report.verdicts import rounds_to

# Up to this many test cases, at most one three-digit figure in five is a possible k/n.
_SMALL_TEST_SET = 200
_PRECISION = 0.001


def audit_blocks(results: Results) -> list[Block]:
    return [
        Heading("Audit of the printed tables", 1),
        *results.provenance(),
        "These are slips of the kind that any large table collects. Each figure below is computed "
        "now, from the tables as printed and from the runs.",
        *_summary_rows(),
        *_mislabelled_rows(results),
        *_tsbf_column(results),
        *_granularity(),
        *_categories(),
        *shuffling_blocks(results),
    ]


def errata_grid() -> Grid:
    rows = [
        [*(", ".join(names).replace("*", "all") for names in (e.tables, e.rows, e.columns)),
         e.kind, e.correction, e.evidence]
        for e in errata()
    ]  # fmt: skip
    return Grid(["Tables", "Rows", "Columns", "Kind", "Correction", "Evidence"], rows)


def _summary_rows() -> list[Block]:
    rows = []
    for table in map(published_table, ("table2", "table3", "table4", "homenda_table1")):
        # Table 4 lacks one row, which its summaries count.
        source = published_table("table2") if table.name == "table4" else table
        columns = {method: source.column(method, corrected=False) for method in table.methods}
        derived: dict[str, tuple[str, Column]] = {
            "mean": ("average", {m: fmean(c.values()) for m, c in columns.items()}),
            "population variance": (
                "variance",
                {m: pvariance(c.values()) for m, c in columns.items()},
            ),
            "sample variance": ("variance", {m: variance(c.values()) for m, c in columns.items()}),
            "wins, a tie counting for all": ("wins", {**count_wins(columns, table.rows, table)}),
        }
        for rule, (row, values) in derived.items():
            if row in table.summaries:
                wrong = [
                    f"{METHODS[method].title}: printed {cell.text}, derived {value:.4f}"
                    for method, value in values.items()
                    if not rounds_to(
                        value, (cell := table.cells[row, method]).printed, table.precision
                    )
                ]
                agree = f"{len(values) - len(wrong)} of {len(values)}"
                rows.append([table.name, rule, agree, "; ".join(wrong)])
    return [
        Heading("The summary rows"),
        Grid(["Table", "Derived as", "Agree", "Exceptions"], rows),
    ]


def _mislabelled_rows(results: Results) -> list[Block]:
    table2 = published_table("table2")
    exact = [method for method in table2.methods if METHODS[method].deterministic]
    ours = {method: results.column(method) for method in exact}

    def closest_row(dataset: str) -> str:
        return min(
            table2.rows,
            key=lambda row: sum(
                abs(ours[m][dataset] - table2.cells[row, m].printed) for m in exact
            ),
        )

    run = shared_sets(*ours.values())
    found = [
        [
            dataset,
            " ".join(f"{ours[m][dataset]:.4f}" for m in exact),
            " ".join(table2.cells[row, m].text for m in exact),
            row,
        ]
        for dataset in run
        if (row := closest_row(dataset)) != dataset
    ]
    blocks: list[Block] = [
        Heading("Mislabelled rows"),
        f"EUCLID, DTW and LCSS have all been run on {len(run)} sets. For {len(found)} of them, "
        "the closest three figures in Table 2 stand in another row.",
    ]
    if found:
        blocks.append(Grid(["Data set", "Ours", "Closest printed", "In the row"], found))
    return blocks + _other_columns(results)


def _other_columns(results: Results) -> list[Block]:
    """For each group of exchanged rows, whether our runs sit nearer the print as it is or moved."""
    moves = {e.rows[0]: e.correction for e in errata() if e.kind == "moved"}
    groups: list[list[str]] = []
    for start in moves:
        if not any(start in group for group in groups):
            groups.append([start])
            while (following := moves[groups[-1][-1]]) != start:
                groups[-1].append(following)
    rows = []
    for method, paper in first_paper_columns(corrected=False).items():
        if METHODS[method].deterministic or method == "tsbf":
            continue
        ours, row = results.column(method), [METHODS[method].title]
        for group in groups:
            if all(name in ours for name in group):
                stay = fmean(abs(ours[name] - paper[name]) for name in group)
                move = fmean(abs(ours[name] - paper[moves[name]]) for name in group)
                row.append(f"{stay:.3f} as printed, {move:.3f} moved")
            else:
                row.append("not run")
        rows.append(row)
    return [
        "The other columns cannot be matched exactly. This is the mean distance of our runs from "
        "those rows as printed, and with the same move applied. The errata list a move where it "
        "more than halves the distance.",
        Grid(["Method", *(", ".join(sorted(group)) for group in groups)], rows),
    ]


def _tsbf_column(results: Results) -> list[Block]:
    table = published_table("table2")
    printed, theirs = table.column("tsbf"), published_elsewhere()["tsbf"]
    others = {f"Printed {METHODS[m].title}": table.column(m) for m in table.methods if m != "tsbf"}
    others |= {"TSBF of Bagnall et al. (2017)": theirs, "Our TSBF": results.column("tsbf")}
    rows = [
        [title, str(len(column)), _correlation(column, printed), _correlation(column, theirs)]
        for title, column in others.items()
    ]
    pairs = zip(sorted(printed.values()), sorted(theirs.values()), strict=True)
    notes = [
        "With both columns sorted, the printed TSBF lies on average "
        f"{fmean(abs(a - b) for a, b in pairs):.3f} from that of Bagnall et al."
    ]
    unswapped = [name for name in NAKANO_SETS if not find_dataset(name).swapped]
    if gap := difference(table.column("rp1-resnet", corrected=False), theirs, unswapped):
        notes.append(
            f"Against their TSBF, on the {gap.sets} sets with equal splits, the printed RP1 + "
            f"ResNet has {gap.wins} wins, {gap.ties} ties and {gap.losses} losses "
            f"(Wilcoxon p: {show_p(gap.p)})."
        )
    return [
        Heading("The TSBF column"),
        "Any classifier's accuracies rise and fall with the difficulty of the sets. The printed "
        "TSBF's do not. Pearson correlations:",
        Grid(["Column", "Sets", "With the printed TSBF", "With that of Bagnall et al."], rows),
        Bullets(notes),
    ]


def _correlation(a: Column, b: Column) -> str:
    sides = [[column[name] for name in shared_sets(a, b)] for column in (a, b)]
    is_defined = all(len(set(side)) > 1 for side in sides)
    return qualified(
        f"{correlation(*sides):+.2f}" if is_defined else "undefined", len(sides[0]), 10
    )


def _granularity() -> list[Block]:
    sizes = {name: find_dataset(name).n_test for name in NAKANO_SETS}
    small = {name: n for name, n in sizes.items() if n <= _SMALL_TEST_SET}
    rows = []
    for method, column in first_paper_columns().items():
        possible = sum(
            rounds_to(round(column[name] * n) / n, column[name], _PRECISION)
            for name, n in small.items()
        )
        rows.append([METHODS[method].title, f"{possible} of {len(small)}"])
    return [
        Heading("Single runs or averages"),
        f"One run on n test cases scores k/n. On the {len(small)} sets with at most "
        f"{_SMALL_TEST_SET} test cases, a figure drawn at random would be such a fraction about "
        f"{sum(small.values()) * _PRECISION:.0f} times. A column that always is one holds single "
        "runs, or the best of several, and not the mean of a 10-fold cross validation.",
        Grid(["Method", "Cells that are a possible k/n"], rows),
    ]


def _categories() -> list[Block]:
    table2, table5, rows = published_table("table2"), published_table("table5"), []
    for title, field in (("Section 4.1", "category_in_text"), ("Inferred", "category_in_table5")):
        category = {name: getattr(find_dataset(name), field) for name in NAKANO_SETS}
        agree = 0
        for (row, method), cell in table5.cells.items():
            members = [name for name in NAKANO_SETS if category[name] == row]
            mean = mean_over(table2.column(method, corrected=False), members)
            # Table 2's cells are rounded too, so their mean may be off by another half digit.
            agree += rounds_to(mean, cell.printed, 2 * _PRECISION)
        sizes = Counter(category.values())
        counts = ", ".join(f"{row} {sizes[row]}" for row in table5.rows)
        rows.append([title, counts, f"{agree} of {len(table5.cells)}"])
    infos = map(find_dataset, NAKANO_SETS)
    moved = [
        f"{info.name} under {info.category_in_table5}"
        for info in infos
        if info.category_in_text != info.category_in_table5
    ]
    return [
        Heading("Table 5's categories"),
        f"The inferred grouping has {' and '.join(moved)}.",
        Grid(["Grouping", "Sets", "Cells within 0.001 of the mean from Table 2"], rows),
    ]
