"""Training series interleaved in blocks, so that one load gives the same point of each."""

from typing import Any, NamedTuple

import numba
import numpy as np

from tsclass.lanes import LANE_BYTES
from tsclass.resampling import resample
from tsclass.series import Series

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


def pack(series: Series, cases: np.ndarray, dtype: Any, level: np.ndarray, scale: float) -> Blocks:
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


@numba.njit(cache=True, nogil=True)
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


def similar_together(series: Series) -> np.ndarray:
    """An order that puts like series in one block, since a block costs what its nearest does."""
    lengths = series.lengths
    if len(series) <= 16 or lengths.min() < lengths.max():
        return np.argsort(lengths, kind="stable")
    sketches = resample(series, min(_SKETCH_POINTS, lengths[0])).reshape(len(series), -1)
    sketches = sketches - sketches.mean(axis=0)
    sketches /= np.abs(sketches).max() or 1.0
    order = np.arange(len(series))
    pending = [order]
    while pending:
        part = pending.pop()
        if len(part) > 16:
            centred = sketches[part]
            centred -= centred.mean(axis=0)
            # One power iteration from the farthest point comes close to the principal axis.
            farthest = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
            part[:] = part[np.argsort(centred @ (centred @ farthest @ centred), kind="stable")]
            half = (len(part) + 31) // 32 * 16
            pending += [part[:half], part[half:]]
    return order
