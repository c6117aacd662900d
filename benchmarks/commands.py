"""How long each command takes from the shell, with an empty Numba cache and with a full one.

python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from shared import make_series, print_header, print_row, timed

from tsclass import load_dataset

COMMANDS = [
    "--help",
    "reproduce table2 --recorded",
    "fit coffee_TRAIN.tsv --out model.tsc",
    "predict model.tsc coffee_TEST.tsv",
    "explain model.tsc coffee_TEST.tsv --cases 1 --out why",
    "image coffee_TEST.tsv --out images",
    "compare coffee_TRAIN.tsv --methods rp-filters,dtw,euclid",
    "fit large_TRAIN.tsv --out large.tsc",
    "evaluate large.tsc large_TEST.tsv",
    "image large_TEST.tsv --out images",
]


def main():
    large_X, large_y = make_series(4000, 300, seed=0)
    large = large_X[:2000], large_y[:2000], large_X[2000:], large_y[2000:]
    with tempfile.TemporaryDirectory() as folder:
        for name, splits in (("coffee", load_dataset("Coffee")), ("large", large)):
            for split, (X, y) in (("TRAIN", splits[:2]), ("TEST", splits[2:])):
                np.savetxt(Path(folder, f"{name}_{split}.tsv"), np.c_[y, X], "%.6g", "\t")

        def run(command):
            subprocess.run(
                [sys.executable, "-m", "tsclass", *command.split()],
                cwd=folder,
                env=os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))},
                capture_output=True,
                check=True,
            )

        print("`coffee` has 28 series of 286 points in each file, `large` 2,000 of 300.\n")
        print_header("command", "first time (s)", "again (s)")
        for command in COMMANDS:
            print_row(f"`tsclass {command}`", *(f"{timed(run, command)[0]:.1f}" for _ in range(2)))


if __name__ == "__main__":
    main()
