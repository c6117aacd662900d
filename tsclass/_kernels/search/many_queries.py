"""Screening with the queries in the lanes, for when they far outnumber the training series.

A block costs what its nearest lane does. A few training series fill a block or two with every
class, so no block can be abandoned. Many queries fill blocks that are each alike, and most training
series are then far from a whole block. The screened measures are symmetric, so the roles can swap.
"""

from typing import Any

import numpy as np

from tsclass._kernels.compiling import kernel
from tsclass._kernels.lanes import full_like, lesser, load, pointer, store
from tsclass._kernels.search.blocks import GROUP, Blocks, copy_query
from tsclass._kernels.search.ordering import next_in_order, rehearsal_radius, rough_distance
from tsclass._kernels.search.rounding import LARGEST_SCREENED, screening_error
from tsclass._kernels.search.sweep import ROWS, sweep

LANES = 2 * GROUP
_REHEARSALS = 2
_FLOAT32_SLACK = 1e-6  # for rounding in the bounds, which are float32 lanes here


@kernel
def screen_many_queries(
    measure: Any, channels: Any, radius: int, squares: bool, queries: Blocks, values: np.ndarray,
    starts: np.ndarray, slot_cases: np.ndarray, row: np.ndarray, lags: np.ndarray, no_lag: int,
    candidates: np.ndarray, unsettled: np.ndarray, cases: np.ndarray, bounds: np.ndarray,
) -> None:  # fmt: skip
    """Leave the same `candidates`, `unsettled`, `cases` and `bounds` as the usual screening."""
    n_train, n_channels = len(slot_cases), len(queries.level)
    train = np.zeros((starts[-1] + n_train * ROWS) * n_channels, np.float32)
    places, lengths = np.empty(n_train, np.int64), np.empty(n_train, np.int64)
    magnitude = 0.0
    for slot, case in enumerate(slot_cases):
        places[slot] = (starts[case] + (case + 1) * ROWS) * n_channels
        lengths[slot] = starts[case + 1] - starts[case]
        source, x = pointer(values, starts[case] * n_channels), pointer(train, places[slot])
        magnitude = max(
            magnitude, copy_query(source, lengths[slot], queries.level, queries.scale, x)
        )
    rough, order = np.empty(n_train), np.empty(n_train, np.int64)
    found, scratch = np.empty(n_train * LANES, np.float32), pointer(row, 0)
    for b in range(len(queries.longest)):
        both = magnitude + queries.magnitudes[b]
        if both > LARGEST_SCREENED:
            continue
        shortest, longest = queries.shortest[b], queries.longest[b]
        steps = lengths.max() + longest
        relative, absolute = screening_error(steps, n_channels, both, queries.scale, squares)
        y, lanes = pointer(queries.values, queries.starts[b]), load(pointer(queries.lengths, 0), b)
        for slot in range(n_train):
            x, order[slot] = pointer(train, places[slot]), slot
            rough[slot] = rough_distance(measure, channels, x, lengths[slot], y, shortest, lanes)

        nearest, narrow = full_like(lanes, np.inf), rehearsal_radius(longest, radius)
        rehearsals = min(_REHEARSALS, n_train) if narrow else 0
        for turn in range(-rehearsals, n_train):
            place = turn + rehearsals if turn < 0 else turn
            slot = next_in_order(pointer(order, 0), pointer(rough, 0), place, n_train)
            reach = (nearest * (1 + 2 * relative) + 2 * absolute) * (1 + relative + _FLOAT32_SLACK)
            pair = pointer(train, places[slot]), y, scratch, pointer(lags, no_lag)
            distances = sweep(
                measure, channels, pair, lengths[slot], lanes, shortest, longest,
                narrow if turn < 0 else radius, reach,
            )  # fmt: skip
            nearest = lesser(nearest, distances)
            store(pointer(found, 0), slot, distances)

        store(scratch, 0, nearest)
        for q in range(b * LANES, min(b * LANES + LANES, len(cases))):
            bounds[q] = scratch[q % LANES] * (1 + 2 * relative) + absolute
            limit, rivals = (bounds[q] + absolute) * (1 + relative), 0
            for group in range(candidates.shape[1]):
                candidates[q, group] = False
            for slot in range(n_train):
                if found[slot * LANES + q % LANES] <= limit:
                    candidates[q, slot // GROUP], cases[q] = True, slot_cases[slot]
                    rivals += 1
            unsettled[q] = rivals != 1
