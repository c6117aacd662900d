"""Makes a grid of runs: skips what is recorded, starts the longest first, and survives faults."""

import errno
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from tsclass._core.output import count
from tsclass.data.archive.catalogue import described
from tsclass.data.archive.download import HostsDownError
from tsclass.data.archive.load import local_source
from tsclass.data.archive.locate import users_archive
from tsclass.data.cases import listed
from tsclass.experiments.pools import DaskPool, LocalPool, Pool, default_jobs
from tsclass.experiments.records import Record, Run, write_record
from tsclass.experiments.run_data import RunData, load_run_data, reusable_record, usual_seconds
from tsclass.progress import say

_QUIET_SECONDS = 60
_WORKERS_PER_GPU = 4
_ZIP_BYTES_PER_POINT = 12  # each zip holds its set in several formats
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@dataclass
class Outcome:
    """The records of the runs that are done, now or earlier, and what failed."""

    records: list[Record] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@dataclass
class _Task:
    run: Run
    data: RunData
    weight: float
    lock: Any = None
    attempts: int = 0
    started: float = 0.0


def run_grid(
    runs: Iterable[Run],
    folder: Path,
    *,
    data_dir: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: bool = False,
    own_methods: Mapping[str, Any] | None = None,
    say: Callable[[str], None] = say,
) -> Outcome:
    """Make sure that `folder` holds a record of each run. One failure does not stop the rest."""
    grid = _Grid(folder, users_archive(data_dir), watch, own_methods or {}, say)
    grid.plan(runs)
    if grid.waiting or grid.to_fetch:
        workers = jobs or default_jobs()
        pending = [task.run for task in grid.waiting] + [
            run for runs in grid.to_fetch for run in runs
        ]
        with closing(
            DaskPool(scheduler) if scheduler else LocalPool(min(workers, len(pending)))
        ) as pool:
            if any(run.settings["estimator"] == "ImageClassifier" for run in pending):
                grid.devices = pool.submit(_in_worker, "device")
                if (
                    not jobs
                    and not scheduler
                    and shutil.which("nvidia-smi")
                    and grid.devices.result()[0]
                ):
                    grid.most_workers = _WORKERS_PER_GPU
            grid.work(pool)
    return grid.outcome


def _in_worker(function: str, *args: Any) -> Any:
    """Only the workers need to import the estimators."""
    from tsclass.experiments import worker

    return getattr(worker, function)(*args)


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@dataclass
class _Grid:
    folder: Path
    root: Path | None
    watch: bool
    own_methods: Mapping[str, Any]
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self.outcome, self.waiting, self.running = (
            Outcome(),
            deque[_Task](),
            dict[Future[Record], _Task](),
        )
        self.to_fetch, self.arrived = deque[list[Run]](), SimpleQueue[Any]()
        self.devices: Future[tuple[bool, str]] | None = None
        self.total = self.done = 0
        self.workers, self.most_workers, self.has_locks = 1, 2**31, True
        self.last_said = time.monotonic()
        self.weight_left, self.weight_done, self.seconds_done = 0.0, 10.0, 10.0

    def plan(self, runs: Iterable[Run]) -> None:
        by_dataset: dict[tuple[str, str], dict[Path, Run]] = {}
        for run in runs:
            by_dataset.setdefault((run.dataset, run.edition), {})[run.path(self.folder)] = run
        sizes = {}
        for (name, _), group in by_dataset.items():
            if local_source(name, self.root):
                self._add(
                    list(group.values()), load_run_data(next(iter(group.values())), self.root)
                )
            else:
                self.to_fetch.append(list(group.values()))
                info = described(name)
                sizes[name] = (
                    (info.n_train + info.n_test) * info.length * info.n_channels if info else 0
                )
        self.total += sum(map(len, self.to_fetch))
        self.say(f"{self.total} runs to make, {len(self.outcome.records)} already recorded.")
        if self.to_fetch:
            size = sum(sizes.values()) * _ZIP_BYTES_PER_POINT / 1e6
            known = (
                f", {'about' if all(sizes.values()) else 'over'} {size:,.{int(size < 10)}f} MB"
                * bool(size)
            )
            self.say(f"Downloading {count(len(sizes), 'set')}{known}; runs start as they arrive.")
            self.to_fetch = deque(
                sorted(self.to_fetch, key=lambda runs: sizes[runs[0].dataset] or np.inf)
            )
            threading.Thread(target=self._fetch, args=[list(self.to_fetch)], daemon=True).start()

    def _fetch(self, groups: list[list[Run]]) -> None:
        for runs in groups:
            self.arrived.put(data := load_run_data(runs[0], self.root))
            if isinstance(data, HostsDownError) or not self.to_fetch:
                return

    def _add(self, runs: list[Run], data: RunData | Exception) -> None:
        if isinstance(data, Exception):
            names = [runs[0].dataset]
            while isinstance(data, HostsDownError) and self.to_fetch:
                self.total -= len(self.to_fetch[0])
                names.append(self.to_fetch.popleft()[0].dataset)
            self.outcome.failures.append(f"{listed(names)}: {data}")
            self.say(
                f"FAILED {self.outcome.failures[-1] if self.root else listed(names) + ': no data'}"
            )
            return
        if data.is_other:
            self.say(f"Note: these values of {runs[0].dataset} are not the archive's.")
        tasks = []
        for run in runs:
            if record := reusable_record(run, data, self.folder, self.watch):
                self.outcome.records.append(record)
            else:
                tasks.append(_Task(run, data, usual_seconds(run, data)))
        self.total += len(tasks)
        self.weight_left += sum(task.weight for task in tasks)
        self.waiting = deque(sorted([*self.waiting, *tasks], key=lambda task: -task.weight))

    def work(self, pool: Pool) -> None:
        try:
            while self.waiting or self.running or self.to_fetch:
                while self.to_fetch and not self.arrived.empty():
                    self.total -= len(self.to_fetch[0])
                    self._add(self.to_fetch.popleft(), self.arrived.get())
                if self.devices and self.devices.done():
                    if not self.devices.exception():
                        self.say(self.devices.result()[1])
                    self.devices = None
                self.workers = min(pool.capacity(), self.most_workers)
                self._start_runs(pool)
                if not self.running and (self.waiting or self.to_fetch):
                    time.sleep(0.1)  # for a download, or for another process that holds the rest
                for future in wait(self.running, timeout=1, return_when=FIRST_COMPLETED).done:
                    self._finish(future)
                if time.monotonic() - self.last_said > _QUIET_SECONDS:
                    trouble = pool.trouble()
                    self._report(f"waiting: {trouble}" if trouble else "working", not trouble)
        finally:
            self.to_fetch.clear()
            for future, task in self.running.items():
                if future.done() and not future.cancelled() and not future.exception():
                    write_record(
                        replace(future.result(), is_other_data=task.data.is_other), self.folder
                    )
                self._release(task)

    def _start_runs(self, pool: Pool) -> None:
        held_elsewhere = []
        while self.waiting and len(self.running) + bool(self.devices) < self.workers:
            task = self.waiting.popleft()
            try:
                self._lock(task)
            except Timeout:
                held_elsewhere.append(task)
                continue
            except OSError as error:
                self._stop_starting(task, error)
                return
            if record := reusable_record(task.run, task.data, self.folder, self.watch):
                self._release(task)
                self.outcome.records.append(record)
                self._end(task, f"{task.run}: {record.accuracy:.3f}, by another run")
            else:
                task.attempts, task.started = task.attempts + 1, time.monotonic()
                data, own = task.data, self.own_methods.get(task.run.method)
                job = (
                    "make_run",
                    task.run,
                    data.splits,
                    data.fingerprint,
                    self.watch,
                    own,
                    data.declared_classes,
                )
                self.running[pool.submit(_in_worker, *job)] = task
        self.waiting.extend(held_elsewhere)

    def _lock(self, task: _Task) -> None:
        name = ".".join(task.run.path(Path()).with_suffix("").parts)
        try:
            if self.has_locks:
                (lock := FileLock(self.folder / ".locks" / name, timeout=0)).acquire()
                task.lock = lock
        except (OSError, NotImplementedError) as error:
            if getattr(error, "errno", errno.ENOSYS) not in _NO_LOCKS:
                raise
            self.has_locks = False
            self.say("Note: this file system has no locks, so two commands cannot share the work.")

    def _release(self, task: _Task) -> None:
        if task.lock:
            task.lock.release()

    def _finish(self, future: Future[Record]) -> None:
        task = self.running[future]
        try:
            record = replace(future.result(), is_other_data=task.data.is_other)
        except BrokenProcessPool:
            if task.attempts == 1:
                self.waiting.appendleft(task)
                self._report(f"{task.run}: its worker died; trying once more")
            else:
                self._fail(task, "its worker died twice, perhaps for lack of memory")
        except (Exception, SystemExit) as error:  # whatever one run raises, the others go on
            self._fail(task, f"{type(error).__name__}: {error}")
        else:
            self.outcome.records.append(record)
            self.weight_done += task.weight
            self.seconds_done += record.seconds
            try:
                write_record(record, self.folder)
            except OSError as error:
                self._stop_starting(task, error)
            self._end(task, f"{task.run}: {record.accuracy:.3f} in {in_words(record.seconds)}")
        del self.running[future]
        self._release(task)

    def _stop_starting(self, task: _Task, error: OSError) -> None:
        """Hours of work that cannot be stored are worse than an early stop."""
        self.waiting.clear()
        self.to_fetch.clear()
        self.outcome.failures.append(
            f"{task.run}: its record cannot be written, so no more runs will start: {error}"
        )
        self._report(f"FAILED {self.outcome.failures[-1]}")

    def _fail(self, task: _Task, reason: str) -> None:
        self.outcome.failures.append(f"{task.run}: {reason}")
        self._end(task, f"FAILED {self.outcome.failures[-1]}")

    def _end(self, task: _Task, event: str) -> None:
        self.done, self.weight_left = self.done + 1, self.weight_left - task.weight
        self._report(event)

    def _report(self, event: str, with_forecast: bool = True) -> None:
        self.last_said = time.monotonic()
        if with_forecast and self.waiting and not self.to_fetch:
            event += f"; about {in_words(self._seconds_left())} left"
        self.say(f"[{self.done}/{self.total}] {event}")

    def _seconds_left(self) -> float:
        """At the pace of the finished runs, or slower where those under way are overdue."""
        busy = [task for future, task in self.running.items() if not future.done()]
        spent = sum(time.monotonic() - task.started for task in busy)
        pace = max(
            self.seconds_done / self.weight_done,
            (self.seconds_done + spent) / (self.weight_done + sum(task.weight for task in busy)),
        )
        return self.weight_left * pace / self.workers
