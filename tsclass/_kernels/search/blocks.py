"""Training series interleaved in blocks, so that one load gives the same point of each."""

from typing import Any, NamedTuple

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._kernels.compiling import inlined, kernel
from tsclass._kernels.lanes import LANE_BYTES
from tsclass._kernels.resampling import resample

GROUP = 8  # slots are ruled out in groups of one float64 block
_SKETCH_POINTS = 32


class Blocks(NamedTuple):
    """Block b starts at `values[starts[b]]`, with the axes (time, channel, lane).

    Values are `(value - level[channel]) * scale`, and infinite past the end of a series. Slot s,
    lane `s % width` of block `s // width`, holds case `cases[s]`; spare lanes repeat the last.
    """

    values: np.ndarray
    starts: np.ndarray
    cases: np.ndarray
    lengths: np.ndarray  # of each lane, as floats
    shortest: np.ndarray  # this and the next two: of each block
    longest: np.ndarray
    magnitudes: np.ndarray
    level: np.ndarray
    scale: float


def aligned(size: int, dtype: Any) -> np.ndarray:
    """An empty array that starts on a cache line, since a load across two costs double."""
    itemsize = np.dtype(dtype).itemsize
    room = np.empty(size + LANE_BYTES // itemsize, dtype)
    return room[-room.ctypes.data % LANE_BYTES // itemsize :][:size]


def pack(
    series: SeriesList, cases: np.ndarray, dtype: Any, level: np.ndarray, scale: float
) -> Blocks:
    """Lay out `cases` of `series`, in that order."""
    width = LANE_BYTES // np.dtype(dtype).itemsize
    slots = np.append(cases, np.full(-len(cases) % width, cases[-1])).reshape(-1, width)
    lengths = series.lengths[slots]
    longest = lengths.max(axis=1)
    starts = np.append(0, longest.cumsum()) * series.n_channels * width
    blocks = Blocks(
        aligned(starts[-1], dtype), starts, cases, lengths.ravel().astype(dtype),
        lengths.min(axis=1), longest, np.zeros(len(slots)), level, scale,
    )  # fmt: skip
    _fill(blocks, slots, series.values, series.starts)
    return blocks


@kernel
def _fill(blocks: Blocks, slots: np.ndarray, values: np.ndarray, starts: np.ndarray) -> None:
    out, level, width = blocks.values, blocks.level, slots.shape[1]
    channels = len(level)
    for block in range(len(slots)):
        magnitude = 0.0
        for lane in range(width):
            start = starts[slots[block, lane]]
            length = starts[slots[block, lane] + 1] - start
            for c in range(channels):
                source = values[start * channels + c * length :]
                target = out[blocks.starts[block] + c * width + lane :]
                for t in range(length):
                    value = (source[t] - level[c]) * blocks.scale
                    target[t * channels * width] = value
                    magnitude = max(magnitude, abs(value))
                for t in range(length, blocks.longest[block]):
                    target[t * channels * width] = np.inf
        blocks.magnitudes[block] = magnitude


@inlined
def copy_query(source: Any, n: int, level: np.ndarray, scale: float, x: Any) -> float:
    """Write a query as (time, channel) in the blocks' units, and return its largest magnitude."""
    magnitude = 0.0
    for c in range(len(level)):
        for t in range(n):
            value = (source[c * n + t] - level[c]) * scale
            x[t * len(level) + c] = value
            magnitude = max(magnitude, abs(value))
    return magnitude


def similar_together(series: SeriesList) -> np.ndarray:
    """An order that puts like series in one block, since a block costs what its nearest does."""
    lengths = series.lengths
    if len(series) <= 16 or lengths.min() < lengths.max():
        return np.argsort(lengths, kind="stable")
    sketches = resample(series, min(_SKETCH_POINTS, lengths[0])).reshape(len(series), -1)
    sketches = sketches - sketches.mean(axis=0)
    sketches /= np.abs(sketches).max() or 1.0
    return _bisect(sketches.astype(np.float32))


@kernel(fastmath=True)
def _bisect(sketches: np.ndarray) -> np.ndarray:
    """Halve along the principal axis until each part fits a block."""
    n, width = sketches.shape
    order, pending = np.arange(n), [(0, n)]
    mean, axis, turned = (
        np.empty(width, np.float32),
        np.empty(width, np.float32),
        sketches[0].copy(),
    )
    while pending:
        start, stop = pending.pop()
        part, scores = order[start:stop], np.empty(stop - start, np.float32)
        mean[:] = 0
        for case in part:
            for k in range(width):
                mean[k] += sketches[case, k]
        for k in range(width):
            mean[k] /= len(part)
            turned[k] = sketches[part[0], k] - mean[k]
        for _ in range(3):  # power iterations, from the end of the parent's axis
            size = np.float32(1e-30)
            for k in range(width):
                size += abs(turned[k])
            for k in range(width):
                axis[k], turned[k] = turned[k] / size, 0
            for position, case in enumerate(part):
                score = np.float32(0)
                for k in range(width):
                    score += (sketches[case, k] - mean[k]) * axis[k]
                for k in range(width):
                    turned[k] += (sketches[case, k] - mean[k]) * score
                scores[position] = score
        unsorted = part.copy()
        for position, source in enumerate(np.argsort(scores, kind="mergesort")):
            part[position] = unsorted[source]
        middle = start + (len(part) + 31) // 32 * 16
        for bounds in ((start, middle), (middle, stop)):
            if bounds[1] - bounds[0] > 16:
                pending.append(bounds)
    return order
