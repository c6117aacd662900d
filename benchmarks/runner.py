"""`tsclass benchmark` beside a plain loop over aeon's equivalents, as whole processes.

python benchmarks/runner.py --aeon-python .venv/bin/python

Both run 1-NN DTW and a filter classifier on ten sets and five resamples, after a first run on one
set that compiles them. It also measures what the runner adds to a run.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
from shared import make_series, timed
from sklearn.dummy import DummyClassifier

import tsclass

# Training series, test series and length, as in the archive's smaller half.
SIZES = [(20, 20, 100), (30, 30, 286), (50, 150, 150), (100, 100, 96), (67, 300, 24),
         (36, 100, 250), (60, 60, 200), (24, 88, 350), (20, 200, 70), (100, 100, 128)]  # fmt: skip
LOOP = """
import sys, numpy as np
from aeon.benchmarking.resampling import stratified_resample_data
from aeon.classification.convolution_based import MultiRocketClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
for name in sys.argv[1].split(","):
    train, test = (np.loadtxt(f"{name}_{part}.tsv") for part in ("TRAIN", "TEST"))
    splits = train[:, None, 1:], train[:, 0], test[:, None, 1:], test[:, 0]
    for resample in range(5):
        X, y, X_test, y_test = stratified_resample_data(*splits, resample) if resample else splits
        for make in (KNeighborsTimeSeriesClassifier, MultiRocketClassifier):
            make(n_jobs=-1).fit(X, y).score(X_test, y_test)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aeon-python", required=True, type=lambda text: Path(text).absolute())
    aeon = parser.parse_args().aeon_python
    with tempfile.TemporaryDirectory() as folder:
        for index, (n_train, n_test, length) in enumerate(SIZES):
            X, y = make_series(n_train + n_test, length, index)
            for part, rows in zip(("TRAIN", "TEST"), np.split(np.c_[y, X], [n_train]), strict=True):
                np.savetxt(f"{folder}/S{index}_{part}.tsv", rows, "%.6g", "\t")

        def seconds(*command):
            return timed(
                lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
            )[0]

        ours = "-m tsclass benchmark --methods dtw,rp-filters --resamples 5 --data-dir ."
        for out, names in enumerate(("S0", ",".join(f"S{index}" for index in range(len(SIZES))))):
            theirs = seconds(aeon, "-c", LOOP, names)
            own = seconds(sys.executable, *ours.split(), "--datasets", names, "--out", f"out{out}")
        print(f"aeon {theirs:.1f} s, tsclass {own:.1f} s: ratio {theirs / own:.1f}")

        def idle(runs):
            methods = {"idle": DummyClassifier()}
            return tsclass.benchmark(methods, ["S3"], data_dir=folder, resamples=runs, jobs=1)

        with redirect_stderr(io.StringIO()):
            _, few, many = (timed(idle, runs)[0] for runs in (1, 1, 1001))
        print(f"The runner adds {many - few:.1f} ms a run.")


if __name__ == "__main__":
    main()
