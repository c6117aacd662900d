"""The groups of data sets on which claims are judged, and when a group is too empty to judge."""

from tsclass.data.archive.catalogue import DEVELOPMENT_SETS, RECORDED_SETS
from tsclass.report.significance import Difference

FEWEST_SETS = 10
TOO_FEW = "too few sets"

SCOPES = {
    "all": RECORDED_SETS,
    "development": tuple(name for name in RECORDED_SETS if name in DEVELOPMENT_SETS),
    "other": tuple(name for name in RECORDED_SETS if name not in DEVELOPMENT_SETS),
}


def qualified(verdict: str, sets: int, wanted: int, fewest: int = FEWEST_SETS) -> str:
    """No verdict on a handful of sets, and only a provisional one on a part of them."""
    if sets < min(fewest, wanted):
        return TOO_FEW if sets else "not run"
    return verdict if sets >= wanted else f"so far: {verdict}"


def is_better(gap: Difference | None) -> str:
    """The verdict on "the first is better than the second"."""
    if gap is None or not gap.is_significant:
        return "not shown"
    return "holds" if gap.is_ahead else "reversed"


def is_no_better(gap: Difference | None) -> str:
    """The verdict on "the first is no better than the second"."""
    return "contradicted" if is_better(gap) == "holds" else "consistent"
