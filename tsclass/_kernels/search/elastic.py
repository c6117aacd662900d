"""Exact nearest-neighbour search: screen in float32, then settle what is left in float64."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._core.threads import thread_count
from tsclass._kernels.compiling import kernel
from tsclass._kernels.lanes import LANE_BYTES, any_at_most, load, pointer, store
from tsclass._kernels.search.blocks import GROUP, Blocks, copy_query, pack, similar_together
from tsclass._kernels.search.many_queries import LANES, screen_many_queries
from tsclass._kernels.search.measures import Dtw, Lcss, Measure
from tsclass._kernels.search.ordering import next_in_order, rehearsal_radius, rough_distance
from tsclass._kernels.search.rounding import LARGEST_SCREENED, LONGEST_SCREENED, screening_error
from tsclass._kernels.search.sweep import ROWS, sweep, workspace
from tsclass._kernels.search.tasks import MOST_ENTRIES, search_in_tasks

_MATCHES_ONLY_ITSELF = 1e305
# Sorting and screening make a search several times faster, but take longer to load, let alone to
# compile, than a small job takes without them. So a process does its first small jobs plainly.
_plain_jobs_left = iter(range(10))
_MOST_PLAIN_ENTRIES = 5 * 10**9


@dataclass
class ElasticSearch:
    """The training series, laid out for one measure."""

    train: SeriesList
    measure: Measure
    radius: int | None
    level: np.ndarray
    spread: float

    def _exact(self, order: np.ndarray) -> Blocks:
        return pack(self._marked(self.train), order, np.float64, np.zeros_like(self.level), 1.0)

    @cached_property
    def _sorted(self) -> tuple[Blocks, Blocks | None]:
        """With like series together: in float64, and in float32 for screening."""
        order = similar_together(self.train)
        # Rounding could flip any of LCSS's matches, so float32 bounds nothing there.
        if isinstance(self.measure, Lcss):
            return self._exact(order), None
        scale = 2.0 ** -math.frexp(max(self.spread, *self.measure, 1e-150))[1]
        return self._exact(order), pack(self.train, order, np.float32, self.level, scale)

    def _marked(self, series: SeriesList) -> SeriesList:
        """The series, after the added first point that LCSS needs."""
        if not isinstance(self.measure, Lcss):
            return series
        values = np.insert(series.values, series.channel_starts().ravel(), _MATCHES_ONLY_ITSELF)
        return SeriesList(values, series.starts + np.arange(len(series) + 1), series.n_channels)

    def nearest(self, queries: SeriesList, with_distances: bool) -> tuple[np.ndarray, np.ndarray]:
        """The first nearest case to each query; distances are exact only if asked for."""
        is_small = queries.values.size * int(self.train.starts[-1]) <= _MOST_PLAIN_ENTRIES
        if is_small and next(_plain_jobs_left, None) is not None:
            exact, screen = self._exact(np.argsort(self.train.lengths, kind="stable")), None
        else:
            exact, screen = self._sorted
        queries = self._marked(queries)
        n, m = int(queries.lengths.max()), int(exact.longest.max())
        radius = n + m + ROWS if self.radius is None else min(self.radius, n + m + ROWS)
        screen = screen if n + m <= LONGEST_SCREENED else None
        n_blocks = (len(exact.cases) + 2 * GROUP - 1) // (2 * GROUP)

        n_train, channels = len(self.train), None if queries.n_channels == 1 else queries.n_channels
        entries = n * min(m, 2 * radius + ROWS + abs(n - m)) * n_train
        queries_take_lanes = screen is not None and _queries_take_lanes(
            len(queries), n_train, entries
        )
        order = similar_together(queries) if queries_take_lanes else np.arange(len(queries))
        squares = isinstance(self.measure, Dtw)

        def search(places: np.ndarray, part: int, parts: int) -> tuple[np.ndarray, np.ndarray]:
            rows = order[places]
            candidates = np.tile(np.arange(2 * n_blocks) // 2 % parts == part, (len(rows), 1))
            cases, bounds = np.empty(len(rows), np.int64), np.full(len(rows), np.inf)
            unsettled = np.ones(len(rows), np.bool_)

            def run(blocks: Blocks, measure: Any) -> None:
                dtype = blocks.values.dtype
                _search(
                    measure, channels, radius, squares, blocks, queries.values, queries.starts,
                    rows, np.zeros((ROWS + n) * queries.n_channels, dtype), *workspace(n, m, dtype),
                    candidates, unsettled, cases, bounds,
                )  # fmt: skip

            if screen is not None:
                scaled = type(self.measure)(*(value * screen.scale for value in self.measure))
                if queries_take_lanes:
                    packed = pack(queries, rows, np.float32, screen.level, screen.scale)
                    screen_many_queries(
                        scaled, channels, radius, squares, packed, self.train.values,
                        self.train.starts, screen.cases, *workspace(m, n, np.float32),
                        candidates, unsettled, cases, bounds,
                    )  # fmt: skip
                else:
                    run(screen, scaled)
                bounds /= screen.scale
                unsettled |= with_distances or parts > 1
            if unsettled.any():
                run(exact, self.measure)
            return cases, bounds

        found = search_in_tasks(
            search, len(queries), entries, n_blocks, LANES if queries_take_lanes else 1
        )
        places = np.argsort(order)
        return found[0][places], found[1][places]


def _queries_take_lanes(n_queries: int, n_train: int, entries: int) -> bool:
    """Whether the queries should take the lanes: they are many, and not too short to be packed."""
    are_many = n_queries >= max(1.5 * n_train, LANES * thread_count()) and n_train <= 8 * LANES
    return are_many and 10_000 * n_train <= entries <= MOST_ENTRIES // LANES


@kernel
def _search(
    measure: Any, channels: Any, radius: int, squares: bool, blocks: Blocks, values: np.ndarray,
    starts: np.ndarray, rows: np.ndarray, query: np.ndarray, row: np.ndarray, lags: np.ndarray,
    no_lag: int, candidates: np.ndarray, unsettled: np.ndarray, cases: np.ndarray,
    bounds: np.ndarray,
) -> None:  # fmt: skip
    """Narrow down the `candidates` of each unsettled query, and lower its bound.

    The true distance d and the computed one differ by at most `relative * d + absolute`; both are
    zero in float64. A query stays unsettled if that leaves several series that could be nearest.
    """
    data, block_starts, slot_cases, lane_lengths, shortest, longest, magnitudes, level, scale = (
        blocks
    )
    n_blocks, n_channels = len(longest), len(level)
    width = LANE_BYTES // data.itemsize
    groups = width // GROUP
    screening = data.itemsize == 4
    rough, at_least = np.empty(n_blocks), np.empty(len(slot_cases))
    order, found = np.empty(n_blocks, np.int64), np.empty(len(slot_cases), np.int64)
    x, scratch = pointer(query, ROWS * n_channels), pointer(row, 0)
    like = load(scratch, 0)
    for q in range(len(rows)):
        if not unsettled[q]:
            continue
        n = starts[rows[q] + 1] - starts[rows[q]]
        magnitude = copy_query(pointer(values, starts[rows[q]] * n_channels), n, level, scale, x)

        count, skipped = 0, False
        for b in range(n_blocks):
            if not (candidates[q, b * groups] or candidates[q, b * groups + groups - 1]):
                continue
            if screening and magnitude + magnitudes[b] > LARGEST_SCREENED:
                skipped = True
                continue
            candidates[q, b * groups] = candidates[q, b * groups + groups - 1] = False
            y = pointer(data, block_starts[b])
            order[count] = b
            rough[count] = rough_distance(measure, channels, x, n, y, shortest[b], like)
            count += 1

        bound, best, n_found = bounds[q], len(slot_cases), 0
        narrow = rehearsal_radius(n, radius) if count and bound == np.inf else 0
        for turn in range(-1 if narrow else 0, count):  # turn -1 is the rehearsal
            b = next_in_order(pointer(order, 0), pointer(rough, 0), max(turn, 0), count)
            slots = range(b * width, min(b * width + width, len(slot_cases)))
            if bound == 0:  # only an earlier case can still win
                earliest = best
                for slot in slots:
                    earliest = min(earliest, slot_cases[slot])
                if earliest == best:
                    continue
            steps = n + longest[b]
            relative = absolute = 0.0
            if screening:
                both = magnitude + magnitudes[b]
                relative, absolute = screening_error(steps, n_channels, both, scale, squares)
            # The last term covers rounding in the bound itself, and in the sweep's lower bounds.
            reach = (bound + absolute) * (1 + relative + 1e-15 * (steps + 8))
            pair = x, pointer(data, block_starts[b]), scratch, pointer(lags, no_lag)
            distances = sweep(
                measure, channels, pair, n, load(pointer(lane_lengths, 0), b), shortest[b],
                longest[b], narrow if turn < 0 else radius, reach,
            )  # fmt: skip
            if not any_at_most(distances, reach):
                continue
            store(scratch, 0, distances)
            for slot in slots:
                distance = scratch[slot - b * width]
                at_most = distance * (1 + 2 * relative) + absolute
                if turn >= 0:
                    if at_most < bound or (at_most == bound and slot_cases[slot] < best):
                        best = slot_cases[slot]
                    found[n_found], at_least[n_found] = slot, distance / (1 + relative) - absolute
                    n_found += 1
                bound = min(bound, at_most)

        rivals = 0
        for k in range(n_found):
            if at_least[k] <= bound:
                candidates[q, found[k] // GROUP] = True
                rivals += 1
                if screening:
                    best = slot_cases[found[k]]
        unsettled[q], cases[q], bounds[q] = skipped or rivals != 1, best, bound
