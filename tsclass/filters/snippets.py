"""Cross recurrence (the first paper's equation 2) between a series and snippets of training series.

A snippet is a delay vector, and so a row of a cross recurrence plot. We keep each row's least
distance, which says whether that shape occurs anywhere. The idea is that of shapelets (Ye and
Keogh 2009), drawn at random and dilated as in RDST.
"""

import numpy as np

from tsclass._kernels.compiling import inlined, kernel
from tsclass._kernels.lanes import full_like, greater, lesser, load, pointer, registers, root, store
from tsclass.filters.bands import FILTERS, VECTORS, band_signal

# A band's first features are its distances: by angle, without the level, and with it.
DISTANCES = 3 * FILTERS
# A band's table has a column for each snippet: its mean, its norm, and its shape of norm one.
_MEAN, _NORM, _SHAPE = range(3)
_FLAT, _NEAR, _SIMILAR = 1e-8, 1e-3, 0.8


@inlined
def _n_places(signal: np.ndarray, band: np.void) -> int:
    return max(1, len(signal) - (band["dimension"] - 1) * band["dilation"])


@kernel(fastmath=True)
def _delay_vector(
    signal: np.ndarray, place: int, delay: int, vector: np.ndarray
) -> tuple[np.float32, np.float32]:
    """Fill `vector`, centred, and return its mean and norm. A short signal repeats its end."""
    mean, squares = np.float32(0), np.float32(_FLAT)
    for k in range(len(vector)):
        vector[k] = signal[min(place + k * delay, len(signal) - 1)] if len(signal) else 0
        mean += vector[k]
    mean /= np.float32(len(vector))
    for k in range(len(vector)):
        vector[k] -= mean
        squares += vector[k] * vector[k]
    return mean, np.sqrt(squares)


@inlined
def cut_snippets(
    case: np.ndarray, band: np.void, places: np.ndarray, first: int, step: int, table: np.ndarray
) -> None:
    """Fill every `step`-th column from `case`, at `places` between 0 and 1."""
    signal, vector = band_signal(case, band), np.empty(band["dimension"], np.float32)
    for f in range(first, FILTERS, step):
        place = int(places[f] * _n_places(signal, band))
        table[_MEAN, f], table[_NORM, f] = _delay_vector(signal, place, band["dilation"], vector)
        for k in range(len(vector)):
            table[_SHAPE + k, f] = vector[k] / table[_NORM, f]


@inlined
def match_snippets(case: np.ndarray, band: np.void, table: np.ndarray, out: np.ndarray) -> None:
    """For each snippet: three least distances, and how much of the series is similar to it."""
    signal, vector = band_signal(case, band), np.empty(band["dimension"], np.float32)
    rows, features = pointer(table, 0), pointer(out, 0)
    zero = full_like(load(rows, 0), 0)
    products, similar = registers(zero, VECTORS), registers(zero, VECTORS)
    angle, shape, whole = (
        registers(zero, VECTORS),
        registers(zero, VECTORS),
        registers(zero, VECTORS),
    )
    for v in range(VECTORS):
        similar[v], angle[v], shape[v], whole[v] = zero, zero + 2, zero + np.inf, zero + np.inf
    places = range(0, _n_places(signal, band), max(1, band["smoothing"] // 2))
    for place in places:
        mean, norm = _delay_vector(signal, place, band["dilation"], vector)
        for v in range(VECTORS):
            products[v] = zero
        for k in range(len(vector)):
            for v in range(VECTORS):
                products[v] = products[v] + load(rows, (_SHAPE + k) * VECTORS + v) * vector[k]
        for v in range(VECTORS):
            cosine, gap = products[v] * (1 / norm), load(rows, _MEAN * VECTORS + v) - mean
            # The squared distance, less the snippet's own square, which is the same everywhere.
            apart = products[v] * load(rows, _NORM * VECTORS + v) * -2 + norm * norm
            similar[v] = similar[v] + greater(cosine - _SIMILAR, 0)
            angle[v], shape[v] = lesser(angle[v], 1 - cosine), lesser(shape[v], apart)
            whole[v] = lesser(whole[v], apart + gap * gap * len(vector))
    for v in range(VECTORS):
        square = load(rows, _NORM * VECTORS + v) * load(rows, _NORM * VECTORS + v)
        for kind, distance in enumerate((angle[v], shape[v] / square + 1, whole[v] / square + 1)):
            # Nearly a logarithm: close matches differ by factors, not by amounts.
            store(features, kind * VECTORS + v, root(root(root(greater(distance, 0) + _NEAR))))
        store(features, 3 * VECTORS + v, root(similar[v] / len(places)))


@kernel
def hide_own_matches(features: np.ndarray, chosen: np.ndarray) -> None:
    """Raise each least training distance to the second least, as no new series is a snippet's own.

    `features` is (cases, bands, features).
    """
    for b in chosen:
        least, second = features[0, b, :DISTANCES].copy(), np.full(DISTANCES, np.inf, np.float32)
        for case in range(1, len(features)):
            for k in range(DISTANCES):
                second[k] = min(second[k], max(least[k], features[case, b, k]))
                least[k] = min(least[k], features[case, b, k])
        for case in range(len(features) if len(features) > 1 else 0):
            for k in range(DISTANCES):
                features[case, b, k] = max(features[case, b, k], second[k])
