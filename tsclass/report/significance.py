"""Tests over data sets, after Demsar (2006): Wilcoxon for a pair, Friedman and Nemenyi for many."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tsclass.report.results import Column, shared_sets

ALPHA = 0.05
FEWEST_SETS = 10
# Others' accuracies come with three or four decimals, so closer than this is a tie.
_DECIMALS = 3
# Up to here `wilcoxon` tries every choice of signs too, but one at a time.
_MOST_SETS_ENUMERATED = 13


@dataclass(frozen=True)
class Difference:
    """One column minus another. `margin` is half the 95% t interval of `mean`.

    `is_ahead` is the direction of the signed ranks, which is what `p` speaks of.
    """

    sets: int
    mean: float
    margin: float
    wins: int
    ties: int
    losses: int
    p: float
    is_ahead: bool

    @property
    def is_significant(self) -> bool:
        return self.p < ALPHA


@dataclass(frozen=True)
class Ranking:
    """Mean ranks (1 is best, and first), Friedman's p, and Nemenyi's p for each pair."""

    sets: int
    ranks: dict[str, float]
    p: float
    critical_difference: float | None
    pairwise_p: dict[str, dict[str, float]]


def difference(a: Column, b: Column, among: Iterable[str] | None = None) -> Difference | None:
    """The two-sided signed-rank test, with the ranks of ties split evenly. None under two sets."""
    sets = shared_sets(a, b, among=among)
    if len(sets) < 2:
        return None
    gaps = np.array([a[name] - b[name] for name in sets])
    steps = np.round(gaps, _DECIMALS)
    signed_ranks = np.sign(steps) * stats.rankdata(abs(steps))
    if not steps.any():
        p = 1.0  # SciPy gives NaN
    elif len(sets) <= _MOST_SETS_ENUMERATED:
        p = stats.permutation_test([signed_ranks], np.sum, permutation_type="samples").pvalue
    else:
        p = stats.wilcoxon(steps, zero_method="zsplit").pvalue
    margin = stats.t.ppf(1 - ALPHA / 2, len(sets) - 1) * stats.sem(gaps)
    wins, losses = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    ties = len(sets) - wins - losses
    is_ahead = bool(signed_ranks.sum() > 0)
    return Difference(
        len(sets), float(gaps.mean()), float(margin), wins, ties, losses, float(p), is_ahead
    )


def ranking(columns: Mapping[str, Column], among: Iterable[str] | None = None) -> Ranking | None:
    """Rank two or more columns on the sets that all have. None under two sets."""
    from scikit_posthocs import posthoc_nemenyi_friedman

    sets = shared_sets(*columns.values(), among=among)
    n, k = len(sets), len(columns)
    if n < 2 or k < 2:
        return None
    scores = np.round([[column[name] for name in sets] for column in columns.values()], _DECIMALS)
    means = stats.rankdata(-scores, axis=0).mean(axis=1).tolist()
    ranks = dict(sorted(zip(columns, means, strict=True), key=lambda item: item[1]))
    nemenyi = (
        posthoc_nemenyi_friedman(scores.T).set_axis(list(columns)).set_axis(list(columns), axis=1)
    )
    p = nemenyi.iat[0, 1]  # of two columns, which Friedman's test does not take
    if k > 2:
        p = stats.friedmanchisquare(*scores).pvalue if np.ptp(scores, axis=0).any() else 1.0
    critical = stats.studentized_range.ppf(1 - ALPHA, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))
    return Ranking(
        n, ranks, float(p), float(critical), nemenyi.loc[list(ranks), list(ranks)].to_dict()
    )


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's step-down correction.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    from statsmodels.stats.multitest import multipletests

    return multipletests(p_values, method="holm")[1] if len(p_values) else np.empty(0)


def qualified(verdict: str, sets: int, wanted: int, fewest: int = FEWEST_SETS) -> str:
    """No verdict on a handful of sets, and only a provisional one on a part of them."""
    if sets < min(fewest, wanted):
        return "too few sets" if sets else "not run"
    return verdict if sets >= wanted else f"so far: {verdict}"


def is_better(gap: Difference | None) -> str:
    """The verdict on "the first is better than the second"."""
    if gap is None or not gap.is_significant:
        return "not shown"
    return "holds" if gap.is_ahead else "reversed"


def is_no_better(gap: Difference | None) -> str:
    """The verdict on "the first is no better than the second"."""
    return "contradicted" if is_better(gap) == "holds" else "consistent"


def show_p(p: float) -> str:
    return "under 0.001" if p < 0.001 else f"{p:.3f}"


DIFFERENCE_HEADER = ("Difference", "Win-tie-loss", "p")


def difference_cells(gap: Difference | None, *, per_cent: bool = False) -> list[str]:
    """The cells under `DIFFERENCE_HEADER`."""
    if gap is None:
        return [""] * len(DIFFERENCE_HEADER)
    scale, digits = (100, 2) if per_cent else (1, 3)
    effect = f"{scale * gap.mean:+z.{digits}f} ± {scale * gap.margin:.{digits}f}"
    return [effect, f"{gap.wins}-{gap.ties}-{gap.losses}", show_p(gap.p)]
