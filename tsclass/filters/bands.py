"""Bands: strips of a recurrence image beside its diagonal, with time across and lag down.

A band costs time in proportion to the series' length, so no series needs compressing. As in RP1,
a row may hold the raw values in place of distances. A band without rows stands for a cross
recurrence plot with training snippets, which snippets.py reads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsclass._core.checks import check_array_of
from tsclass._kernels.compiling import kernel
from tsclass._kernels.recurrence_images import recurrence_diagonal

TAPS = 9
# Each band has so many filters or snippets, in vectors of 16.
FILTERS, VECTORS = 128, 8
_SNIPPET_POINTS = (9, 13, 17, 24, 32)
_MOST_MIXED_CHANNELS = 8
_VALUE, _CHANGE, _DISTANCE = range(3)

BAND = np.dtype(
    [
        ("channels", np.int32, _MOST_MIXED_CHANNELS),  # the series is a weighted sum of these,
        ("mix", np.float32, _MOST_MIXED_CHANNELS),
        ("smoothing", np.int32),  # then a moving average over so many points,
        ("order", np.int32),  # then differenced so often
        ("n_rows", np.int32),
        ("rows", np.int32, 3),
        ("lags", np.int32, 3),
        ("dimension", np.int32),  # of the delay vectors, whose delay is the dilation
        ("dilation", np.int32),  # between a filter's taps
        ("padded", np.bool_),
        ("normalized", np.bool_),  # reads the z-normalised series, not the one with its level
        ("stretched", np.bool_),  # reads the series resampled to the usual length
        ("pooling", np.int32),
    ]
)


class _Kind(NamedTuple):
    share: int
    rows: tuple[int, ...]
    lag_steps: tuple[int, ...]
    order: int = 0
    smoothed: bool = False
    embedded: bool = False


_THREE_DIAGONALS = (_DISTANCE,) * 3, (1, 2, 3)
IMAGES = {
    "values": (_Kind(12, (_VALUE,), (0,)), _Kind(6, (_VALUE,), (0,), smoothed=True)),
    "changes": (
        _Kind(10, (_VALUE,), (0,), order=1),
        _Kind(10, (_VALUE,), (0,), order=1, smoothed=True),
        _Kind(4, (_VALUE,), (0,), order=2),
    ),
    "rp": (
        _Kind(12, *_THREE_DIAGONALS),
        _Kind(8, *_THREE_DIAGONALS, order=1),
        _Kind(8, *_THREE_DIAGONALS, embedded=True),
        _Kind(10, (_DISTANCE,), (1,)),
    ),
    "rp1": (
        _Kind(8, (_VALUE, _DISTANCE, _DISTANCE), (0, 1, 2)),
        _Kind(8, (_VALUE, _CHANGE, _CHANGE), (0, 1, 3)),
    ),
    "crp": (_Kind(28, (), ()), _Kind(20, (), (), order=1)),
}


def draw_bands(
    images: Sequence[str], n_bands: int, length: int, n_channels: int, rng: np.random.Generator
) -> np.ndarray:
    """About `n_bands` random bands, whose scales run evenly in the logarithm up to `length`."""
    kinds = [kind for image in images for kind in IMAGES[image]]
    total = sum(kind.share for kind in kinds)
    counts = [max(1, round(n_bands * kind.share / total)) for kind in kinds]
    bands = np.zeros(sum(counts), BAND)
    for kind, part in zip(kinds, np.split(bands, np.cumsum(counts)[:-1]), strict=True):
        (_draw_scales if kind.rows else _draw_snippet_scales)(part, kind, length, rng)
    for name in ("padded", "normalized", "stretched", "pooling"):
        # Of each two neighbours in scale, one has the property.
        bands[name] = rng.permuted(np.tile([0, 1], (len(bands), 1)), axis=1).ravel()[: len(bands)]
    # Channels are dealt like cards, so that each is read about equally often.
    deck: list[int] = []
    for band in bands:
        count = int((min(n_channels, _MOST_MIXED_CHANNELS) + 1) ** rng.random())
        if len(deck) < count:
            deck = rng.permutation(n_channels).tolist()
        band["channels"][:count], deck = deck[:count], deck[count:]
        band["mix"][:count] = rng.choice([-1, 1], count) / np.sqrt(count)
    return bands


def check_bands(bands: np.ndarray, length: int, n_channels: int) -> None:
    """Refuse bands that `draw_bands` cannot have drawn. The kernels check no index."""
    check_array_of("bands_", bands, BAND, (max(1, len(bands)),))
    furthest = np.where(bands["n_rows"] == 3, bands["lags"][:, 2], bands["lags"][:, 0])
    ranges = {
        "channels": (0, n_channels - 1), "mix": (-1, 1), "smoothing": (1, length + 2),
        "order": (0, 2), "n_rows": (0, np.where(bands["n_rows"] == 2, 1, 3)), "rows": (0, 2),
        "lags": (0, np.minimum(furthest, length + 3)[:, None]),
        "dimension": (1, np.where(bands["n_rows"], 3, max(_SNIPPET_POINTS))),
        "dilation": (1, length + 2), "pooling": (0, 1),
    }  # fmt: skip
    for name, bounds in ranges.items():
        check_array_of(f"a band's {name}", bands[name], BAND[name].base, bands[name].shape, *bounds)


def _draw_scales(bands: np.ndarray, kind: _Kind, length: int, rng: np.random.Generator) -> None:
    n, n_rows = len(bands), len(kind.rows)
    scale = (np.arange(n) + rng.random(n)) / n
    widest = length / (10 if kind.embedded else 6 if n_rows == 3 else 8)
    least = 2 if kind.smoothed else 1
    dilation = (least * max(1, widest / least) ** scale).astype(int)
    lag = (np.clip(4 * dilation, 1, max(1, length / 12)) ** rng.random(n)).astype(int)
    smoothing = np.maximum(2, dilation ** rng.uniform(0.4, 1, n)) if kind.smoothed else 1
    bands["dilation"], bands["smoothing"], bands["order"] = dilation, smoothing, kind.order
    bands["n_rows"], bands["rows"][:, :n_rows] = n_rows, kind.rows
    bands["lags"][:, :n_rows] = np.outer(lag, kind.lag_steps)
    bands["dimension"] = 2 + np.arange(n) % 2 if kind.embedded else 1


def _draw_snippet_scales(
    bands: np.ndarray, kind: _Kind, length: int, rng: np.random.Generator
) -> None:
    n = len(bands)
    points = np.resize(rng.permutation(_SNIPPET_POINTS), n).clip(max=max(3, int(0.6 * length)))
    dilation = np.maximum(1, 0.7 * length / points) ** ((np.arange(n) + rng.random(n)) / n)
    bands["dilation"] = bands["smoothing"] = dilation
    bands["dimension"], bands["order"] = points, kind.order


@kernel(fastmath=True)
def band_signal(case: np.ndarray, band: np.void) -> np.ndarray:
    """The series that a band is drawn from: mixed, smoothed and differenced."""
    s = np.zeros(case.shape[1], np.float32)
    for k in range(_MOST_MIXED_CHANNELS):
        if band["mix"][k] != 0:
            weight, channel = band["mix"][k], case[band["channels"][k]]
            for t in range(len(s)):
                s[t] += weight * channel[t]
    step = band["smoothing"]
    if step > 1:
        total = 0.0
        for t in range(min(step, len(s))):
            total += s[t]
        for t in range(len(s) - step):
            leaving, s[t] = np.float64(s[t]), total / step
            total += s[t + step] - leaving
        s = s[: max(0, len(s) - step)]
    for _ in range(band["order"]):
        later, changes = s[step:], np.empty(max(0, len(s) - step), np.float32)
        for t in range(len(changes)):
            changes[t] = later[t] - s[t]
        s = changes
    return s


@kernel(fastmath=True)
def draw_band(case: np.ndarray, band: np.void, taps: np.ndarray) -> tuple[np.ndarray, int]:
    """The band's pixels, flat, and the number of places where a filter fits on them.

    At place t, tap k of a 3 x 3 or 1 x 9 filter lies on pixel `t + taps[k]`.
    """
    s = band_signal(case, band)
    n_rows, dilation = band["n_rows"], band["dilation"]
    across, furthest = TAPS // n_rows, band["lags"][n_rows - 1]
    half = across // 2 * dilation
    n = max(0, len(s) - furthest - (band["dimension"] - 1) * dilation)
    margin = half if band["padded"] or n - 2 * half < 4 else 0
    width = max(n + 2 * margin, 2 * half + 1)
    pixels = np.zeros(n_rows * width, np.float32)
    for r in range(n_rows):
        row, lag = pixels[r * width + margin : r * width + margin + n], band["lags"][r]
        centred = s[(furthest - lag) // 2 :]
        if band["rows"][r] == _DISTANCE:
            recurrence_diagonal(centred, lag, band["dimension"], dilation, row)
        else:
            later, is_change = centred[lag:], np.float32(band["rows"][r] == _CHANGE)
            for t in range(n):
                row[t] = later[t] - is_change * centred[t]
    for k in range(TAPS):
        taps[k] = k // across * width + k % across * dilation
    return pixels, width - 2 * half
