"""The elastic measures of section 4, each as a recurrence of costs that are never negative.

Rows are the query's points and columns a training series'. A measure is a named tuple of its
parameters, so Numba compiles and caches the search once for each measure in use. It defines
`entry`, and those methods of `_Recurrence` in which it differs. All of them run on lanes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from tsclass._kernels.compiling import inlined
from tsclass._kernels.lanes import cheaper, greater, if_at_most, lesser, root


class _Recurrence:
    """What the search asks of a measure, with the usual answers."""

    def gap(self, l1: Any, l2: Any, squared: Any) -> Any:
        """Choose the distance between two points."""
        return squared

    def step(self, gap: Any) -> Any:
        """The cost of skipping a point that lies `gap` from the one before it."""
        return gap

    def entry(
        self, carried: Any, up: Any, left: Any, gap: Any, row_step: Any, column_step: Any, lag: Any
    ) -> Any:
        """The total of an entry that is `lag` off the diagonal."""
        raise NotImplementedError

    def carry(self, total: Any, gap: Any) -> Any:
        """What an entry hands to the next one on its diagonal."""
        return total

    def least_cost(self, gap: Any) -> Any:
        """A lower bound on what a path pays to pass through an entry."""
        return 0.0

    def detour(self, surplus: Any) -> Any:
        """A lower bound on the cost to come, when `surplus` more rows than columns are left."""
        return 0.0

    def distance(self, total: Any, gap: Any, n: Any, m: Any) -> Any:
        """The distance that the last of n x m entries stands for."""
        return total

    def budget(self, distance: Any, n: Any, m: Any) -> Any:
        """The largest total within `distance`, or a little more."""
        return distance


class Dtw(NamedTuple):
    """Dynamic time warping with squared costs, and one square root at the end."""

    def entry(self, carried: Any, up: Any, left: Any, gap: Any, *_: Any) -> Any:
        return gap + cheaper(cheaper(carried, left), up)

    def least_cost(self, gap: Any) -> Any:
        return gap

    def distance(self, total: Any, *_: Any) -> Any:
        return root(total)

    def budget(self, distance: Any, *_: Any) -> Any:
        return distance * distance


class Lcss(NamedTuple):
    """Longest common subsequence, as the count of the query's points that find no match.

    Both series start with an added point that matches only itself, so that a path may skip the
    real first points.
    """

    squared_epsilon: float

    def entry(self, carried: Any, up: Any, left: Any, gap: Any, *_: Any) -> Any:
        diagonal = if_at_most(gap, self.squared_epsilon, carried, carried + 1.0)
        return cheaper(cheaper(diagonal, left), up + 1.0)

    def detour(self, surplus: Any) -> Any:
        return greater(surplus, 0.0)

    def distance(self, total: Any, gap: Any, n: Any, m: Any) -> Any:
        return 1.0 - (n - 1 - total) / (lesser(n, m) - 1)

    def budget(self, distance: Any, n: Any, m: Any) -> Any:
        return n - 1 - (1.0 - distance) * (lesser(n, m) - 1) + 0.5


class Twed(NamedTuple):
    """Time warp edit distance (Marteau 2009), with time stamps 1, 2, 3, ..."""

    penalty: float
    stiffness: float

    def gap(self, l1: Any, l2: Any, squared: Any) -> Any:
        return l2

    def step(self, gap: Any) -> Any:
        return gap + (self.penalty + self.stiffness)

    def entry(
        self, carried: Any, up: Any, left: Any, gap: Any, row_step: Any, column_step: Any, lag: Any
    ) -> Any:
        match = carried + (gap + lag * (2 * self.stiffness))
        return cheaper(cheaper(match, left + column_step), up + row_step)

    def carry(self, total: Any, gap: Any) -> Any:
        return total + gap

    def detour(self, surplus: Any) -> Any:
        return abs(surplus) * (self.penalty + self.stiffness)


class Msm(NamedTuple):
    """Move-split-merge (Stefan, Athitsos and Das 2013).

    A split or merge of a, beside b and c, costs penalty + (|a - b| + |a - c| - |b - c|) / 2.
    Holding each total less half its own entry's gap cancels the last two terms along any path,
    which leaves a cost that depends on one series alone.
    """

    penalty: float

    def gap(self, l1: Any, l2: Any, squared: Any) -> Any:
        return l1

    def step(self, gap: Any) -> Any:
        return gap * 0.5 + self.penalty

    def entry(
        self, carried: Any, up: Any, left: Any, gap: Any, row_step: Any, column_step: Any, lag: Any
    ) -> Any:
        return cheaper(cheaper(carried + gap * 0.5, left + column_step), up + row_step)

    def carry(self, total: Any, gap: Any) -> Any:
        return total + gap * 0.5

    def detour(self, surplus: Any) -> Any:
        return abs(surplus) * self.penalty

    def distance(self, total: Any, gap: Any, *_: Any) -> Any:
        return total + gap * 0.5


Measure = Dtw | Lcss | Twed | Msm


def _method(name: str) -> Callable[..., Any]:
    """Numba has no methods on named tuples, so `f(measure, ...)` stands for `measure.f(...)`."""

    def compiled_only(measure: Any, *arguments: Any) -> Any:
        raise TypeError("Measures run only in compiled code.")

    @overload(compiled_only, strict=False, jit_options={"forceinline": True})
    def choose(measure: Any, *arguments: Any) -> Any:
        method = inlined(getattr(measure.instance_class, name, getattr(_Recurrence, name)))
        return lambda measure, *arguments: method(measure, *arguments)

    return compiled_only


gap, step, entry, carry, least_cost, detour, distance, budget = map(
    _method, ["gap", "step", "entry", "carry", "least_cost", "detour", "distance", "budget"]
)
