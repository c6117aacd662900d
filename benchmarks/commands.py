"""How long each script and command takes from the shell, on a usual file and on ten times that.

    python benchmarks/commands.py [--aeon-python .venv/bin/python]

The commands run in order, starting from an empty Numba cache. With `--aeon-python`, two whole jobs
are also timed beside scripts that use the fastest peer.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from shared import USUAL_CASES, USUAL_LENGTH, make_series, print_header, print_row, timed

ROOT = Path(__file__).resolve().parent.parent
WITHOUT_DATA = [
    "tsclass --help",
    *(f"reproduce/{name}.py --recorded" for name in ("table2", "table5", "audit", "figures")),
    "tsclass report --recorded",
]
ON_DATA = [
    "fit TRAIN.tsv --out filters.tsc",
    "predict filters.tsc TEST.tsv",
    "evaluate filters.tsc TEST.tsv",
    "explain filters.tsc TEST.tsv --cases 1,2,3 --out why",
    "image TEST.tsv --out images",
    "fit TRAIN.tsv --method rp1-resnet --epochs 5 --out resnet.tsc",
    "predict resnet.tsc TEST.tsv",
]
_READ = """
import numpy as np
train, test = np.loadtxt("TRAIN.tsv"), np.loadtxt("TEST.tsv")
X, y, queries = train[:, 1:].copy(), train[:, 0], test[:, 1:].copy()
"""
MULTIROCKET = f"""{_READ}
from aeon.classification.convolution_based import MultiRocketClassifier
print(MultiRocketClassifier(n_jobs=-1).fit(X, y).score(queries, test[:, 0]))
"""
DTAIDISTANCE = f"""{_READ}
from concurrent.futures import ProcessPoolExecutor
from dtaidistance.dtw_cc import distance
def nearest(query):
    best, label = np.inf, None
    for case, its_label in zip(X, y):
        if (found := distance(query, case, max_dist=0 if label is None else best)) < best:
            best, label = found, its_label
    return label
with ProcessPoolExecutor() as pool:
    print(np.mean(list(pool.map(nearest, queries, chunksize=8)) == test[:, 0]))
"""


def write_files(folder, n_cases):
    X, y = make_series(2 * n_cases, USUAL_LENGTH, seed=n_cases)
    folder.mkdir()
    for name, rows in zip(("TRAIN", "TEST"), np.split(np.c_[y, X], 2), strict=True):
        np.savetxt(folder / f"{name}.tsv", rows, "%.6g", "\t")
    return folder


def seconds(command, folder, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    options = {"cwd": folder, "env": environment, "capture_output": True, "check": True}
    return timed(lambda: subprocess.run(command, **options))[0]


def ours(text):
    first, *rest = text.split()
    return [sys.executable, *(["-m", first] if first == "tsclass" else [ROOT / first]), *rest]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aeon-python", type=lambda text: Path(text).absolute())
    aeon = parser.parse_args().aeon_python
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        usual = write_files(work / "usual", USUAL_CASES)
        folders = usual, usual, write_files(work / "large", 10 * USUAL_CASES)
        columns = "first time (s)", "again (s)", "ten times the series (s)"
        print_header("command", *columns)
        for text in [*WITHOUT_DATA, *(f"tsclass {command}" for command in ON_DATA)]:
            where = folders[:2] if text in WITHOUT_DATA else folders
            times = [f"{seconds(ours(text), folder, work / 'cache'):.1f}" for folder in where]
            print_row(f"`{text}`", *[*times, ""][:3])
        if not aeon:
            return
        print()
        print_header("peer / tsclass", *columns)
        for method, peer, script in (
            ("rp-filters", "MultiRocket", [aeon, "-c", MULTIROCKET]),
            ("dtw", "dtaidistance", [sys.executable, "-c", DTAIDISTANCE]),
        ):
            job, cells = ours(f"tsclass compare TRAIN.tsv TEST.tsv --methods {method}"), []
            for folder in folders:
                theirs, own = (seconds(c, folder, work / method) for c in (script, job))
                cells.append(f"{theirs:.1f} / {own:.1f} = **{theirs / own:.1f}**")
            print_row(f"{peer} / `{method}`", *cells)


if __name__ == "__main__":
    main()
