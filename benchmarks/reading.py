"""Time our readers beside other libraries' on the same generated files, and print a table.

Usage: python benchmarks/reading.py [CASES]. Each figure is the best of five, without imports.
A peer that parses to other bits than `float()` does is marked as inexact.
"""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from pyts.datasets._ts_format import parse_ts_file
from tslearn.utils import _load_arff_uea, _load_txt_uea

from tsclass import read_series

LENGTH = 500


def write_files(folder: Path, X: np.ndarray) -> None:
    rows = [(",".join(map(str, row)), case % 3) for case, row in enumerate(X.tolist())]
    names = [f"t{time}" for time in range(LENGTH)]
    attributes = "".join(f"@attribute {name} numeric\n" for name in names)
    first = "".join(f"{label},{values}\n" for values, label in rows)
    texts = {
        "wide.csv": f"label,{','.join(names)}\n{first}",
        "Set_TRAIN.txt": "".join(
            "".join(f"{value:16.7e}" for value in [case % 3, *row]) + "\n"
            for case, row in enumerate(X.tolist())
        ),
        "Set.ts": "@classLabel true 0 1 2\n@data\n" + "".join(f"{v}:{y}\n" for v, y in rows),
        "Set.arff": f"@relation Set\n{attributes}@attribute target {{0,1,2}}\n@data\n"
        + "".join(f"{values},{label}\n" for values, label in rows),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    cases, times = np.indices(X.shape).reshape(2, -1)
    long = {
        "id": cases,
        "time": times,
        "value": X.ravel(),
        "label": np.array(["a", "b"])[cases % 2],
    }
    pd.DataFrame(long).to_csv(folder / "long.csv", index=False)
    (folder / "folder").mkdir()
    for number, values in enumerate(X.reshape(-1, LENGTH // 5)):
        (folder / "folder" / f"{number:06}.csv").write_text("\n".join(["v", *map(str, values)]))


READERS = {
    "wide.csv": {
        "numpy.loadtxt": lambda path: np.loadtxt(path, delimiter=",", skiprows=1)[:, 1:],
        "pandas.read_csv": lambda path: pd.read_csv(path).to_numpy()[:, 1:],
    },
    "long.csv": {"pandas.read_csv": lambda path: pd.read_csv(path).value},
    "folder": {"pandas.read_csv": lambda path: [pd.read_csv(f) for f in sorted(path.iterdir())]},
    "Set_TRAIN.txt": {
        "tslearn": lambda path: _load_txt_uea(path)[0],
        "pyts (numpy.genfromtxt)": lambda path: np.genfromtxt(path)[:, 1:],
    },
    "Set.ts": {"pyts": lambda path: parse_ts_file(path)[0]},
    "Set.arff": {"tslearn": lambda path: _load_arff_uea(path)[0]},
}


def seconds(read, path: Path) -> float:
    return min(timeit.repeat(lambda: read(path), number=1, repeat=5))


def main(cases: int) -> None:
    X = np.random.default_rng(0).normal(size=(cases, LENGTH)).round(7)
    print(f"{cases:,} series of {LENGTH} points; the folder has each in five files\n")
    print("| file | tsclass, s | peer | peer, s | peer / tsclass |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), X)
        for name, peers in READERS.items():
            path = Path(folder) / name
            np.testing.assert_array_equal(read_series(path)[0].reshape(X.shape), X)
            ours = seconds(read_series, path)
            for peer, read in peers.items():
                note = "" if np.array_equal(np.reshape(read(path), X.shape), X) else " (inexact)"
                theirs = seconds(read, path)
                print(
                    f"| {name} | {ours:.3f} | {peer}{note} | {theirs:.3f} | {theirs / ours:.1f} |"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
