"""Fit plus predict beside aeon's nearest equivalent on the same cores, both compiled.

python benchmarks/filters.py rp-filters|rp-filters-fast --aeon-python .venv/bin/python
"""

import argparse
import json
import os
import subprocess

import numpy as np
from shared import make_series, print_header, print_row, timed

PEERS = {"rp-filters": "MultiRocket", "rp-filters-fast": "MiniRocket"}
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
        results.append(
            timed(run, n_train, None, repeats=3 if n_train < 100 else 2 if n_train < 1000 else 1)
        )
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aeon-python", help="without it, time only the peer")
    parser.add_argument("method", choices=PEERS)
    args = parser.parse_args()
    peer = PEERS[args.method]
    if not args.aeon_python:
        from aeon.classification import convolution_based

        make = getattr(convolution_based, f"{peer}Classifier")
        print(json.dumps(measure(lambda: make(n_jobs=os.cpu_count(), random_state=0))))
        return
    from tsclass import make_classifier

    theirs = json.loads(subprocess.check_output([args.aeon_python, __file__, args.method]))
    ours = measure(lambda: make_classifier(args.method, random_state=0))
    print_header("train", "test", "length", "channels", f"{peer} (s)", "tsclass (s)", "ratio")
    for size, (their_time, _), (our_time, _) in zip(SIZES, theirs, ours, strict=True):
        times = f"{their_time:.2f}", f"{our_time:.2f}", f"{their_time / our_time:.1f}"
        print_row(*(f"{number:,}" for number in size), *times)
    their_mean, our_mean = np.mean(theirs, axis=0)[1], np.mean(ours, axis=0)[1]
    print(f"\nMean accuracy: {peer} {their_mean:.3f}, tsclass {our_mean:.3f}")


if __name__ == "__main__":
    main()
