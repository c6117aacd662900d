"""One query against one block of training series, a lane each, under any elastic measure.

`x` and `y` point to the query and the block, laid out as in `blocks`. `channels` is None for one
channel, which compiles the loop over channels away.
"""

from typing import Any

import numpy as np

from tsclass._kernels.compiling import inlined
from tsclass._kernels.lanes import (
    LANE_BYTES,
    any_at_most,
    cheaper,
    full_like,
    greater,
    if_at_most,
    load,
    registers,
    root,
    store,
)
from tsclass._kernels.search import measures
from tsclass._kernels.search.blocks import aligned

# Rows filled in one pass. Their totals stay in registers, and hide each other's latency.
ROWS = 8
# Columns between two tests of whether a strip is still within the budget.
_STRIDE = 4
_LAST_STRIPS = 16
_LAST_COSTS = _LAST_STRIPS + 1


def workspace(n: int, m: int, dtype: Any) -> tuple[np.ndarray, np.ndarray, int]:
    """For up to n x m entries: a row of lanes, a table of |i - j|, and where that table has 0."""
    row = aligned(m * LANE_BYTES // np.dtype(dtype).itemsize, dtype)
    return row, np.abs(np.arange(-m - ROWS, n)).astype(dtype), m + ROWS


@inlined
def _point(values: Any, index: int, like: Any, is_block: bool) -> Any:
    return load(values, index) if is_block else full_like(like, values[index])


@inlined
def gap_between(
    measure: Any, channels: Any, a: Any, i: int, a_is_block: bool, b: Any, j: int,
    b_is_block: bool, like: Any,
) -> Any:  # fmt: skip
    """The gap between point `i` of `a` and point `j` of `b`."""
    if channels is None:
        difference = _point(b, j, like, b_is_block) - _point(a, i, like, a_is_block)
        return measures.gap(measure, abs(difference), abs(difference), difference * difference)
    l1 = squared = full_like(like, 0.0)
    for c in range(channels):
        first = _point(a, i * channels + c, like, a_is_block)
        difference = first - _point(b, j * channels + c, like, b_is_block)
        l1 = l1 + abs(difference)
        squared = squared + difference * difference
    return measures.gap(measure, l1, root(squared), squared)


@inlined
def _column(
    measure: Any, channels: Any, pair: Any, strip: Any, top: int, j: int, band: Any, clip: bool
) -> None:
    """Fill column `j` of the strip of rows from `top`, and leave its last entry in `row`."""
    x, y, row, lags = pair
    left, carried, row_steps = strip
    middle, half_width = band
    up = load(row, j)
    gap = gap_between(measure, channels, x, top - 1, False, y, j, True, up)
    handed_on = measures.carry(measure, up, gap)
    gap = gap_between(measure, channels, y, max(j - 1, 0), True, y, j, True, up)
    column_step = measures.step(measure, gap)
    off_middle = (j - top) - middle
    for r in range(ROWS):
        gap = gap_between(measure, channels, x, top + r, False, y, j, True, up)
        lag = full_like(up, lags[top + r - j])
        up = measures.entry(measure, carried[r], up, left[r], gap, row_steps[r], column_step, lag)
        if clip:
            up = if_at_most(abs(off_middle - r), half_width, up, np.inf)
        left[r], carried[r] = up, handed_on
        handed_on = measures.carry(measure, up, gap)
    store(row, j, up)


@inlined
def _least_costs_of_last_strips(
    measure: Any, channels: Any, pair: Any, n: int, m: int, costs: Any
) -> int:
    """Put in `costs[s]` a lower bound on the cost of the last s strips, and return the largest s.

    Every path crosses each of the L-shaped borders around the last entry (after Tan, Petitjean and
    Webb's LB_Enhanced). Wider borders cost more and bound less, so only long series get many.
    """
    x, y, total, strips = pair[0], pair[1], costs[0], 0
    for k in range(1, min(ROWS * min(1 + n // 128, _LAST_STRIPS), n // 4, m) + 1):
        smallest = gap_between(measure, channels, x, n - k, False, y, m - k, True, total)
        for t in range(1, k):
            in_row = gap_between(measure, channels, x, n - k, False, y, m - t, True, total)
            in_column = gap_between(measure, channels, x, n - t, False, y, m - k, True, total)
            smallest = cheaper(smallest, cheaper(in_row, in_column))
        total, strips = total + measures.least_cost(measure, smallest), (k + ROWS - 1) // ROWS
        costs[strips] = total
    return strips


@inlined
def sweep(
    measure: Any, channels: Any, pair: Any, n: int, lengths: Any, shortest: int, longest: int,
    radius: int, bound: Any,
) -> Any:  # fmt: skip
    """Distances from a query of `n` points; any that exceed `bound` may come out too large.

    `bound` is a number, or has a lane for each series. Only the columns in which some lane can
    still finish within it are filled, and the block is abandoned when none is left (as in
    Herrmann and Webb's EAPruned, 2021).
    """
    x, y, row, _ = pair
    far = full_like(lengths, np.inf)
    budget = measures.budget(measure, full_like(far, bound), n, lengths)
    # Each strip leaves room for what the last ones must cost.
    whole_budget, last_costs, n_last = budget, registers(far, _LAST_COSTS), 0
    last_costs[0] = full_like(far, 0.0)
    if shortest == longest and not any_at_most(far, budget):
        n_last = _least_costs_of_last_strips(measure, channels, pair, n, longest, last_costs)
        if not any_at_most(last_costs[n_last], budget):
            return far
    # tslearn's band: -radius <= j - i <= radius, widened on one side by the lengths' difference.
    band = (lengths - n) * 0.5, abs(lengths - n) * 0.5 + radius
    lowest, highest = -radius - max(0, n - shortest), radius + max(0, longest - n)
    all_from, all_to = -radius - max(0, n - longest), radius + max(0, shortest - n)
    strip = registers(far, ROWS), registers(far, ROWS), registers(far, ROWS)
    left, carried, row_steps = strip
    # `row` holds the row above the strip up to `filled`; only `first` to `last` are in budget.
    first, last, filled = 0, -1, 0
    # The first strip starts above the query, so that the last ends on its last point.
    for top in range(-(-n % ROWS), n, ROWS):
        budget = whole_budget - last_costs[min((n - top) // ROWS - 1, n_last)]
        for r in range(ROWS):
            left[r] = far
            carried[r] = full_like(far, 0.0 if top + r == 0 else np.inf)
            gap = gap_between(measure, channels, x, top + r - 1, False, x, top + r, False, far)
            row_steps[r] = measures.step(measure, gap)
        if first < top + lowest:
            first = top + lowest
            gap = gap_between(measure, channels, x, top - 1, False, y, first - 1, True, far)
            carried[0] = measures.carry(measure, load(row, first - 1), gap)
        surplus = (n - top - ROWS + 1) - lengths  # of the strip's last row, in column 0
        end = min(longest, top + ROWS + highest)
        j, stop = first, min(last + 1 + ROWS, end)
        while True:
            for unfilled in range(max(filled, j), stop):
                store(row, unfilled, far)
            while j < stop:
                if all_from + ROWS - 1 <= j - top <= all_to:
                    unclipped_stop = min(stop, top + all_to + 1)
                    while j < unclipped_stop:
                        _column(measure, channels, pair, strip, top, j, band, False)
                        j += 1
                else:
                    _column(measure, channels, pair, strip, top, j, band, True)
                    j += 1
            cheapest = far
            for r in range(ROWS):
                cheapest = cheaper(cheapest, left[r])
            detour = measures.detour(measure, greater(surplus + (j - 1), 0.0))
            if j >= end or not any_at_most(cheapest + detour, budget):
                break
            stop = min(j + _STRIDE, end)
        filled, last = j, j - 1
        while first <= last and not _in_budget(measure, row, first, surplus, budget):
            first += 1
        if first > last:
            return far
        while not _in_budget(measure, row, last, surplus, budget):
            last -= 1
    distances = far
    for j in range(max(first, shortest - 1), last + 1):
        gap = gap_between(measure, channels, x, n - 1, False, y, j, True, far)
        distance = measures.distance(measure, load(row, j), gap, n, lengths)
        distances = if_at_most(abs(lengths - (j + 1)), 0.0, distance, distances)
    return distances


@inlined
def _in_budget(measure: Any, row: Any, j: int, surplus: Any, budget: Any) -> bool:
    return any_at_most(load(row, j) + measures.detour(measure, surplus + j), budget)
