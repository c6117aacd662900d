"""Spreading kernels that release the GIL over the cores.

Threads over chunks, unlike Numba's `prange`, answer Ctrl-C, show progress and survive a fork.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numba
from threadpoolctl import ThreadpoolController

from tsclass.progress import progress_bar


def thread_count() -> int:
    """All cores, unless NUMBA_NUM_THREADS says fewer, as it does in joblib's workers and ours."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def one_blas_thread() -> Any:
    """A context in which a matrix product stays on the thread that asks for it."""
    return _blas().limit(limits=1)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # it brings a BLAS of its own

    return ThreadpoolController().select(user_api="blas")


def for_chunks(work: Callable[[int, int], object], total: int, chunk: int, what: str) -> None:
    """Call `work(start, stop)` on every run of `chunk` items out of `total`, on all cores."""
    if total <= chunk:
        work(0, total)
        return

    starts, stopped = iter(range(0, total, chunk)), threading.Event()

    def take_chunks() -> None:
        try:
            while not stopped.is_set() and (start := next(starts, None)) is not None:
                stop = min(start + chunk, total)
                work(start, stop)
                bar.update(stop - start)
        finally:
            stopped.set()  # nothing is left, or there was an error or Ctrl-C

    # This thread works too, so a job of milliseconds does not wait for others to wake.
    n_helpers = min(thread_count(), math.ceil(total / chunk)) - 1
    with progress_bar(total, what) as bar, ThreadPoolExecutor(max(1, n_helpers)) as pool:
        helpers = [pool.submit(take_chunks) for _ in range(n_helpers)]
        take_chunks()
        for helper in helpers:
            helper.result()
