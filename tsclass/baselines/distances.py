"""The distances of Nakano and Chakraborty's section 4, between two series, as they are defined.

A series has shape (time,) or (channels, time). A `radius` keeps a path within |i - j| <= radius,
widened on one side by the difference between the lengths. `NearestNeighborClassifier` gives the
same distances, thousands of times as fast.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.linalg import norm


def euclid(a: Any, b: Any) -> float:
    """sqrt(Σ (a[t] - b[t])²), for series of one length.

    >>> euclid([0, 0], [3, 4])
    5.0
    """
    return float(norm(np.subtract(a, b)))


def dtw(a: Any, b: Any, radius: int | None = None) -> float:
    """Dynamic time warping: the root of the least sum of squared differences along a path.

    >>> dtw([0, 1, 1, 2], [0, 1, 2])
    0.0
    """
    a, b, cost = _points_and_costs(a, b)
    for i, j in _band(a, b, radius):
        before = min(cost[i - 1, j - 1], cost[i - 1, j], cost[i, j - 1])
        cost[i, j] = np.sum((a[i] - b[j]) ** 2) + before
    return float(np.sqrt(cost[-1, -1]))


def lcss(a: Any, b: Any, radius: int | None = None, epsilon: float = 1.0) -> float:
    """One minus the longest common subsequence's share of the shorter series (Vlachos et al. 2002).

    Two points match if they are at most `epsilon` apart.

    >>> lcss([9, 1, 2, 3], [1, 2, 3, 7], epsilon=0)
    0.25
    >>> lcss([1, 2, 9, 4], [1, 2, 3, 4], radius=0)
    0.25
    """
    a, b = _points_and_costs(a, b)[:2]
    common = np.zeros((len(a), len(b)))
    for i, j in _band(a, b, radius):
        if norm(a[i] - b[j]) <= epsilon:
            common[i, j] = common[i - 1, j - 1] + 1
        else:
            common[i, j] = max(common[i - 1, j - 1], common[i - 1, j], common[i, j - 1])
    return float(1 - common[-1, -1] / (min(len(a), len(b)) - 1))


def twed(
    a: Any, b: Any, radius: int | None = None, penalty: float = 1.0, stiffness: float = 0.001
) -> float:
    """Time warp edit distance (Marteau 2009), with λ `penalty`, ν `stiffness` and times 1, 2, ...

    >>> twed([1, 2], [1], penalty=1, stiffness=0.5)
    2.5
    """  # noqa: RUF002
    a, b, cost = _points_and_costs(a, b)
    for i, j in _band(a, b, radius):
        apart = norm(a[i] - b[j]) + norm(a[i - 1] - b[j - 1])
        cost[i, j] = min(
            cost[i - 1, j - 1] + apart + 2 * stiffness * abs(i - j),
            cost[i - 1, j] + norm(a[i] - a[i - 1]) + stiffness + penalty,
            cost[i, j - 1] + norm(b[j] - b[j - 1]) + stiffness + penalty,
        )
    return float(cost[-1, -1])


def msm(a: Any, b: Any, radius: int | None = None, penalty: float = 1.0) -> float:
    """Move-split-merge (Stefan, Athitsos and Das 2013), with channels' costs added along one path.

    A move costs its size. A split or merge costs `penalty`, plus how far the new point lies
    outside the range between its two neighbours.

    >>> msm([1, 1, 4], [1, 3], penalty=0.5)
    1.5
    """

    def split(new: np.ndarray, before: np.ndarray, other: np.ndarray) -> float:
        between = new.clip(np.minimum(before, other), np.maximum(before, other))
        return penalty + np.abs(new - between).sum()

    a, b, cost = _points_and_costs(a, b)
    for i, j in _band(a, b, radius):
        cost[i, j] = min(
            cost[i - 1, j - 1] + np.abs(a[i] - b[j]).sum(),
            cost[i - 1, j] + split(a[i], a[i - 1], b[j]),
            cost[i, j - 1] + split(b[j], a[i], b[j - 1]),
        )
    return float(cost[-1, -1])


def _points_and_costs(a: Any, b: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both series as (time, channels), after a point 0 at time 0, where every path starts."""
    a, b = (np.pad(np.atleast_2d(series).T, [(1, 0), (0, 0)]) for series in (a, b))
    cost = np.full((len(a), len(b)), np.inf)
    cost[0, 0] = 0
    return a, b, cost


def _band(a: np.ndarray, b: np.ndarray, radius: int | None) -> Iterator[tuple[int, int]]:
    longer = len(b) - len(a)
    for i in range(1, len(a)):
        for j in range(1, len(b)):
            if radius is None or min(longer, 0) - radius <= j - i <= max(longer, 0) + radius:
                yield i, j
