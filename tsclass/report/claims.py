"""docs/reproduction.md: a verdict on each claim of Nakano and Chakraborty, section 5."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from tsclass.data.archive.catalogue import NAKANO_SETS, PILOT_SETS, UNRECORDED_SETS, find_dataset
from tsclass.methods import METHODS
from tsclass.report.comparison import Comparison
from tsclass.report.document import Block, Bullets, Grid, Heading
from tsclass.report.extension import extension_blocks
from tsclass.report.published import (
    category_of,
    errata,
    first_paper_columns,
    published_elsewhere,
    published_table,
)
from tsclass.report.results import Column, Results, category_means, mean_over, shared_sets
from tsclass.report.scopes import FEWEST_SETS, SCOPES, is_better, is_no_better, qualified
from tsclass.report.second_paper import second_paper_blocks
from tsclass.report.significance import (
    ALPHA,
    DIFFERENCE_HEADER,
    Difference,
    difference,
    difference_cells,
    ranking,
    show_p,
)
from tsclass.report.verdicts import FEWEST_SETS_FOR_SPREAD, Verdict, measure_spread

PROPOSED = "rp1-resnet"
_FEWEST_IN_CATEGORY = 5

_Rule = Callable[[Difference | None], str]
_PAIRS: tuple[tuple[str, str, str, _Rule], ...] = (
    ("RP1 beats RP, with FCN", "rp1-fcn", "rp-fcn", is_better),
    ("RP2 does not beat RP, with FCN", "rp2-fcn", "rp-fcn", is_no_better),
    ("ResNet beats FCN, on RP1", PROPOSED, "rp1-fcn", is_better),
    ("2-D beats 1-D, with FCN", "rp1-fcn", "fcn-1d", is_better),
    ("2-D beats 1-D, with ResNet", PROPOSED, "resnet-1d", is_better),
    ("RP1 + ResNet beats TSBF", PROPOSED, "tsbf", is_better),
)
# The paper prints no column for the other side of these, and we record it on the pilot sets only.
_PILOT_PAIRS: tuple[tuple[str, str, str, _Rule], ...] = (
    ("RP1 beats RP, with ResNet", PROPOSED, "rp-resnet", is_better),
    ("RP2 does not beat RP, with ResNet", "rp2-resnet", "rp-resnet", is_no_better),
)


def claims_blocks(results: Results) -> list[Block]:
    return [
        Heading("What reproduces", 1),
        *results.provenance(),
        *_how_to_read(results),
        Heading("Nakano and Chakraborty (2019)"),
        *_pairs(results),
        *_first_rank(results),
        *_categories(results),
        *_column_means(results),
        *_exact_baselines(results),
        *second_paper_blocks(results),
        *extension_blocks(results),
        *_seed_spread(results),
    ]


def _how_to_read(results: Results) -> list[Block]:
    sizes = {name: len(sets) for name, sets in SCOPES.items()}
    items = [
        f"The networks' open settings were chosen on {sizes['development']} development sets. The "
        f"other {sizes['other']} had no part in them, except that training losses on two revealed "
        "the FCN's need of a warm-up (docs/readings.md). "
        f"{' and '.join(UNRECORDED_SETS)}, of which we have "
        f"no copy, are left out of the claims, so all means {sizes['all']}.",
        "A difference is the mean over data sets, with its 95% t interval. p is from the two-sided "
        "Wilcoxon signed-rank test, not adjusted for the number of claims. Accuracies within "
        "0.0005 tie.",
        f"At p under {ALPHA}, a claim that one method is better either holds or is reversed; "
        "otherwise it is not shown. A claim of no gain is contradicted by a significant gain, and "
        "is otherwise consistent.",
        f"Under {FEWEST_SETS} sets there is no verdict. One marked so far rests on a part of its "
        "sets, which is no random sample, and may change.",
    ]
    if results.is_recorded:
        items += [
            "The recorded runs used copies of the UCR and UEA sets gathered from public "
            "repositories and packages, not the archives' own zips. About half were converted from "
            "the current edition. The test splits of uWaveGestureLibrary_X, _Y and _Z, and all of "
            "UWaveGestureLibraryAll, were rebuilt from the raw recordings. The deterministic "
            "baselines below are the check on these copies. Credit for the data belongs to the "
            "archives and their donors.",
            "`tsclass reproduce claims --recorded --out docs` writes docs/reproduction.md.",
        ]
    return [Bullets(items)]


def _is_unusable(method: str) -> bool:
    return any(e.kind == "unusable" and method in e.columns for e in errata())


def _pair_row(a: Column, b: Column, rule: _Rule, scope: str, among: Sequence[str]) -> list[str]:
    gap, sets = difference(a, b, among), len(shared_sets(a, b, among=among))
    verdict = qualified(rule(gap), sets, len(among))
    return [f"{scope}: {sets} of {len(among)}", verdict, *difference_cells(gap)]


def _pairs(results: Results) -> list[Block]:
    paper, rows = first_paper_columns(), []
    for claim, first, second, rule in _PAIRS:
        a, b = results.column(first), results.column(second)
        for scope, among in SCOPES.items():
            printed = difference(paper[first], paper[second], shared_sets(a, b, among=among))
            is_usable = not (printed and _is_unusable(second))
            rows.append(
                [
                    claim if scope == "all" else "",
                    *_pair_row(a, b, rule, scope, among),
                    (f"{printed.mean:+z.3f}" if printed else "") if is_usable else "unusable",
                ]
            )
    unswapped = [name for name in SCOPES["all"] if not find_dataset(name).swapped]
    others = (results.column(PROPOSED), published_elsewhere()["tsbf"], is_better)
    claim = "RP1 + ResNet beats the TSBF of Bagnall et al. (2017)"
    rows.append([claim, *_pair_row(*others, "equal splits", unswapped), ""])
    for claim, first, second, rule in _PILOT_PAIRS:
        pair = results.column(first), results.column(second)
        rows.append([claim, *_pair_row(*pair, rule, "pilot", PILOT_SETS), ""])
    return [
        Heading("One method against another", 3),
        "Both sides are our runs, unless the claim names a source. The last column is the "
        "difference in the paper's tables on the same sets.",
        Grid(["Claim", "Sets", "Verdict", *DIFFERENCE_HEADER, "Paper"], rows),
    ]


def _first_rank(results: Results) -> list[Block]:
    columns = {method: results.column(method) for method in published_table("table2").methods}
    rows = []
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
        rows.append(
            [f"{scope}: {sets} of {len(among)}", qualified(verdict, sets, len(among)), *cells]
        )
    return [
        Heading("RP1 + ResNet ranks first", 3),
        "Mean ranks among Table 2's nine methods, on the sets where all nine have been run. The "
        "paper finds a significant margin over all but RP1 + FCN.",
        Grid(
            [
                "Sets",
                "Verdict",
                "Its rank",
                "Best other",
                "Nemenyi p",
                "Friedman p",
                "No margin over",
            ],
            rows,
        ),
    ]


def _category_rows(results: Results, methods: Sequence[str]) -> Iterable[list[str]]:
    table = published_table("table5")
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


def _categories(results: Results) -> list[Block]:
    methods = published_table("table5").methods
    header = ["Category", "Paper's best", "Sets", "Verdict", "Our best other", *DIFFERENCE_HEADER]
    return [
        Heading("The best method in each category", 3),
        "These claims are about means, so one holds if the paper's best method has our highest "
        f"mean, whatever p is. A verdict needs {_FEWEST_IN_CATEGORY} sets; the categories are too "
        "small to give the development sets apart. Among Table 5's nine methods:",
        Grid(header, list(_category_rows(results, methods))),
        "Among the four methods on recurrence plots, as in Figure 5:",
        Grid(header, list(_category_rows(results, [m for m in methods if m.startswith("rp")]))),
    ]


def _column_means(results: Results) -> list[Block]:
    rows = []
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
        rows.append(row + difference_cells(gap))
    return [
        Heading("Column means against the printed ones", 3),
        "Each cell gives our mean, the paper's on the same sets, and the number of sets. The "
        "difference is ours minus the paper's, on all sets that were run. The printed TSBF column "
        "does not seem to belong to its rows; `tsclass reproduce audit` gives the evidence.",
        Grid(["Method", "Seeds", *map(str.capitalize, SCOPES), *DIFFERENCE_HEADER], rows),
        *_tsbf_against_bake_off(results),
    ]


def _tsbf_against_bake_off(results: Results) -> list[Block]:
    ours, theirs = results.column("tsbf"), published_elsewhere()["tsbf"]
    sets = [name for name in ours if not find_dataset(name).swapped]
    if not sets:
        return []
    return [
        f"On the {len(sets)} sets with equal splits, our TSBF averages {mean_over(ours, sets):.3f} "
        f"and that of Bagnall et al. (2017) {mean_over(theirs, sets):.3f}."
    ]


def _exact_baselines(results: Results) -> list[Block]:
    methods = [m for m in published_table("table2").methods if METHODS[m].deterministic]
    comparison, rows = Comparison("table2", results, methods=methods), []
    for method in methods:
        cells = {dataset: comparison.cells[dataset, method] for dataset in NAKANO_SETS}
        tally = Counter(cell.verdict for cell in cells.values())
        differing = [
            f"{dataset} {cell.ours:.4f} ({cell.value:.3f})"
            for dataset, cell in cells.items()
            if cell.verdict in (Verdict.ABOVE, Verdict.BELOW)
        ]
        counts = len(comparison.ours[method]), tally[Verdict.EQUAL], tally[Verdict.ERRATUM]
        rows.append([METHODS[method].title, *map(str, counts), "; ".join(differing) or "none"])
    return [
        Heading("The deterministic baselines, cell by cell", 3),
        Grid(["Method", "Sets run", "Equal", "Equal after erratum", "Different (paper)"], rows),
    ]


def _seed_spread(results: Results) -> list[Block]:
    rows = []
    for method in (*first_paper_columns(), *published_table("homenda_table1").methods):
        if not METHODS[method].deterministic:
            spread, sets = measure_spread(results, method)
            is_measured = sets >= FEWEST_SETS_FOR_SPREAD
            rows.append(
                [
                    METHODS[method].title,
                    str(sets),
                    f"{spread:.2f}" if is_measured else "not measured",
                ]
            )
    return [
        Heading("Spread over seeds"),
        "The k of the noise rule in docs/tables.md: the standard deviation over seeds, in units of "
        "the test set's standard error.",
        Grid(["Method", "Sets with several seeds", "k"], rows),
    ]
