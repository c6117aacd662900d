"""Times one peer's 1-NN search for `neighbors.py`. Runs in the peer's own environment.

Usage: neighbors_peers.py PEER PROBLEMS.npz SETTINGS_JSON; prints one JSON list.
"""

import json
import multiprocessing
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np

SECONDS = 0.6  # a peer answers as many of the queries as fit in about this time


def aeon_searches(train, settings, stack):
    from aeon.distances import pairwise_distance

    def search(queries, **options):
        matrix = pairwise_distance(queries, train, n_jobs=settings["threads"], **options)
        return matrix.argmin(axis=1)

    penalty = settings["penalty"]
    yield "dtw", partial(search, method="dtw")
    yield "lcss", partial(search, method="lcss", epsilon=settings["epsilon"])
    yield "msm", partial(search, method="msm", c=penalty)
    yield "twed", partial(search, method="twe", lmbda=penalty, nu=settings["stiffness"])


def tslearn_searches(train, settings, stack):
    from tslearn.metrics import cdist_dtw, lcss

    pool = stack.enter_context(ThreadPoolExecutor(settings["threads"]))

    def most_similar(query):
        return np.argmax([lcss(query, case, eps=settings["epsilon"]) for case in train])

    yield "dtw", lambda queries: cdist_dtw(queries, train, n_jobs=settings["threads"]).argmin(1)
    yield "lcss", lambda queries: list(pool.map(most_similar, queries))


def abandoning_search(query):
    """dtaidistance's C kernel, nearest by Euclidean distance first, pruned by the best so far."""
    from dtaidistance import dtw_cc

    euclidean = np.linalg.norm(forked_train - query, axis=1)
    best, bound = -1, euclidean.min() * (1 + 1e-9)
    for index in np.argsort(euclidean).tolist():
        distance = dtw_cc.distance(query, forked_train[index], max_dist=bound)
        if distance < bound:
            best, bound = index, distance
    return best


def dtaidistance_searches(train, settings, stack):
    from dtaidistance import dtw

    def by_matrix(queries):
        both, n = np.vstack([queries, train]), len(queries)
        block = (0, n), (n, len(both))
        flat = dtw.distance_matrix_fast(both, block=block, compact=True, use_pruning=True)
        return np.reshape(flat, (n, -1)).argmin(axis=1)

    global forked_train  # its kernel holds the GIL, so each core gets a process
    forked_train = train
    pool = stack.enter_context(multiprocessing.get_context("fork").Pool(settings["threads"]))
    yield "dtw", partial(pool.map, abandoning_search)
    yield "dtw", by_matrix


def timed(search, queries):
    start = time.perf_counter()
    neighbours = [int(index) for index in search(queries)]
    return (time.perf_counter() - start) / len(queries), neighbours


def main():
    peer, path, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    searches, threads = globals()[f"{peer}_searches"], settings["threads"]
    problems, results = np.load(path), []
    for problem in range(len(problems) // 2):
        train, queries = problems[f"train{problem}"], problems[f"queries{problem}"]
        with ExitStack() as stack:
            for metric, search in searches(train, settings, stack):
                if metric not in settings["metrics"]:
                    continue
                if problem == 0:
                    search(queries[:threads])  # compiles
                seconds, neighbours = timed(search, queries[:threads])
                rounds = int(SECONDS / seconds) // threads
                if rounds > 1:
                    seconds, neighbours = timed(search, queries[: rounds * threads])
                results.append([problem, metric, seconds, neighbours])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
