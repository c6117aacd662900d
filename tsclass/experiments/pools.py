"""Where cells run: processes on this machine, or a Dask cluster. Both look alike to the runner."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

import psutil
from tqdm import tqdm

# A worker that still holds this much after a cell is replaced, so leaks cannot add up.
WORKER_BYTES = 2 * 2**30
_WORKERS_PER_GPU = 4


class Pool(Protocol):
    def capacity(self) -> int:
        """How many cells can run at once, now."""

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]: ...

    def close(self) -> None:
        """Stop whatever is still running."""


def core_count() -> int:
    from joblib import cpu_count  # it knows of container and scheduler limits

    return int(cpu_count())


def default_jobs() -> int:
    """A worker a core, as far as memory allows; a few where they would share a GPU."""
    jobs = min(core_count(), max(1, psutil.virtual_memory().available // WORKER_BYTES))
    return min(jobs, _WORKERS_PER_GPU) if shutil.which("nvidia-smi") else jobs


def _start_worker(lifeline: Connection, threads: int) -> None:
    """Leave Ctrl-C to the parent, and exit when it closes the lifeline or dies, even by kill -9."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("NUMBA_NUM_THREADS", str(threads))
    tqdm.set_lock(threading.RLock())  # its default is a semaphore, which an abrupt exit would leak

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


class _Worker:
    """An executor of its own for each process, so that one death does not break the others."""

    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        their_end, self._lifeline = context.Pipe(duplex=False)
        self.executor = ProcessPoolExecutor(1, context, _start_worker, (their_end, threads))
        self._pid = self.executor.submit(os.getpid)
        self.latest: Future[Any] = self._pid

    def is_sound(self) -> bool:
        try:
            held = psutil.Process(self._pid.result()).memory_info().rss
        except (BrokenProcessPool, psutil.NoSuchProcess):
            return False
        return 0 < held < WORKER_BYTES and not isinstance(
            self.latest.exception(), BrokenProcessPool
        )

    def stop(self) -> None:
        self._lifeline.close()
        self.executor.shutdown(cancel_futures=True)


class LocalPool:
    """Up to `jobs` worker processes, started as they are needed."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = max(1, core_count() // jobs)
        self._workers: list[_Worker] = []

    def capacity(self) -> int:
        return self._jobs

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        worker = next((worker for worker in self._workers if worker.latest.done()), None)
        if worker and not worker.is_sound():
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

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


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
        # One cell is always queued, which is what makes an adaptive cluster start a worker.
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        return self._executor.submit(function, *args)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
