"""Cross translation error (Nakano and Chakraborty, section 4, equations 4 to 9)."""

from typing import Any

import numpy as np
from numpy.linalg import norm

from tsclass.embedding import delay_vectors


def cross_translation_error(
    query: Any, other: Any, fractions: Any, dimension: int = 4, delay: int = 1
) -> float:
    """How differently two orbits move where they are close.

    `fractions`, of shape (Q, L), places each random vector along the query, from 0 up to 1.
    `NearestNeighborClassifier("cte")` gives the same errors, and defines those that are 0 / 0.

    >>> cross_translation_error([0, 1, 2], [0, 3, 6], [[0.0, 0.5]], dimension=1)
    0.5
    """
    v, w = (np.hstack(delay_vectors(np.atleast_2d(s), dimension, delay)) for s in (query, other))  # type: ignore[call-overload]

    def error(k: int) -> float:
        nearest = norm(v[k] - w[:-1], axis=1).argmin()  # equation 4
        V, W = v[k + 1] - v[k], w[nearest + 1] - w[nearest]  # equations 5 and 6
        mean = (V + W) / 2
        return float(norm(V - mean) / norm(mean) + norm(W - mean) / norm(mean)) / 2  # equation 7

    draws = (np.asarray(fractions) * (len(v) - 1)).astype(int)
    medians = [np.median([error(k) for k in repeat]) for repeat in draws]  # equation 8
    return float(np.mean(medians))  # equation 9
