"""Spreading kernels that release the GIL over the cores.

Threads over chunks, unlike Numba's `prange`, answer Ctrl-C, show progress and survive a fork.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba

from tsclass.progress import progress_bar


def thread_count() -> int:
    """All cores, unless NUMBA_NUM_THREADS says fewer, as it does in joblib's workers and ours."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def for_chunks(work: Callable[[int, int], object], total: int, chunk: int, what: str) -> None:
    """Call `work(start, stop)` on every run of `chunk` items out of `total`, on all cores."""
    if total <= chunk:
        work(0, total)
        return

    def run(start: int) -> int:
        stop = min(start + chunk, total)
        work(start, stop)
        return stop - start

    pool = ThreadPoolExecutor(thread_count())
    try:
        with progress_bar(total, what) as bar:
            for done in pool.map(run, range(0, total, chunk)):
                bar.update(done)
    finally:
        pool.shutdown(cancel_futures=True)
