"""Peak memory of the largest jobs, each in a process of its own. Linux only.

python benchmarks/memory.py [JOB ...]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import psutil
from shared import print_header, print_row

import tsclass
from tsclass.cli.main import main
from tsclass.experiments.records import Run
from tsclass.experiments.worker import make_run
from tsclass.methods import settings_for


def walks(count, length):
    rng = np.random.default_rng(0)
    return rng.standard_normal((count, length)).cumsum(axis=1), np.arange(count) % 7


def long_image():
    """One series of a million points to 50 x 50"""
    tsclass.RecurrencePlot().fit_transform(walks(1, 1_000_000)[0])


def predict_filters():
    """`rp-filters` predicts 100,000 series of 100 points"""
    tsclass.make_classifier("rp-filters").fit(*walks(70, 100)).predict(walks(100_000, 100)[0])


def predict_resnet():
    """`rp1-resnet` predicts 100,000 series of 100 points"""
    model = tsclass.make_classifier("rp1-resnet", epochs=1).fit(*walks(70, 100))
    model.predict(walks(100_000, 100)[0])


def fit_filters():
    """`rp-filters` trains on 100,000 series of 100 points"""
    tsclass.make_classifier("rp-filters").fit(*walks(100_000, 100))


def largest_run():
    """One epoch of `rp1-fcn` at 200 x 200, on as many series as ElectricDevices has"""
    settings = settings_for("rp1-fcn", {"image__size": 200, "epochs": 1})
    make_run(Run("rp1-fcn", "", "", 0, settings), (*walks(8926, 96), *walks(7711, 96)), "")


def many_fits():
    """200 small network fits in one worker"""
    settings, held = settings_for("fcn-1d", {"epochs": 1}), []
    for seed in range(200):
        make_run(Run("fcn-1d", "", "", seed, settings), (*walks(14, 100), *walks(14, 100)), "")
        held.append(psutil.Process().memory_info().rss / 1e9)
    return f"; holds {held[9]:.2f} GB after 10 and {held[-1]:.2f} GB after 200"


def predict_recording(rows=10_000_000):
    """`tsclass predict` on a CSV file of ten million rows and three channels"""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, count in (("train", 20_000), ("new", rows)):
            subprocess.run([sys.executable, "-c", WRITE_RECORDING, name, str(count)], check=True)
        fit = "-m tsclass fit train.csv --window 256 --out m.tsc"
        subprocess.run([sys.executable, *fit.split()], check=True, capture_output=True)
        with Path("labels.csv").open("w") as file, redirect_stdout(file):
            main(["predict", "m.tsc", "new.csv"])


def predict_short_recording():
    """The same with one million rows"""
    predict_recording(1_000_000)


WRITE_RECORDING = """
import sys, numpy as np, pyarrow as pa, pyarrow.csv
time = np.arange(int(sys.argv[2]))
columns = dict(zip("xyz", np.random.default_rng(0).normal(size=(3, len(time))).round(4)))
columns |= {"label": time // 1000 % 2} if sys.argv[1] == "train" else {}
pa.csv.write_csv(pa.table({"time": time / 100} | columns), sys.argv[1] + ".csv")
"""
JOBS = (
    predict_recording,
    predict_short_recording,
    long_image,
    predict_filters,
    predict_resnet,
    fit_filters,
    largest_run,
    many_fits,
)

if __name__ == "__main__":
    os.environ |= {f"TF_NUM_{kind}OP_THREADS": "1" for kind in ("INTRA", "INTER")}  # as in a worker
    if len(sys.argv) == 2:
        job = {job.__name__: job for job in JOBS}[sys.argv[1]]
        remark = job()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        print_row(job.__doc__ + (remark or ""), f"{peak:.2f}", f"{time.process_time():.0f}")
    else:
        print_header("job", "peak (GB)", "CPU seconds")
        for name in sys.argv[1:] or [job.__name__ for job in JOBS]:
            subprocess.run([sys.executable, __file__, name], check=True)
