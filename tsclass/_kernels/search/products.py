"""Exact Euclidean search: screen by one float32 matrix product, then settle in float64."""

import math
from contextlib import nullcontext

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks, one_blas_thread
from tsclass._kernels.compiling import kernel

_MOST_PRODUCTS = 2**21  # in one task
_LARGEST_SQUARE = 1e36  # a series with a larger norm could overflow float32, and is not screened


class ProductSearch:
    """|a - b|² = |a|² + |b|² - 2 a·b, for series of one length."""

    def __init__(self, train: SeriesList, spread: float) -> None:
        self.train = train.values.reshape(len(train), train.n_channels, -1)
        rows = self.train.reshape(len(train), -1)
        # Rounding errors grow with the norms, so the series are centred on a typical one.
        self.centre = rows[np.argsort(rows[:15].sum(axis=1))[min(len(rows), 15) // 2]]
        self.scale = 2.0 ** -math.frexp(max(spread, 1e-150))[1]
        self.rounded, self.squares = _rounded(rows, self.centre, self.scale)

    def nearest(self, queries: SeriesList, with_distances: bool) -> tuple[np.ndarray, np.ndarray]:
        """The first nearest case to each query, and its distance."""
        block, n = queries.values.reshape(-1, *self.train.shape[1:]), len(queries)
        cases, distances = np.empty(n, np.int64), np.empty(n)
        # A sum of k terms is off by at most k roundings, and a square may underflow in float64.
        terms = len(self.centre)
        errors = (
            math.expm1(min((terms + 8) * 2.0**-23, 9)),
            terms * (1e-36 + 1e-320 * self.scale**2),
        )

        def work(start: int, stop: int) -> None:
            part = block[start:stop]
            rounded, squares = _rounded(part.reshape(len(part), -1), self.centre, self.scale)
            cases[start:stop], distances[start:stop] = _settle(
                part, self.train, rounded @ self.rounded.T, squares, self.squares, *errors,
                with_distances,
            )  # fmt: skip

        chunk = _MOST_PRODUCTS // min(max(len(self.train), terms), 2**14)
        # On a job of milliseconds, BLAS's own threads wake sooner than ours.
        with one_blas_thread() if n > chunk else nullcontext():
            for_chunks(work, n, chunk, "Finding neighbours")
        return cases, distances


@kernel(fastmath={"reassoc"})
def _rounded(rows: np.ndarray, centre: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows, centred and scaled, in float32, and their squared norms: inf if too large."""
    rounded, squares = np.empty(rows.shape, np.float32), np.empty(len(rows))
    for row in range(len(rows)):
        total = 0.0
        for t in range(len(centre)):
            value = (rows[row, t] - centre[t]) * scale
            rounded[row, t] = value
            total += value * value
        squares[row] = total
        if total > _LARGEST_SQUARE:
            rounded[row], squares[row] = 0, np.inf
    return rounded, squares


@kernel
def _settle(
    queries: np.ndarray, train: np.ndarray, products: np.ndarray, query_squares: np.ndarray,
    squares: np.ndarray, relative: float, absolute: float, with_distances: bool,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """Compare each query exactly with every series that its `products` cannot rule out."""
    cases, distances = np.empty(len(queries), np.int64), np.full(len(queries), np.inf)
    lower = np.where(squares < np.inf, squares * (1 - relative) / 2, -np.inf).astype(np.float32)
    upper = (squares * (1 + relative) / 2).astype(np.float32)
    for q in range(len(queries)):
        margin = np.float32(relative * query_squares[q] + absolute)
        bound, first, last = _rivals(products[q], lower, upper, margin)
        cases[q] = first
        for case in range(first, last + 1 if with_distances or last > first else 0):
            if lower[case] - products[q, case] > bound:
                continue
            total = 0.0
            for t in range(train.shape[2]):  # in tslearn's order, for the same bits
                step = 0.0
                for channel in range(train.shape[1]):
                    step += (queries[q, channel, t] - train[case, channel, t]) ** 2
                total += step
            if math.sqrt(total) < distances[q]:
                cases[q], distances[q] = case, math.sqrt(total)
                if total == 0:
                    break
    return cases, distances


@kernel(fastmath={"nnan", "nsz", "reassoc"})
def _rivals(
    products: np.ndarray, lower: np.ndarray, upper: np.ndarray, margin: np.float32
) -> tuple[np.float32, np.int32, np.int32]:
    """A bound on the least |b|² / 2 - a·b, and the first and last series that may reach it."""
    bound, first, last = np.float32(np.inf), np.int32(len(products)), np.int32(0)
    for case in range(len(products)):
        bound = min(bound, upper[case] - products[case])
    bound += margin
    for case in range(len(products)):
        is_rival = lower[case] - products[case] <= bound
        first = min(first, np.int32(case if is_rival else len(products)))
        last = max(last, np.int32(case if is_rival else 0))
    return bound, first, last
