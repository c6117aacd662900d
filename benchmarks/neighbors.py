"""1-NN search beside tslearn, dtaidistance and aeon, on the same data and cores.

    pip install aeon dtaidistance
    python benchmarks/neighbors.py --aeon-python .venv/bin/python

Exits with status 1 if any peer finds a different neighbour.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from neighbors_peers import SECONDS
from scipy.stats import gmean
from shared import make_series

from tsclass import NearestNeighborClassifier
from tsclass._core.threads import thread_count

# Training series, length and queries, spanning the shapes in the UCR archive.
SIZES = [
    (67, 24, 1000), (20, 70, 600), (9000, 96, 2000), (1000, 128, 2000),
    (400, 300, 400), (20, 512, 200), (200, 1024, 200), (40, 2709, 60),
]  # fmt: skip
METRICS = ["dtw", "lcss", "msm", "twed"]
COSTS = {"epsilon": 0.25, "penalty": 1.0, "stiffness": 0.001}


def time_ours(metric, train, queries):
    """Seconds a query, with `fit` included: the median of as many runs as fill a peer's time."""
    labels, seconds = np.arange(len(train)), []
    while len(seconds) < 3 or sum(seconds) * len(queries) < SECONDS:
        start = time.perf_counter()
        model = NearestNeighborClassifier(metric, **COSTS).fit(train, labels % 2)
        neighbours = model.kneighbors(queries, return_distance=False)[:, 0]
        seconds.append((time.perf_counter() - start) / len(queries))
    return np.median(seconds), neighbours.tolist()


def time_peers(pythons, problems, metrics):
    """{(problem, metric): [(peer, seconds a query, neighbours), ...]}, fastest first."""
    settings = json.dumps(COSTS | {"threads": thread_count(), "metrics": metrics})
    script, timings = Path(__file__).with_name("neighbors_peers.py"), {}
    with tempfile.TemporaryDirectory() as folder:
        path, arrays = Path(folder) / "problems.npz", {}
        for index, (train, queries) in enumerate(problems):
            arrays |= {f"train{index}": train, f"queries{index}": queries}
        np.savez(path, **arrays)
        for peer, python in pythons.items():
            print(f"Timing {peer}", file=sys.stderr)
            output = subprocess.check_output([python, script, peer, path, settings])
            for problem, metric, seconds, neighbours in json.loads(output):
                timings.setdefault((problem, metric), []).append((peer, seconds, neighbours))
    return {key: sorted(runs, key=lambda run: run[1]) for key, runs in timings.items()}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--aeon-python", help="without it, MSM and TWED have no peer")
    parser.add_argument("--metrics", nargs="+", choices=METRICS, default=METRICS)
    options = parser.parse_args()
    pythons = {"tslearn": sys.executable, "dtaidistance": sys.executable}
    if options.aeon_python:
        pythons["aeon"] = options.aeon_python
    problems = [
        np.split(make_series(n_train + n_queries, length, seed)[0], [n_train])
        for seed, (n_train, length, n_queries) in enumerate(SIZES)
    ]
    timings = time_peers(pythons, problems, options.metrics)

    print(f"Milliseconds a query, on {thread_count()} cores. Ours includes `fit`. Each peer is")
    print("timed on the first queries only, as many as its brackets say.\n")
    print(f"| measure | train | length | queries | tsclass | {' | '.join(pythons)} | ratio |")
    print("|---|" + "--:|" * (5 + len(pythons)))
    compared = different = 0
    for metric in (metric for metric in options.metrics if (0, metric) in timings):
        ratios = []
        for index, (n_train, length, n_queries) in enumerate(SIZES):
            ours, expected = time_ours(metric, *problems[index])
            runs, cells = timings[index, metric], {}
            for peer, seconds, neighbours in runs:
                cells.setdefault(peer, f"{seconds * 1e3:,.2f} ({len(neighbours)})")
                compared += len(neighbours)
                different += np.count_nonzero(np.subtract(neighbours, expected[: len(neighbours)]))
            ratios.append(runs[0][1] / ours)
            print(
                f"| {metric.upper()} | {n_train:,} | {length:,} | {n_queries:,} | {ours * 1e3:.4f} "
                f"| {' | '.join(cells.get(peer, '') for peer in pythons)} | {ratios[-1]:.0f} |"
            )
        blanks = " |" * (4 + len(pythons))
        print(f"| **{metric.upper()}, geometric mean** |{blanks} **{gmean(ratios):.0f}** |")
    print("\nThe ratio is the fastest peer's time over ours.")
    print(f"{different} of the peers' {compared:,} neighbours differ from ours.")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
