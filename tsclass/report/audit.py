"""The evidence for the errata, derived again from the printed tables and the runs."""

from collections import Counter
from collections.abc import Iterator
from statistics import correlation, fmean, pvariance, variance
from typing import Any

from tsclass.data.archive.catalogue import NAKANO_SETS, find_dataset
from tsclass.methods import METHODS
from tsclass.report.comparison import count_wins
from tsclass.report.published import (
    errata,
    first_paper_columns,
    published_elsewhere,
    published_table,
    read_rows,
)
from tsclass.report.results import Column, Results, mean_over, shared_sets
from tsclass.report.significance import difference, difference_cells, is_better, qualified
from tsclass.report.verdicts import rounds_to

# Up to this many test cases, at most one three-digit figure in five is a possible k/n.
_SMALL_TEST_SET = 200
_PRECISION = 0.001
# From this many training cases, a batch of a sorted file seldom holds two classes.
_LARGE_TRAINING_SET = 200


Rows = Iterator[list[Any]]


def summary_rows() -> Rows:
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
                yield [table.name, rule, agree, "; ".join(wrong)]


def mislabelled_rows(results: Results) -> tuple[int, list[list[str]]]:
    """How many sets were run, and those whose results are closest to another row's."""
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
    return len(run), found


def other_columns(results: Results) -> tuple[list[str], list[list[str]]]:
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
    return ["Method", *(", ".join(sorted(group)) for group in groups)], rows


def tsbf_column(results: Results) -> dict[str, Any]:
    table = published_table("table2")
    printed, theirs = table.column("tsbf"), published_elsewhere()["tsbf"]
    others = {f"Printed {METHODS[m].title}": table.column(m) for m in table.methods if m != "tsbf"}
    others |= {"TSBF of Bagnall et al. (2017)": theirs, "Our TSBF": results.column("tsbf")}
    rows = [
        [title, str(len(column)), _correlation(column, printed), _correlation(column, theirs)]
        for title, column in others.items()
    ]
    pairs = zip(sorted(printed.values()), sorted(theirs.values()), strict=True)
    unswapped = [name for name in NAKANO_SETS if not find_dataset(name).swapped]
    gap = difference(table.column("rp1-resnet", corrected=False), theirs, unswapped)
    return {"rows": rows, "distance": fmean(abs(a - b) for a, b in pairs), "gap": gap}


def _correlation(a: Column, b: Column) -> str:
    sides = [[column[name] for name in shared_sets(a, b)] for column in (a, b)]
    is_defined = all(len(set(side)) > 1 for side in sides)
    return qualified(
        f"{correlation(*sides):+.2f}" if is_defined else "undefined", len(sides[0]), 10
    )


def granularity() -> dict[str, Any]:
    sizes = {name: find_dataset(name).n_test for name in NAKANO_SETS}
    small = {name: n for name, n in sizes.items() if n <= _SMALL_TEST_SET}
    rows = []
    for method, column in first_paper_columns().items():
        possible = sum(
            rounds_to(round(column[name] * n) / n, column[name], _PRECISION)
            for name, n in small.items()
        )
        rows.append([METHODS[method].title, f"{possible} of {len(small)}"])
    return {"rows": rows, "sets": len(small), "by_chance": sum(small.values()) * _PRECISION}


def categories() -> dict[str, Any]:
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
    return {"rows": rows, "moved": moved}


def sorted_by_class() -> dict[str, bool]:
    """Whether a training file's label changes less than half as often as a shuffled file's."""
    answers = {}
    for name, changes in read_rows("train_order")[1:]:
        info = find_dataset(name)
        repeats = sum(count * (count - 1) for count in info.train_counts) / info.n_train
        answers[name] = int(changes) < (info.n_train - 1 - repeats) / 2
    return answers


def shuffling(results: Results) -> dict[str, Any]:
    """The test of a guess: that the first paper's FCN was trained on unshuffled batches."""
    is_sorted, paper = sorted_by_class(), first_paper_columns()
    large = [name for name in is_sorted if find_dataset(name).n_train >= _LARGE_TRAINING_SET]
    shuffled, unshuffled = (
        results.changed({"shuffle": shuffle}).column("rp1-fcn") for shuffle in (True, False)
    )
    comparisons = (
        ("Printed: ResNet minus FCN", paper["rp1-resnet"], paper["rp1-fcn"]),
        ("Ours: ResNet minus FCN", results.column("rp1-resnet"), shuffled),
        ("Our FCN: shuffled minus unshuffled", shuffled, unshuffled),
    )
    groups = {
        "large, sorted": [name for name in large if is_sorted[name]],
        "large, mixed": [name for name in large if not is_sorted[name]],
        "small, sorted": [name for name in is_sorted if is_sorted[name] and name not in large],
        "small, mixed": [name for name in is_sorted if not is_sorted[name] and name not in large],
    }
    rows = [
        [title, f"{group}: {len(shared_sets(a, b, among=among))} of {len(among)}",
         *difference_cells(difference(a, b, among))]
        for title, a, b in comparisons
        for group, among in groups.items()
    ]  # fmt: skip
    suspects = groups["large, sorted"]
    verdict = qualified(
        is_better(difference(shuffled, unshuffled, suspects)),
        len(shared_sets(shuffled, unshuffled, among=suspects)),
        len(suspects),
        fewest=6,  # the fewest on which the test can give p under 0.05
    )
    columns = shuffled, unshuffled, paper["rp1-fcn"]
    lines = [
        [name, "yes" if is_sorted.get(name) else "no", *(f"{c[name]:.3f}" for c in columns)]
        for name in shared_sets(shuffled, unshuffled)
    ]
    return {"rows": rows, "verdict": verdict, "sets": lines}
