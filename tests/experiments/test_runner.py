"""The grid runner: what it reuses, and how it meets each fault."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import psutil
import pytest
from helpers import waves

from tsclass.experiments import pools, runner
from tsclass.experiments.records import Run, read_record
from tsclass.experiments.runner import run_grid
from tsclass.methods import settings_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def write_set(folder, name="Waves", seed=0):
    for split, (X, y) in (("TRAIN", waves(seed=seed)), ("TEST", waves(seed=seed + 1))):
        np.savetxt(folder / f"{name}_{split}.tsv", np.c_[y, X], delimiter="\t")


def one(method="euclid", dataset="Waves", seed=0, **changes):
    return Run(method, dataset, "current", seed, settings_for(method, changes))


@pytest.fixture
def run(tmp_path):
    write_set(tmp_path)

    def run(*runs, out="records", **options):
        said = []
        options = {"data_dir": tmp_path, "jobs": 1, "say": said.append} | options
        outcome = run_grid(runs, tmp_path / out, **options)
        outcome.said = said
        return outcome

    return run


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_rerun_redoes_only_what_is_damaged_or_different(run, tmp_path):
    runs = [one(), one("dtw"), one("lcss")]
    record = run(*runs).records[0]
    assert record.accuracy == np.mean(np.array(record.predictions) == waves(seed=1)[1])
    assert run(*runs).said == ["0 runs to make, 3 already recorded."]

    damaged = runs[0].path(tmp_path / "records")
    damaged.write_bytes(damaged.read_bytes()[:-40])
    assert run(*runs, one("dtw", radius=1)).said[0] == "2 runs to make, 2 already recorded."
    assert all(read_record(each, tmp_path / "records") for each in runs)

    write_set(tmp_path, seed=5)
    assert run(runs[0]).said[0] == "1 runs to make, 0 already recorded."


@pytest.mark.parametrize(("spent", "forecast"), [(5, "2 min"), (1190, "2.0 h")])
def test_an_overdue_run_lengthens_the_forecast(tmp_path, spent, forecast):
    said = []
    grid = runner._Grid(tmp_path, None, False, {}, said.append)
    grid.running[Future()] = runner._Task(one(), None, 10, started=time.monotonic() - spent)
    grid.waiting.append(runner._Task(one("dtw"), None, 110))
    grid.weight_left = 120
    grid._report("working")
    assert said == [f"[0/0] working; about {forecast} left"]


def test_a_newer_record_is_not_overwritten(run, tmp_path):
    path = one().path(tmp_path / "records")
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"format_version": 3}))
    with pytest.raises(ValueError, match="record format 3, from a newer tsclass"):
        run(one())


def test_failed_runs_are_reported_and_jobs_do_not_change_results(run):
    good = [one("rp1-fcn", seed=seed, epochs=2, image__size=16) for seed in (0, 1)]
    diverging = one("rp1-fcn", epochs=5, image__size=16, learning_rate=1e30)
    alone = run(diverging, one(dataset="Absent"), *good)
    assert [failure[:7] for failure in alone.failures] == ["Absent:", "rp1-fcn"]
    assert "non-finite loss" in alone.failures[1]
    shared = run(*good[::-1], out="other", jobs=2)
    results = [
        sorted((r.seed, r.predictions, r.learned["final_loss"]) for r in outcome.records)
        for outcome in (alone, shared)
    ]
    assert len(results[0]) == 2
    assert results[0] == results[1]
    assert alone.records[0].learned["precision"] in ("float32", "bfloat16")


def test_a_full_disk_stops_the_run_and_keeps_what_is_done(run, tmp_path, monkeypatch):
    run(one())

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    outcome = run(one(), one("dtw"), one("lcss"))
    assert "No space left on device" in outcome.failures[0]
    assert len(outcome.records) == 2  # the unwritten result still reaches the table
    assert list((tmp_path / "records" / "current").glob("*/*")) == [
        one().path(tmp_path / "records")
    ]


def test_a_killed_worker_is_replaced_and_its_cell_redone(run, monkeypatch):
    submit, killed = pools.LocalPool.submit, []

    def submit_and_kill(pool, *args):
        future = submit(pool, *args)
        if not killed:
            killed.extend(
                p for p in psutil.Process().children() if "popen_loky" in str(p.cmdline())
            )
            killed[0].kill()
        return future

    monkeypatch.setattr(pools.LocalPool, "submit", submit_and_kill)
    outcome = run(one(), one("dtw"))
    assert (len(outcome.records), outcome.failures) == (2, [])
    assert any("its worker died" in line for line in outcome.said)


def test_a_worker_that_holds_too_much_memory_is_replaced(monkeypatch):
    pool = pools.LocalPool(1)
    first, second = (pool.submit(os.getpid).result() for _ in range(2))
    pool._most_bytes = 1
    third = pool.submit(os.getpid).result()
    pool.close()
    assert first == second != third
    assert not psutil.pid_exists(first)


def start_table(out, *options):
    command = [sys.executable, "-m", "tsclass", "reproduce", "table2", "--out", out, *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and so would its children.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = psutil.Popen(command, text=True, start_new_session=True, **pipes)
    signal.signal(signal.SIGINT, before)
    return process


@posix_only
@pytest.mark.parametrize("stop", ["ctrl-c", "kill -9"])
def test_a_stopped_run_keeps_its_records_and_leaves_no_workers(tmp_path, stop):
    options = ("--datasets", "Coffee", "--methods", "euclid,fcn-1d", "--jobs", "2")
    process = start_table(tmp_path, *options, "--epochs", "100000")
    try:
        assert any("euclid on Coffee" in line for line in process.stderr)
        workers = process.children(recursive=True)
    finally:
        os.killpg(process.pid, signal.SIGINT) if stop == "ctrl-c" else process.kill()
    errors = process.communicate(timeout=120)[1]
    if stop == "ctrl-c":
        assert (process.returncode, errors.strip()) == (130, "tsclass: interrupted.")
    assert len(workers) >= 2
    wait_for(lambda: not any(map(is_alive, workers)))
    assert read_record(replace(one(), dataset="Coffee", edition="2015"), tmp_path / "records")


def test_two_runs_in_one_folder_share_the_work(tmp_path):
    processes = [start_table(tmp_path, "--methods", "euclid,dtw", "--jobs", "1") for _ in range(2)]
    (first, said_1), (second, said_2) = (process.communicate(timeout=300) for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first == second
    made = [x for x in (said_1 + said_2).splitlines() if "seed 0" in x and "another" not in x]
    assert len(made) == len(list(tmp_path.glob("records/2015/*/*"))) == 6


def test_a_cluster_that_loses_a_worker_gives_the_same_records(run, tmp_path, monkeypatch):
    from distributed import LocalCluster

    runs = [one(method, seed=seed) for method in ("cte", "dtw") for seed in range(4)]
    local = run(*runs, out="local")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command += ["--dashboard-address", "127.0.0.1:0"]  # its status pages ignore --host
        (tmp_path / "elsewhere").mkdir()
        workers = [subprocess.Popen(command, cwd=tmp_path / "elsewhere") for _ in range(2)]
        start_cells = runner._Grid._start_runs

        def start_and_kill(grid, pool):
            start_cells(grid, pool)
            if workers[0].poll() is None:
                wait_for(lambda: all(w.processing for w in cluster.scheduler.workers.values()))
                workers[0].kill()
                workers[0].wait()

        try:
            cluster.wait_for_workers(2, timeout=120)
            monkeypatch.setattr(runner._Grid, "_start_runs", start_and_kill)
            remote = run(*runs, out="remote", scheduler=cluster.scheduler_address)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    results = [sorted((str(r), r.predictions) for r in o.records) for o in (local, remote)]
    assert remote.failures == []
    assert len(results[0]) == 8
    assert results[0] == results[1]


def test_a_file_system_without_locks_still_runs(run, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(runner.FileLock, "acquire", no_locks)
    outcome = run(one(), one("dtw"))
    assert (len(outcome.records), outcome.failures) == (2, [])
    assert sum("no locks" in line for line in outcome.said) == 1


def test_a_cluster_says_why_it_waits_and_renews_its_one_thread_workers():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        threads_per_worker=1,
        memory_limit="2GB",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        pool = pools.DaskPool(cluster.scheduler_address)
        assert pool.trouble() == "the cluster has no worker"
        cluster.scale(1)
        assert pool.submit(os.getenv, "NUMBA_NUM_THREADS").result() == "1"
        first, second = (pool.submit(os.getpid).result() for _ in range(2))
        pool.submit(exec, "import sys; sys.leak = b'1' * 10**9").result()
        assert first == second != pool.submit(os.getpid).result()
        assert pool.trouble() == ""
        pool.close()
