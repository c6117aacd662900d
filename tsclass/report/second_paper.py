"""The verdicts on Homenda, Jastrzebska and Wrzesien, section 4.2."""

from collections.abc import Callable, Iterator

from tsclass.data.archive.catalogue import HOMENDA_SETS
from tsclass.methods import METHODS
from tsclass.report.published import published_table
from tsclass.report.results import Column, Results, mean_over, shared_sets
from tsclass.report.significance import (
    Difference,
    difference,
    difference_cells,
    qualified,
)
from tsclass.report.tables import OTHER_READINGS

_ALLOWED_SHORTFALL = 0.02
CLAIMS: dict[str, Callable[[Difference], bool]] = {
    "Val/ValChng wins more sets": lambda gap: gap.wins > gap.losses,
    "ReplVal has the higher mean": lambda gap: gap.mean < 0,
    "Neither can be called the better": lambda gap: not gap.is_significant,
}


_TABLE = published_table("homenda_table1")
_PRINTED_AS = {m: main for main in _TABLE.methods for m in (main, OTHER_READINGS[main])}
SHOWN = {method: METHODS[method].title for method in (*_PRINTED_AS, "rp1-resnet")}


def _column(results: Results, method: str) -> Column:
    return results.column(method, HOMENDA_SETS, "current")


def means(results: Results) -> Iterator[list[str]]:
    for method, main in _PRINTED_AS.items():
        run, paper = _column(results, method), _TABLE.column(main)
        verdict, both = "", ""
        if run:
            mean, printed = mean_over(run, run), mean_over(paper, run)
            verdict = "reached" if mean >= printed - _ALLOWED_SHORTFALL else "falls short"
            both = f"{_TABLE.show(mean)} ({_TABLE.show(printed)})"
        yield [
            METHODS[method].title,
            str(len(run)),
            results.seed_range(method, run, "current"),
            qualified(verdict, len(run), len(HOMENDA_SETS)),
            both,
            *difference_cells(difference(run, paper), per_cent=True),
        ]


def comparisons(results: Results) -> Iterator[list[str]]:
    for reading, methods in (("the text", OTHER_READINGS), ("the other", OTHER_READINGS.values())):
        counts, values = (_column(results, method) for method in methods)
        gap, sets = difference(counts, values), len(shared_sets(counts, values))
        verdicts = (
            qualified("holds" if gap and holds(gap) else "does not hold", sets, len(HOMENDA_SETS))
            for holds in CLAIMS.values()
        )
        yield [reading, str(sets), *verdicts, *difference_cells(gap, per_cent=True)]


def by_dataset(results: Results) -> Iterator[list[str]]:
    def mean_of(method: str, sets: list[str]) -> str:
        ours = _column(results, method)
        if not all(name in ours for name in sets):
            return "not run" if len(sets) == 1 else f"{len(ours)} of {len(sets)} run"
        mean = _TABLE.show(mean_over(ours, sets))
        if method not in _TABLE.methods:
            return mean
        return f"{mean} ({_TABLE.show(mean_over(_TABLE.column(method), sets))})"

    groups = {name: [name] for name in HOMENDA_SETS} | {"Mean": list(HOMENDA_SETS)}
    return ([label, *(mean_of(method, sets) for method in SHOWN)] for label, sets in groups.items())
