"""Dividing a nearest-neighbour search among the cores."""

from collections.abc import Callable

import numpy as np

from tsclass._core.threads import for_chunks, thread_count

# A task below the first number of entries is not worth a thread; above the second, Ctrl-C lags.
_FEWEST_ENTRIES, MOST_ENTRIES = 2 * 10**7, 10**10
_MOST_FLAGS = 2**20  # queries x blocks in one task

Search = Callable[[np.ndarray, int, int], tuple[np.ndarray, np.ndarray]]


def search_in_tasks(
    search: Search, n_queries: int, entries: int, n_blocks: int, together: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The first nearest case to each query, and its distance; one query takes about `entries`.

    `search(queries, part, parts)` gives both among every `parts`-th block from `part`. Blocks are
    divided only where there are too few queries for the cores, or one query takes too long. A task
    has a multiple of `together` queries.
    """
    threads = thread_count()
    to_fill_cores = min(threads // n_queries, entries // _FEWEST_ENTRIES)
    parts = min(max(1, to_fill_cores, entries // MOST_ENTRIES), n_blocks)
    tasks = max(1, min(8 * threads, n_queries * entries // _FEWEST_ENTRIES))
    if n_queries * entries > _FEWEST_ENTRIES:
        tasks = max(1, tasks // threads) * threads  # so that the cores finish together
    chunk = -(-n_queries // tasks)
    chunk = (
        max(1, min(chunk, MOST_ENTRIES // entries, _MOST_FLAGS // n_blocks)) if parts == 1 else 1
    )
    chunk = -(-chunk // together) * together
    cases, distances = np.empty(n_queries * parts, np.int64), np.empty(n_queries * parts)

    def work(start: int, stop: int) -> None:
        queries = np.arange(start, stop) // parts
        cases[start:stop], distances[start:stop] = search(queries, start % parts, parts)

    for_chunks(work, n_queries * parts, chunk, "Finding neighbours")
    if parts == 1:
        return cases, distances
    by_part = cases.reshape(-1, parts), distances.reshape(-1, parts)
    winners = np.lexsort(by_part)[:, 0] + np.arange(n_queries) * parts
    return cases[winners], distances[winners]
