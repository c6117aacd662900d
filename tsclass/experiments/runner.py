"""Runs a grid of cells: skips what is recorded, starts the longest first, and survives faults."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from tsclass.data.archive.load import load_dataset
from tsclass.experiments.forecast import Forecast, in_words, rough_seconds
from tsclass.experiments.pools import DaskPool, LocalPool, Pool, default_jobs
from tsclass.experiments.records import Record, Run, read_record, write_record
from tsclass.experiments.worker import Splits, fingerprint, make_run
from tsclass.progress import say

_QUIET_SECONDS = 60


@dataclass
class Outcome:
    """The records of the cells that are done, by this run or an earlier one, and what failed."""

    records: list[Record] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@dataclass
class _Task:
    cell: Run
    splits: Splits
    data_fingerprint: str
    rough_seconds: float
    lock: FileLock
    watch: bool
    started: float = 0.0
    attempts: int = 0

    def recorded(self, folder: Path) -> Record | None:
        record = read_record(self.cell, folder)
        if record and record.data_fingerprint == self.data_fingerprint:
            return record if record.test_curve or not self.watch else None
        return None


def run_grid(
    cells: Iterable[Run],
    folder: Path,
    *,
    data_dir: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: bool = False,
    say: Callable[[str], None] = say,
) -> Outcome:
    """Make sure that `folder` holds a record of each cell. One failure does not stop the rest."""
    run = _Grid(folder, say)
    run.plan(cells, data_dir, watch)
    if run.waiting:
        workers = min(jobs or default_jobs(), len(run.waiting))
        with closing(DaskPool(scheduler) if scheduler else LocalPool(workers)) as pool:
            run.work(pool)
    return run.outcome


class _Grid:
    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self.folder, self.say = folder, say
        self.outcome, self.forecast = Outcome(), Forecast()
        self.waiting: deque[_Task] = deque()
        self.running: dict[Future[Record], _Task] = {}
        self.total, self.workers, self.last_said = 0, 1, time.monotonic()

    def plan(self, cells: Iterable[Run], data_dir: Path | None, watch: bool) -> None:
        by_dataset: dict[tuple[str, str], dict[Path, Run]] = {}
        for cell in cells:
            by_dataset.setdefault((cell.dataset, cell.edition), {})[cell.path(self.folder)] = cell
        tasks = []
        for (dataset, edition), group in by_dataset.items():
            try:
                splits = load_dataset(dataset, edition=edition, data_dir=data_dir)
            except (OSError, ValueError) as error:
                self.outcome.failures.append(f"{dataset}: {error}")
                self.say(f"FAILED {self.outcome.failures[-1]}")
                continue
            digest, sizes = fingerprint(splits), (len(splits[1]), len(splits[3]), splits[0][0].size)
            for path, cell in group.items():
                name = f"{edition}.{cell.method}.{path.stem}"
                lock = FileLock(self.folder / ".locks" / name, timeout=0)
                task = _Task(cell, splits, digest, rough_seconds(cell, *sizes), lock, watch)
                if record := task.recorded(self.folder):
                    self.outcome.records.append(record)
                else:
                    tasks.append(task)
        self.waiting.extend(sorted(tasks, key=lambda task: -task.rough_seconds))
        self.total = len(tasks)
        self.say(f"{len(tasks)} runs to make, {len(self.outcome.records)} already recorded.")

    def work(self, pool: Pool) -> None:
        try:
            while self.waiting or self.running:
                self.workers = pool.capacity()
                self._start_runs(pool)
                if not self.running and self.waiting:
                    time.sleep(0.5)  # another run holds all that is left
                for future in wait(self.running, timeout=1, return_when=FIRST_COMPLETED).done:
                    self._finish(future)
                if time.monotonic() - self.last_said > _QUIET_SECONDS:
                    self._report("working")
        finally:
            for future, task in self.running.items():
                if future.done() and not future.cancelled() and not future.exception():
                    write_record(future.result(), self.folder)
                task.lock.release()

    def _start_runs(self, pool: Pool) -> None:
        held_elsewhere = []
        while self.waiting and len(self.running) < self.workers:
            task = self.waiting.popleft()
            try:
                task.lock.acquire()
            except Timeout:
                held_elsewhere.append(task)
                continue
            except OSError as error:
                self._stop_starting(task, error)
                return
            if record := task.recorded(self.folder):
                task.lock.release()
                self.outcome.records.append(record)
                self._report(f"{task.cell}: {record.accuracy:.3f}, by another run")
            else:
                task.started, task.attempts = time.monotonic(), task.attempts + 1
                future = pool.submit(
                    make_run, task.cell, task.splits, task.data_fingerprint, task.watch
                )
                self.running[future] = task
        self.waiting.extend(held_elsewhere)

    def _finish(self, future: Future[Record]) -> None:
        task = self.running[future]
        try:
            record = future.result()
        except BrokenProcessPool:
            del self.running[future]
            if task.attempts == 1:
                self.waiting.appendleft(task)
                self._report(f"{task.cell}: its worker died; trying once more")
            else:
                self._fail(task, "its worker died twice, perhaps for lack of memory")
        except Exception as error:  # whatever one cell raises, the others go on
            del self.running[future]
            self._fail(task, f"{type(error).__name__}: {error}")
        else:
            self._keep(record, task)
            del self.running[future]
            self._report(f"{task.cell}: {record.accuracy:.3f} in {in_words(record.seconds)}")
        finally:
            task.lock.release()

    def _keep(self, record: Record, task: _Task) -> None:
        self.outcome.records.append(record)
        self.forecast.observe(record.method, task.rough_seconds, time.monotonic() - task.started)
        try:
            write_record(record, self.folder)
        except OSError as error:
            self._stop_starting(task, error)

    def _stop_starting(self, task: _Task, error: OSError) -> None:
        """Hours of work that cannot be stored are worse than an early stop."""
        self.total -= len(self.waiting)
        self.waiting.clear()
        self._fail(task, f"its record cannot be written, so no more runs will start: {error}")

    def _fail(self, task: _Task, reason: str) -> None:
        self.outcome.failures.append(f"{task.cell}: {reason}")
        self._report(f"FAILED {self.outcome.failures[-1]}")

    def _report(self, event: str) -> None:
        now = self.last_said = time.monotonic()
        unfinished = [(t.cell.method, t.rough_seconds, 0.0) for t in self.waiting]
        unfinished += [
            (t.cell.method, t.rough_seconds, now - t.started) for t in self.running.values()
        ]
        left = in_words(self.forecast.seconds_left(unfinished, self.workers))
        outlook = f"; about {left} left" if unfinished else ""
        self.say(f"[{self.total - len(unfinished)}/{self.total}] {event}{outlook}")
