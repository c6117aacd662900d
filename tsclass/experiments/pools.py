"""Where runs are made: processes on this machine, or a Dask cluster. Both look alike."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

import psutil
from joblib import cpu_count
from joblib.externals.loky.backend import get_context
from tqdm import tqdm

from tsclass._core.hardware import free_memory

# A worker that still holds this much after a run is replaced, so leaks cannot add up.
WORKER_BYTES = 2 * 2**30


class Pool(Protocol):
    def capacity(self) -> int:
        """How many runs can be made at once, now."""

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]: ...

    def trouble(self) -> str:
        """Why nothing can be running, if that is so."""

    def close(self) -> None:
        """Stop whatever is still running."""


def default_jobs() -> int:
    """A worker a core, as far as memory allows."""
    return min(cpu_count(), max(1, free_memory() // WORKER_BYTES))


def _start_worker(lifeline: Connection, threads: int) -> None:
    """Leave Ctrl-C to the parent, and exit when it closes the lifeline or dies, even by kill -9."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("NUMBA_NUM_THREADS", str(threads))
    # Sums over threads round differently, so a network's result would depend on the core count.
    for name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"):
        os.environ[name] = "1"
    tqdm.set_lock(threading.RLock())  # its default is a semaphore, which an abrupt exit would leak

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


class _Worker:
    """An executor of its own for each process, so that one death does not break the others."""

    def __init__(self, threads: int) -> None:
        # Unlike "spawn", this does not run the user's script again in each worker.
        context = get_context("loky")
        their_end, self._lifeline = context.Pipe(duplex=False)
        self.executor = ProcessPoolExecutor(1, context, _start_worker, (their_end, threads))
        self._pid = self.executor.submit(os.getpid)
        self.latest: Future[Any] = self._pid

    def is_sound(self, most_bytes: int) -> bool:
        try:
            held = psutil.Process(self._pid.result()).memory_info().rss
        except BrokenProcessPool, psutil.NoSuchProcess:
            return False
        return 0 < held < most_bytes and not isinstance(self.latest.exception(), BrokenProcessPool)

    def stop(self) -> None:
        self._lifeline.close()
        self.executor.shutdown(cancel_futures=True)


class LocalPool:
    """Up to `jobs` worker processes, started as they are needed."""

    def __init__(
        self, jobs: int, threads: int | None = None, most_bytes: int = WORKER_BYTES
    ) -> None:
        self._jobs, self._most_bytes = jobs, most_bytes
        self._threads = threads or max(1, cpu_count() // jobs)
        self._workers: list[_Worker] = []

    def capacity(self) -> int:
        return self._jobs

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        worker = next((worker for worker in self._workers if worker.latest.done()), None)
        if worker and not worker.is_sound(self._most_bytes):
            worker.stop()
            self._workers.remove(worker)
            worker = None
        if worker is None:
            worker = _Worker(self._threads)
            self._workers.append(worker)
        try:
            worker.latest = worker.executor.submit(function, *args)
        except BrokenProcessPool as error:  # it died just now
            worker.latest = Future()
            worker.latest.set_exception(error)
        return worker.latest

    def trouble(self) -> str:
        return ""

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


_idle_pools: list[LocalPool] = []


def _in_child(function: Callable[..., Any], *args: Any) -> Any:
    """On a Dask worker: run in a process of our own, which has one thread and can be renewed."""
    from distributed import get_worker

    multiprocessing.current_process().daemon = False  # or it could not start one
    worker = get_worker()
    share = (worker.memory_manager.memory_limit or 2 * WORKER_BYTES) // worker.state.nthreads
    try:
        pool = _idle_pools.pop()
    except IndexError:
        pool = LocalPool(1, threads=1, most_bytes=min(WORKER_BYTES, share // 2))
    try:
        return pool.submit(function, *args).result()
    finally:
        _idle_pools.append(pool)


class DaskPool:
    """The workers of a Dask scheduler. Data go to them and records come back: no shared disk."""

    def __init__(self, address: str) -> None:
        try:
            import dask
            from distributed import Client
        except ImportError as error:
            raise ValueError(
                '--scheduler needs Dask. In the tsclass folder, run: pip install ".[cluster]"'
            ) from error
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})  # a data set
        self._client = Client(address, timeout=15, set_as_default=False)
        self._executor = self._client.get_executor(pure=False)

    def capacity(self) -> int:
        # One run is always queued, which is what makes an adaptive cluster start a worker.
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        return self._executor.submit(_in_child, function, *args)

    def trouble(self) -> str:
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        if any(worker["status"] == "running" for worker in workers):
            return ""
        return (
            "Dask has paused every worker, for lack of memory"
            if workers
            else "the cluster has no worker"
        )

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
