"""The rows of reproduction.md: a verdict on each claim of Nakano and Chakraborty, section 5."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tsclass.data.archive.catalogue import (
    NAKANO_SETS,
    RECORDED_SETS,
    SCOPES,
    find_dataset,
)
from tsclass.methods import METHODS
from tsclass.report.comparison import Comparison
from tsclass.report.published import (
    category_of,
    errata,
    first_paper_columns,
    published_elsewhere,
    published_table,
)
from tsclass.report.results import Column, Results, category_means, mean_over, shared_sets
from tsclass.report.significance import (
    ALPHA,
    Difference,
    difference,
    difference_cells,
    is_better,
    is_no_better,
    qualified,
    ranking,
    show_p,
)
from tsclass.report.verdicts import FEWEST_SETS_FOR_SPREAD, Verdict, measure_spread

PROPOSED = "rp1-resnet"
_FEWEST_IN_CATEGORY = 5

Rows = Iterator[list[Any]]
_Rule = Callable[[Difference | None], str]
_PAIRS: tuple[tuple[str, str, str, _Rule], ...] = (
    ("RP1 beats RP, with FCN", "rp1-fcn", "rp-fcn", is_better),
    ("RP1 beats RP, with ResNet", PROPOSED, "rp-resnet", is_better),
    ("RP2 does not beat RP, with FCN", "rp2-fcn", "rp-fcn", is_no_better),
    ("RP2 does not beat RP, with ResNet", "rp2-resnet", "rp-resnet", is_no_better),
    ("ResNet beats FCN, on RP1", PROPOSED, "rp1-fcn", is_better),
    ("2-D beats 1-D, with FCN", "rp1-fcn", "fcn-1d", is_better),
    ("2-D beats 1-D, with ResNet", PROPOSED, "resnet-1d", is_better),
    ("RP1 + ResNet beats TSBF", PROPOSED, "tsbf", is_better),
)
_UNSWAPPED = [name for name in RECORDED_SETS if not find_dataset(name).swapped]


def _is_unusable(method: str) -> bool:
    return any(e.kind == "unusable" and method in e.columns for e in errata())


def _pair_row(a: Column, b: Column, rule: _Rule, scope: str, among: Sequence[str]) -> list[str]:
    gap, sets = difference(a, b, among), len(shared_sets(a, b, among=among))
    verdict = qualified(rule(gap), sets, len(among))
    return [f"{scope}: {sets} of {len(among)}", verdict, *difference_cells(gap)]


def pairs(results: Results) -> Rows:
    paper = first_paper_columns()
    for claim, first, second, rule in _PAIRS:
        a, b = results.column(first), results.column(second)
        for scope, among in SCOPES.items():
            sets = shared_sets(a, b, among=among)
            gap = difference(paper.get(first, {}), paper.get(second, {}), sets)
            printed = "" if not gap else "unusable" if _is_unusable(second) else f"{gap.mean:+z.3f}"
            yield [claim if scope == "all" else "", *_pair_row(a, b, rule, scope, among), printed]
    others = results.column(PROPOSED), published_elsewhere()["tsbf"], is_better
    claim = "RP1 + ResNet beats the TSBF of Bagnall et al. (2017)"
    yield [claim, *_pair_row(*others, "equal splits", _UNSWAPPED), ""]


def other_images(results: Results) -> Rows:
    ours = results.column(PROPOSED)
    for method in ("gasf-resnet", "gadf-resnet", "mtf-resnet"):
        theirs = results.column(method)
        for scope, among in SCOPES.items():
            sets = shared_sets(ours, theirs, among=among)
            means = (f"{mean_over(column, sets):.3f}" if sets else "" for column in (ours, theirs))
            claim = f"RP1 beats {METHODS[method].title.split()[0]}" * (scope == "all")
            yield [claim, *_pair_row(ours, theirs, is_better, scope, among), *means]


def first_rank(results: Results) -> Rows:
    columns = {method: results.column(method) for method in published_table("table2").methods}
    for scope, among in SCOPES.items():
        sets = len(shared_sets(*columns.values(), among=among))
        verdict, cells = "", [""] * 5
        if order := ranking(columns, among):
            rival = next(method for method in order.ranks if method != PROPOSED)
            p = order.pairwise_p[PROPOSED][rival]
            verdict = "holds" if order.ranks[PROPOSED] < order.ranks[rival] else "does not hold"
            verdict += "" if p < ALPHA else ", by no significant margin"
            level = [
                m for m, q in order.pairwise_p[PROPOSED].items() if q >= ALPHA and m != PROPOSED
            ]
            cells = [
                f"{order.ranks[PROPOSED]:.2f}",
                f"{METHODS[rival].title}, {order.ranks[rival]:.2f}",
                show_p(p),
                show_p(order.p),
                ", ".join(METHODS[method].title for method in level) or "none",
            ]
        yield [f"{scope}: {sets} of {len(among)}", qualified(verdict, sets, len(among)), *cells]


def categories(results: Results, prefix: str = "") -> Rows:
    table = published_table("table5")
    methods = [method for method in table.methods if method.startswith(prefix)]
    columns = {method: results.column(method) for method in methods}
    for category in table.rows:
        among = [name for name in SCOPES["all"] if category_of(name) == category]
        claimed = max(methods, key=lambda method: table.cells[category, method].printed)
        sets = shared_sets(*columns.values(), among=among)
        verdict, cells = "", [""] * 4
        if sets:
            means = {method: category_means(c, sets)[category] for method, c in columns.items()}
            rival = max((method for method in methods if method != claimed), key=means.__getitem__)
            verdict = "holds" if means[claimed] > means[rival] else "does not hold"
            gap = difference(columns[claimed], columns[rival], sets)
            cells = [METHODS[rival].title, *difference_cells(gap)]
        verdict = qualified(verdict, len(sets), len(among), _FEWEST_IN_CATEGORY)
        yield [category, METHODS[claimed].title, f"{len(sets)} of {len(among)}", verdict, *cells]


def column_means(results: Results) -> Rows:
    for method, paper in first_paper_columns().items():
        ours, is_usable = results.column(method), not _is_unusable(method)
        row = [METHODS[method].title, results.seed_range(method, ours)]
        for among in SCOPES.values():
            sets = shared_sets(ours, among=among)
            if not sets:
                row.append("not run")
                continue
            printed = f"{mean_over(paper, sets):.3f}" if is_usable else "unusable"
            row.append(f"{mean_over(ours, sets):.3f} ({printed}), {len(sets)}")
        is_tested = is_usable and not METHODS[method].deterministic
        gap = difference(ours, paper, SCOPES["all"]) if is_tested else None
        yield row + difference_cells(gap)


def tsbf_means(results: Results) -> tuple[int, float, float] | None:
    """On the sets with equal splits: their number, our mean and the bake-off's."""
    ours, theirs = results.column("tsbf", _UNSWAPPED), published_elsewhere()["tsbf"]
    return (len(ours), mean_over(ours, ours), mean_over(theirs, ours)) if ours else None


def exact_baselines(results: Results) -> Rows:
    methods = [m for m in published_table("table2").methods if METHODS[m].deterministic]
    comparison = Comparison("table2", results, methods=methods)
    for method in methods:
        cells = {dataset: comparison.cells[dataset, method] for dataset in NAKANO_SETS}
        tally = Counter(cell.verdict for cell in cells.values())
        differing = [
            f"{dataset} {cell.ours:.4f} ({cell.value:.3f})"
            for dataset, cell in cells.items()
            if cell.verdict in (Verdict.ABOVE, Verdict.BELOW)
        ]
        counts = len(comparison.ours[method]), tally[Verdict.EQUAL], tally[Verdict.ERRATUM]
        yield [METHODS[method].title, *counts, "; ".join(differing) or "none"]


def seed_spread(results: Results) -> Rows:
    for method in (*first_paper_columns(), *published_table("homenda_table1").methods):
        if not METHODS[method].deterministic:
            spread, sets = measure_spread(results, method)
            shown = f"{spread:.2f}" if sets >= FEWEST_SETS_FOR_SPREAD else "not measured"
            yield [METHODS[method].title, sets, shown]
