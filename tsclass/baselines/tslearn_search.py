"""The reference for EUCLID, DTW and LCSS: every distance from tslearn, and the first minimum."""

from dataclasses import dataclass

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._core.threads import for_chunks


@dataclass
class TslearnSearch:
    """LCSS if `epsilon` is given, and otherwise DTW, which at radius 0 is EUCLID."""

    train: SeriesList
    radius: int | None
    epsilon: float | None

    def nearest(self, queries: SeriesList, with_distances: bool) -> tuple[np.ndarray, np.ndarray]:
        from tslearn.metrics import dtw, lcss

        def distance(a: np.ndarray, b: np.ndarray) -> float:
            if self.epsilon is None:
                return dtw(a, b, sakoe_chiba_radius=self.radius)
            return 1 - lcss(a, b, eps=self.epsilon, sakoe_chiba_radius=self.radius)

        train = [case.T.copy() for case in self.train]
        cases, distances = np.empty(len(queries), np.int64), np.empty(len(queries))

        def work(start: int, stop: int) -> None:
            for row in range(start, stop):
                query = queries[row].T.copy()
                to_each = [distance(query, case) for case in train]
                cases[row], distances[row] = np.argmin(to_each), min(to_each)

        for_chunks(work, len(queries), 1, "Finding neighbours")
        return cases, distances
