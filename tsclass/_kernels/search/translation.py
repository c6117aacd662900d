"""The 1-NN search under `tsclass.baselines.cte.cross_translation_error`."""

from typing import Any

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._kernels.compiling import inlined, kernel
from tsclass._kernels.lanes import (
    LANE_BYTES,
    any_at_most,
    full_like,
    greater,
    if_at_most,
    lesser,
    load,
    pointer,
    registers,
    root,
    store,
)
from tsclass._kernels.search.blocks import Blocks, aligned, pack, similar_together
from tsclass._kernels.search.tasks import search_in_tasks

_TOGETHER = 5  # draws that share one pass over a block
_USUAL_SIZE = 4  # of a delay vector; as a constant, it lets the vectors stay in registers
# float32 finds the nearest vectors if no value lies more than this many typical steps from the
# level: its rounding is then under 1% of a step.
_STEPS_IN_FLOAT32 = 1e5
_HUGE = 1e308  # in place of a sum that overflowed


class TranslationSearch:
    """The training series, laid out for CTE.

    `fractions`, of shape (repeats, draws), places each random vector along the query. Every query
    uses the same fractions, so its neighbour does not depend on the rest of the batch.
    """

    def __init__(
        self,
        train: SeriesList,
        dimension: int,
        delay: int,
        fractions: np.ndarray,
        level: np.ndarray,
    ) -> None:
        self.train, self.dimension, self.delay, self.fractions = train, dimension, delay, fractions
        self._check_lengths(train)
        steps = np.abs(np.diff(train.values[:100_000]))
        step = float(np.median(steps[steps > 0])) if steps.any() else 1.0
        order = similar_together(train)
        self.blocks = pack(train, order, np.float32, level, 1 / step)
        if self.blocks.magnitudes.max() > _STEPS_IN_FLOAT32 or train.lengths.max() > 2**24:
            self.blocks = pack(train, order, np.float64, level, 1.0)

    def _check_lengths(self, series: SeriesList) -> None:
        needed, lengths = (self.dimension - 1) * self.delay + 2, series.lengths
        if lengths.min() < needed:
            raise ValueError(
                f"CTE with dimension={self.dimension} and delay={self.delay} needs series of at "
                f"least {needed} points; series {lengths.argmin()} has {lengths.min()}."
            )

    def nearest(self, queries: SeriesList, with_distances: bool) -> tuple[np.ndarray, np.ndarray]:
        """The first training case with the least error for each query, and that error."""
        self._check_lengths(queries)
        blocks, dtype = self.blocks, self.blocks.values.dtype
        width = LANE_BYTES // dtype.itemsize
        lags = np.repeat(np.arange(self.dimension) * self.delay, queries.n_channels)
        channels = np.tile(np.arange(queries.n_channels), self.dimension)
        repeats, draws = self.fractions.shape

        def search(rows: np.ndarray, part: int, parts: int) -> tuple[np.ndarray, np.ndarray]:
            cases, errors = np.empty(len(rows), np.int64), np.empty(len(rows))
            vectors = np.zeros((repeats, draws + _TOGETHER, len(lags)), dtype)
            moves = np.empty((repeats, draws, len(lags)))
            scratch = aligned((draws + _TOGETHER + 2) * width, dtype)
            for k, row in enumerate(rows):
                query = queries[row]
                picks = (self.fractions * (query.shape[1] - 1 - lags[-1])).astype(np.int64)
                points = picks[..., None] + lags
                moves[:] = query[channels, points + 1] - query[channels, points]  # equation 5
                with np.errstate(over="ignore"):
                    vectors[:, :draws] = (
                        query[channels, points] - blocks.level[channels]
                    ) * blocks.scale
                cases[k], errors[k] = _search(
                    blocks, part, parts, self.train.values, self.train.starts, lags, channels,
                    lags * queries.n_channels + channels, vectors, moves, scratch,
                )  # fmt: skip
            return cases, errors

        entries = self.fractions.size * self.dimension * self.train.values.size
        return search_in_tasks(search, len(queries), entries, len(blocks.longest))


@inlined
def _nearest_vectors(
    y: Any, n_channels: int, n_vectors: Any, most: int, offsets: Any, size: int, vectors: Any,
    out: Any,
) -> None:  # fmt: skip
    """Equation 4 for `_TOGETHER` vectors: the time of the first nearest one in each lane."""
    zero = full_like(n_vectors, 0.0)
    best, when = registers(zero, _TOGETHER), registers(zero, _TOGETHER)
    squared = registers(zero, _TOGETHER)
    for k in range(_TOGETHER):
        best[k], when[k] = full_like(zero, np.inf), zero
    time = zero
    for t in range(most):
        past_end = if_at_most(n_vectors, time, np.inf, 0.0)
        for k in range(_TOGETHER):
            squared[k] = past_end
        for d in range(size):
            point = load(y, t * n_channels + offsets[d])
            for k in range(_TOGETHER):
                difference = point - vectors[k * size + d]
                squared[k] = squared[k] + difference * difference
        for k in range(_TOGETHER):
            when[k] = if_at_most(best[k], squared[k], when[k], time)
            best[k] = lesser(squared[k], best[k])
        time = time + 1.0
    for k in range(_TOGETHER):
        store(out, k, when[k])


@kernel
def _search(
    blocks: Blocks, part: int, parts: int, values: np.ndarray, starts: np.ndarray,
    lags: np.ndarray, channels: np.ndarray, offsets: np.ndarray, vectors: np.ndarray,
    moves: np.ndarray, scratch: np.ndarray,
) -> tuple[int, float]:  # fmt: skip
    """The first case with the least error, for a query's drawn `vectors` and their `moves`."""
    data, block_starts, slot_cases, lane_lengths, _, longest, _, level, _ = blocks
    repeats, draws, size = moves.shape
    width, n_channels, last_lag = LANE_BYTES // data.itemsize, len(level), lags[size - 1]
    times, lane_values = pointer(scratch, 0), pointer(scratch, _TOGETHER * width)
    smallest = pointer(scratch, (_TOGETHER + 1) * width)  # errors so far, in order
    lower_middle, upper_middle = (draws - 1) // 2, draws // 2
    origins, at = np.empty((width, size), np.int64), pointer(offsets, 0)
    best, least_sum = len(slot_cases), np.inf
    for b in range(part, len(longest), parts):
        used = min(width, len(slot_cases) - b * width)
        for lane in range(width):
            case = slot_cases[b * width + min(lane, used - 1)]
            for d in range(size):
                channel_start = channels[d] * (starts[case + 1] - starts[case])
                origins[lane, d] = starts[case] * n_channels + channel_start + lags[d]
        n_vectors = load(pointer(lane_lengths, 0), b) - (last_lag + 1)
        total = full_like(n_vectors, 0.0)
        for turn in range(repeats * draws):
            repeat, draw = turn // draws, turn % draws
            if draw == 0:
                for k in range(upper_middle + 1):
                    store(smallest, k, full_like(total, np.inf))
            if draw % _TOGETHER == 0:
                y, most = pointer(data, block_starts[b]), longest[b] - last_lag - 1
                drawn = pointer(vectors, (repeat * vectors.shape[1] + draw) * size)
                if size == _USUAL_SIZE:
                    _nearest_vectors(y, n_channels, n_vectors, most, at, _USUAL_SIZE, drawn, times)
                else:
                    _nearest_vectors(y, n_channels, n_vectors, most, at, size, drawn, times)
            move = pointer(moves, turn * size)
            for lane in range(width):
                later = pointer(values, int(times[draw % _TOGETHER * width + lane]))
                apart = together = 0.0
                for d in range(size):
                    other = later[origins[lane, d] + 1] - later[origins[lane, d]]  # equation 6
                    apart += (move[d] - other) ** 2
                    together += (move[d] + other) ** 2
                # Equation 7 reduces to |V - V'| / |V + V'|. Two orbits at rest agree.
                lane_values[lane] = min(apart, _HUGE) / min(together, _HUGE) if apart > 0 else 0.0
            error = root(load(lane_values, 0))
            for k in range(min(draw, upper_middle) + 1):
                kept = load(smallest, k)
                store(smallest, k, lesser(kept, error))
                error = greater(kept, error)
            to_come = draws - 1 - draw
            if to_come <= lower_middle:
                # The median of equation 8, if every error still to come were zero.
                middles = load(smallest, lower_middle - to_come)
                at_least = total + (middles + load(smallest, upper_middle - to_come)) * 0.5
                if not any_at_most(at_least, least_sum):
                    break
                if to_come == 0:
                    total = at_least
        else:
            store(lane_values, 0, total)
            for lane in range(used):
                case = slot_cases[b * width + lane]
                if (lane_values[lane], case) < (least_sum, best):
                    least_sum, best = lane_values[lane], case
    return best, least_sum / repeats  # equation 9
