"""Fit plus predict of `rp-filters`, beside aeon's MultiRocket on the same cores, both compiled.

python benchmarks/filters.py --aeon-python aeon-venv/bin/python
"""

import argparse
import json
import os
import subprocess

import numpy as np
from shared import make_series, print_header, print_row, timed

# Training series, test series, length and channels.
SIZES = [(30, 30, 286, 1), (70, 1000, 24, 1), (400, 400, 300, 1), (60, 100, 2000, 1),
         (100, 100, 150, 6), (3000, 1000, 96, 1)]  # fmt: skip


def measure(make_model):
    """[seconds, accuracy] at each size."""
    results = []
    for n_train, n_test, length, n_channels in SIZES:
        X, y = make_series(n_train + n_test, length * n_channels, seed=length)
        X = X.reshape(len(X), n_channels, length)

        def run(n_train, stop, X=X, y=y):
            model = make_model().fit(X[:n_train], y[:n_train])
            return float(np.mean(model.predict(X[n_train:stop]) == y[n_train:stop]))

        run(10, 12)  # compiles
        results.append(timed(run, n_train, None, repeats=2 if n_train < 100 else 1))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aeon-python", help="without it, this is aeon's own environment")
    python = parser.parse_args().aeon_python
    if not python:
        from aeon.classification.convolution_based import MultiRocketClassifier

        jobs = os.cpu_count()
        print(json.dumps(measure(lambda: MultiRocketClassifier(n_jobs=jobs, random_state=0))))
        return
    from tsclass import RecurrenceFilterClassifier

    theirs = json.loads(subprocess.check_output([python, __file__]))
    ours = measure(lambda: RecurrenceFilterClassifier(random_state=0))
    print_header("train", "test", "length", "channels", "MultiRocket (s)", "tsclass (s)", "ratio")
    for size, (their_time, _), (our_time, _) in zip(SIZES, theirs, ours, strict=True):
        times = f"{their_time:.2f}", f"{our_time:.2f}", f"{their_time / our_time:.1f}"
        print_row(*(f"{number:,}" for number in size), *times)
    their_mean, our_mean = np.mean(theirs, axis=0)[1], np.mean(ours, axis=0)[1]
    print(f"\nMean accuracy: MultiRocket {their_mean:.3f}, tsclass {our_mean:.3f}")


if __name__ == "__main__":
    main()
