"""The verdict on one cell, and the noise rule. docs/tables.md states both."""

from enum import StrEnum
from functools import cache
from math import sqrt
from statistics import fmean, variance

from tsclass._core.resources import RECORDED
from tsclass.data.archive.catalogue import HOMENDA_SETS, PILOT_SETS
from tsclass.methods import METHODS
from tsclass.report.published import published_table
from tsclass.report.results import Results

FEWEST_SETS_FOR_SPREAD = 5


class Verdict(StrEnum):
    EQUAL = "equal"
    ERRATUM = "equal after erratum"
    NOISE = "within noise"
    ABOVE = "above"
    BELOW = "below"
    UNUSABLE = "published value unusable"
    NOT_RUN = "not run"

    @property
    def mark(self) -> str:
        return dict(zip(Verdict, "=e~+-?.", strict=True))[self]


def rounds_to(ours: float, printed: float, precision: float) -> bool:
    """An exact half, such as 0.7825, is printed either way in the papers."""
    return abs(ours - printed) <= precision / 2 + 1e-9


def judge(ours: float, value: float, printed: float, precision: float, noise: float) -> Verdict:
    """Compare with `value`, which is `printed` after the errata."""
    if rounds_to(ours, value, precision):
        return Verdict.EQUAL if abs(value - printed) < 1e-9 else Verdict.ERRATUM
    if abs(ours - value) <= noise:
        return Verdict.NOISE
    return Verdict.ABOVE if ours > value else Verdict.BELOW


def noise_band(ours: float, published: float, n_test: int, seeds: int, spread: float) -> float:
    """Two standard errors: of the test set, of one published run, and of our mean of `seeds`."""
    accuracy = (ours + published) / 2
    return 2 * sqrt(accuracy * (1 - accuracy) / n_test * (1 + spread**2 * (1 + 1 / seeds)))


def measure_spread(results: Results, method: str) -> tuple[float, int]:
    """The standard deviation over seeds in units of the test set's standard error, and on how
    many sets it was measured. With too few it is 0, which gives the narrowest band."""
    is_homenda = method in published_table("homenda_table1").methods
    datasets, edition = (HOMENDA_SETS, "current") if is_homenda else (PILOT_SETS, "2015")
    ratios = []
    for dataset in datasets:
        runs = results.runs(method, dataset, edition)
        accuracies = [run.accuracy for run in runs]
        if len(runs) > 1 and 0 < (mean := fmean(accuracies)) < 1:
            ratios.append((variance(accuracies), mean * (1 - mean) / runs[0].n_test))
    if len(ratios) < FEWEST_SETS_FOR_SPREAD:
        return 0.0, len(ratios)
    over_seeds, of_test_set = map(sum, zip(*ratios, strict=True))
    return sqrt(over_seeds / of_test_set), len(ratios)


@cache
def recorded_spread(method: str) -> float:
    """Always from the recorded runs, so that every user's table is judged by the same band."""
    return 0.0 if METHODS[method].deterministic else measure_spread(Results(RECORDED), method)[0]
