"""How long a grid has left: the method table's rough costs, corrected by the cells done so far."""

from collections import defaultdict
from collections.abc import Iterable

from tsclass.experiments.records import Run
from tsclass.methods import METHODS

# How many seconds of evidence the uncorrected estimate is worth.
_PRIOR_SECONDS = 10.0
# What older cells still count after each new one, so that the forecast follows the machine's load.
_MEMORY = 0.7


def rough_seconds(cell: Run, n_train: int, n_test: int, length: int) -> float:
    method = METHODS[cell.method]
    share = cell.settings.get("epochs", 1) / method.settings.get("epochs", 1)
    return float(1 + method.cost(n_train, n_test, length) * share)


class Forecast:
    """Learns each method's ratio of real to rough seconds; untried methods take the overall one."""

    def __init__(self) -> None:
        self._rough: dict[str, float] = defaultdict(float)
        self._real: dict[str, float] = defaultdict(float)

    def observe(self, method: str, rough: float, real: float) -> None:
        self._rough[method] = _MEMORY * self._rough[method] + rough
        self._real[method] = _MEMORY * self._real[method] + real

    def seconds_left(self, unfinished: Iterable[tuple[str, float, float]], workers: int) -> float:
        """From each unfinished cell's method, rough seconds and seconds spent on it so far."""
        overall = (sum(self._real.values()) + _PRIOR_SECONDS) / (
            sum(self._rough.values()) + _PRIOR_SECONDS
        )
        left = []
        for method, rough, spent in unfinished:
            ratio = (self._real[method] + overall * _PRIOR_SECONDS) / (
                self._rough[method] + _PRIOR_SECONDS
            )
            left.append(max(rough * ratio - spent, 0.1 * spent))
        return max([sum(left) / workers, *left])


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
