"""What the benchmarks share: seeded series, a stopwatch and the printing of a table."""

import time

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import zscore

# The median training set of the first paper.
USUAL_CASES, USUAL_LENGTH = 200, 300


def make_series(count, length, seed):
    """Five classes: smooth prototypes, each case warped, bent and noisy, then z-normalised."""
    rng = np.random.default_rng(seed)

    def smooth(rows, width):
        return zscore(gaussian_filter1d(rng.standard_normal((rows, length)), width), axis=1)

    prototypes, labels = smooth(5, length / 30), rng.integers(5, size=count)
    clocks = np.exp(0.3 * smooth(count, length / 10)).cumsum(axis=1)
    warped = [
        np.interp(clock / clock[-1], np.linspace(0, 1, length), prototype)
        for clock, prototype in zip(clocks, prototypes[labels], strict=True)
    ]
    noise = 0.1 * rng.standard_normal((count, length))
    return zscore(warped + 0.4 * smooth(count, length / 30) + noise, axis=1), labels


def timed(function, *args, repeats=1):
    """The least of `repeats` wall-clock times, and the result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*args)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def print_header(*names):
    print_row(*names)
    print("|---|" + "--:|" * (len(names) - 1))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
