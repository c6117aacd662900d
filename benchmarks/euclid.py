"""EUCLID's fit plus predict beside scikit-learn's brute-force 1-NN, on the same data and cores.

python benchmarks/euclid.py
"""

import numpy as np
from neighbors import SIZES
from shared import make_series, print_header, print_row, timed
from sklearn.neighbors import KNeighborsClassifier

from tsclass import NearestNeighborClassifier

print_header("training series", "length", "queries", "scikit-learn (ms)", "tsclass (ms)", "ratio")
for seed, (n_train, length, n_queries) in enumerate(SIZES):
    X, y = make_series(n_train + n_queries, length, seed)

    def run(model, X=X, y=y, n=n_train):
        return model.fit(X[:n], y[:n]).predict(X[n:])

    models = KNeighborsClassifier(1, algorithm="brute"), NearestNeighborClassifier("euclid")
    (theirs, expected), (ours, found) = (timed(run, model, repeats=15) for model in models)
    np.testing.assert_array_equal(found, expected)
    times = f"{theirs * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{theirs / ours:.1f}"
    print_row(*(f"{number:,}" for number in (n_train, length, n_queries)), *times)
