"""The 30 resamples of the bake-offs (Bagnall et al. 2017; Middlehurst et al. 2024)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def resample_splits(
    splits: tuple[Any, ...], number: int, declared: Sequence[str] = ()
) -> tuple[Any, ...]:
    """Resample `number` of (X_train, y_train, X_test, y_test), in the current edition.

    0 is the archive's own split. Otherwise each class, in order, is shuffled as Weka does it with
    one `java.util.Random(number)`, and keeps its number of training cases. Numbers are in numerical
    order, and words in the order `declared` by the set's file, or else as they first appear.
    """
    X_train, y_train, X_test, y_test = splits
    if number == 0:
        return splits
    y, next_int = np.concatenate([y_train, y_test]), java_random(number)
    sides: tuple[Any, Any] = [], []
    for label in dict.fromkeys([*declared, *y]) if y.dtype.kind == "U" else np.unique(y):
        cases = np.flatnonzero(y == label).tolist()
        for place in range(len(cases) - 1, 0, -1):
            other = next_int(place + 1)
            cases[place], cases[other] = cases[other], cases[place]
        n_train = np.count_nonzero(y_train == label)
        sides[0].extend(cases[:n_train])
        sides[1].extend(cases[n_train:])
    X = [*X_train, *X_test]
    is_block = (
        isinstance(X_train, np.ndarray) and X_train.shape[1:] == getattr(X_test, "shape", ())[1:]
    )
    train, test = ([X[case] for case in side] for side in sides)
    if is_block:
        train, test = (np.array(side).view(type(X_train)) for side in (train, test))
    return train, y[sides[0]], test, y[sides[1]]


def java_random(seed: int) -> Callable[[int], int]:
    """`nextInt(bound)` of `java.util.Random(seed)`, as its documentation specifies it.

    >>> next_int = java_random(42)
    >>> [next_int(10) for _ in range(5)]
    [0, 3, 8, 4, 0]
    """
    multiplier, mask = 0x5DEECE66D, 2**48 - 1
    state = (seed ^ multiplier) & mask

    def next_int(bound: int) -> int:
        nonlocal state
        while True:
            state = (state * multiplier + 11) & mask
            bits = state >> 17
            if bound & (bound - 1) == 0:
                return bound * bits >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound

    return next_int
