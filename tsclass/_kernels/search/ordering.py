"""Which comparison to make first, so that the rest have a tight bound to prune with."""

from typing import Any

from tsclass._kernels.compiling import inlined
from tsclass._kernels.lanes import full_like, least
from tsclass._kernels.search.sweep import ROWS, gap_between

_PROBES = 24
_IN_ORDER = 8  # comparisons made in order of rough distance, before the rest in their stored order


@inlined
def rough_distance(measure: Any, channels: Any, x: Any, n: int, y: Any, m: int, like: Any) -> float:
    """The least sum of gaps over a few evenly spaced points, of any lane. Less is better."""
    probes = min(_PROBES, n)
    x_stride, y_stride = (n << 16) // probes, (m << 16) // probes
    total = full_like(like, 0.0)
    for k in range(probes):
        i, j = k * x_stride >> 16, k * y_stride >> 16
        total = total + gap_between(measure, channels, x, i, False, y, j, True, like)
    return least(total)


@inlined
def next_in_order(order: Any, rough: Any, place: int, count: int) -> int:
    """The comparison to make at `place`, after swapping the most promising one left to there."""
    if place < _IN_ORDER:
        pick = place
        for other in range(place + 1, count):
            if rough[other] < rough[pick]:
                pick = other
        order[place], order[pick] = order[pick], order[place]
        rough[place], rough[pick] = rough[pick], rough[place]
    return order[place]


@inlined
def rehearsal_radius(n: int, radius: int) -> int:
    """A narrow band that cheaply gives the first comparison a bound, or 0 if none would pay."""
    narrow = n // 16 + 2
    return narrow if 6 * (narrow + ROWS) < min(n, 2 * radius) else 0
