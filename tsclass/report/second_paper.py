"""The verdicts on Homenda, Jastrzebska and Wrzesien, section 4.2."""

from collections.abc import Callable

from tsclass.data.archive.catalogue import HOMENDA_SETS
from tsclass.methods import METHODS
from tsclass.report.document import Block, Grid, Heading
from tsclass.report.published import published_table
from tsclass.report.results import Column, Results, mean_over, shared_sets
from tsclass.report.scopes import qualified
from tsclass.report.significance import DIFFERENCE_HEADER, Difference, difference, difference_cells
from tsclass.report.tables import OTHER_READINGS

_ALLOWED_SHORTFALL = 0.02
_CLAIMS: dict[str, Callable[[Difference], bool]] = {
    "Val/ValChng wins more sets": lambda gap: gap.wins > gap.losses,
    "ReplVal has the higher mean": lambda gap: gap.mean < 0,
    "Neither can be called the better": lambda gap: not gap.is_significant,
}


def second_paper_blocks(results: Results) -> list[Block]:
    table = published_table("homenda_table1")
    printed_as = {m: main for main in table.methods for m in (main, OTHER_READINGS[main])}
    ours = {m: results.column(m, HOMENDA_SETS, "current") for m in (*printed_as, "rp1-resnet")}
    means = []
    for method, main in printed_as.items():
        run, paper = ours[method], table.column(main)
        verdict, both = "", ""
        if run:
            mean, printed = mean_over(run, run), mean_over(paper, run)
            verdict = "reached" if mean >= printed - _ALLOWED_SHORTFALL else "falls short"
            both = f"{table.show(mean)} ({table.show(printed)})"
        means.append(
            [
                METHODS[method].title,
                str(len(run)),
                results.seed_range(method, run, "current"),
                qualified(verdict, len(run), len(HOMENDA_SETS)),
                both,
                *difference_cells(difference(run, paper), per_cent=True),
            ]
        )
    counts, values = table.methods
    claims = [
        _claims("the text", ours[counts], ours[values]),
        _claims("the other", ours[OTHER_READINGS[counts]], ours[OTHER_READINGS[values]]),
    ]
    return [
        Heading("Homenda, Jastrzebska and Wrzesien (2022)"),
        "Accuracy in per cent, on the current edition's splits. Each method has two readings. One "
        "follows the text. The other (log pixel, one row) follows code by a student whom the paper "
        "thanks, where that contradicts the text. A printed mean is reached if ours is at most "
        f"{100 * _ALLOWED_SHORTFALL:.0f} points below it.",
        Grid(["Method", "Sets", "Seeds", "Verdict", "Mean (paper)", *DIFFERENCE_HEADER], means),
        "The paper's comparisons, as Val/ValChng minus ReplVal. The first two only describe the "
        "table, so p has no part in their verdicts.",
        Grid(["Reading", "Sets", *_CLAIMS, *DIFFERENCE_HEADER], claims),
        "Set by set, with the paper's figure in brackets, and the first paper's best method beside "
        "them:",
        _by_dataset(ours),
    ]


def _claims(reading: str, counts: Column, values: Column) -> list[str]:
    gap, sets = difference(counts, values), len(shared_sets(counts, values))
    verdicts = (
        qualified("holds" if gap and holds(gap) else "does not hold", sets, len(HOMENDA_SETS))
        for holds in _CLAIMS.values()
    )
    return [reading, str(sets), *verdicts, *difference_cells(gap, per_cent=True)]


def _by_dataset(ours: dict[str, Column]) -> Grid:
    table = published_table("homenda_table1")

    def mean_of(method: str, sets: list[str]) -> str:
        if not all(name in ours[method] for name in sets):
            return "not run" if len(sets) == 1 else f"{len(ours[method])} of {len(sets)} run"
        mean = table.show(mean_over(ours[method], sets))
        if method not in table.methods:
            return mean
        return f"{mean} ({table.show(mean_over(table.column(method), sets))})"

    groups = {name: [name] for name in HOMENDA_SETS} | {"Mean": list(HOMENDA_SETS)}
    rows = [[label, *(mean_of(method, sets) for method in ours)] for label, sets in groups.items()]
    return Grid(["Data set", *(METHODS[method].title for method in ours)], rows)
