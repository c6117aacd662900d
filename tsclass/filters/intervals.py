"""What the trees read: quantiles over intervals, as in QUANT, and a value-change image."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from tsclass.multichannel import ValueChangeImage


def interval_features(block: np.ndarray) -> np.ndarray:
    """Features of series of one length, from (cases, channels, time) to (cases, features)."""
    rows = block.reshape(-1, block.shape[2])
    length = rows.shape[1]
    counts = ValueChangeImage(16, 16, cap=length).fit_transform(rows).reshape(len(rows), -1)
    spectrum = np.abs(np.fft.rfft(rows)).astype(np.float32)
    rows = rows.astype(np.float32)
    changes = np.diff(rows)
    views = [(rows, 6), (uniform_filter1d(changes, 5), 6), (np.diff(changes), 6), (spectrum, 6)]
    for lag in (1, max(2, length // 32), 4 * max(2, length // 32)):
        views.append((np.abs(rows[:, lag:] - rows[:, :-lag]), 4))  # a diagonal of the RP
    quantiles = [
        _quantiles(view, 2**level)
        for view, depth in views
        for level in range(depth)
        if 2**level <= view.shape[1]
    ]
    return np.hstack([counts, *quantiles]).reshape(len(block), -1)


def _quantiles(rows: np.ndarray, n_parts: int) -> np.ndarray:
    """Of `n_parts` intervals and those half-way between them. Every second one is centred."""
    width = rows.shape[1] // n_parts
    starts = np.linspace(0, rows.shape[1] - width, 2 * n_parts - 1).astype(int)
    intervals = np.ascontiguousarray(sliding_window_view(rows, width, axis=1)[:, starts])
    intervals.sort(axis=2)
    count = min(16 if n_parts <= 2 else 8, 1 + (width - 1) // 4)
    ranks = np.linspace(0, width - 1, count).round().astype(int) if count > 1 else [width // 2]
    quantiles = intervals[:, :, ranks]
    quantiles[:, :, 1::2] -= intervals.mean(axis=2, keepdims=True)
    return quantiles.reshape(len(rows), -1)
