"""What a worker does with one cell, on this machine or on a cluster."""

import gc
import hashlib
import os
import platform
import sys
import time
from typing import Any

import numpy as np

import tsclass
from tsclass._core.hardware import cpu_name
from tsclass.experiments.records import Record, Run, pack_predictions
from tsclass.methods import build

# X_train, y_train, X_test, y_test
Splits = tuple[Any, np.ndarray, Any, np.ndarray]

_CURVE_POINTS = 50
_LIBRARIES = ("numpy", "numba", "sklearn")
_LIBRARIES_OF = {
    "ImageClassifier": ("keras", "tensorflow", "jax"),
    "TSBFClassifier": ("pyts",),
    "NearestNeighborClassifier": ("tslearn",),
}


def fingerprint(splits: Splits) -> str:
    """A digest of the values and of which cases share a class, whatever the classes are called."""
    X_train, y_train, X_test, y_test = splits
    digest = hashlib.sha256(f"{len(y_train)} {len(y_test)}".encode())
    for case in (*X_train, *X_test):
        digest.update(str(case.shape).encode())
        digest.update(np.nan_to_num(case, nan=np.inf) + 0.0)  # one NaN and one zero
    codes = np.unique(np.concatenate([y_train, y_test]), return_inverse=True)[1]
    digest.update(codes.astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def make_run(cell: Run, splits: Splits, data_fingerprint: str, watch: bool = False) -> Record:
    """Train on the training split, predict the test split, and describe the run.

    With `watch`, a network is also tested along the way, for the epoch study alone.
    """
    # Sums over threads round differently, so a network's result would depend on the core count.
    for name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"):
        os.environ[name] = "1"
    from threadpoolctl import threadpool_limits

    X_train, y_train, X_test, y_test = splits
    model = build(cell.settings, cell.seed)
    is_network = cell.settings["estimator"] == "ImageClassifier"
    if is_network:
        from tsclass._keras import backend

        backend.make_repeatable()
    started, cpu_started = time.perf_counter(), time.process_time()
    watching, curve = {}, np.empty(0)
    if watch:
        every = max(1, model.epochs // _CURVE_POINTS)
        watching = {"validation_data": (X_test, y_test), "validation_freq": every}
    with threadpool_limits(1):
        codes = model.fit(X_train, y_train, **watching).predict_proba(X_test).argmax(axis=1)
    if watch:
        curve = model.history_["val_accuracy"][every - 1 :: every] * len(y_test)
    record = Record(
        **vars(cell),
        accuracy=float(np.mean(model.classes_[codes] == y_test)),
        n_test=len(y_test),
        classes=model.classes_.tolist(),
        packed_predictions=pack_predictions(codes.tolist()),
        data_fingerprint=data_fingerprint,
        seconds=round(time.perf_counter() - started, 2),
        cpu_seconds=round(time.process_time() - cpu_started, 2),
        learned=_learned_scalars(getattr(model, "image_", model)) | _learned_scalars(model),
        versions=_versions(cell.settings["estimator"]),
        hardware={
            "cpu": cpu_name(),
            "system": platform.system(),
            "gpu": backend.gpu_name() if is_network else None,
        },
        test_curve=curve.round().astype(int).tolist(),
    )
    del model
    if is_network:
        backend.keras.utils.clear_session(free_memory=False)
        gc.collect()
    return record


def _learned_scalars(estimator: Any) -> dict[str, Any]:
    """What the estimator chose for itself, such as the delay or the precision."""
    return {
        name.rstrip("_"): value
        for name, value in vars(estimator).items()
        if name.endswith("_") and isinstance(value, int | float | str)
        if name not in ("n_channels_", "n_features_in_", "shortest_")
    }


def _versions(estimator: str) -> dict[str, str]:
    names = (*_LIBRARIES, *_LIBRARIES_OF.get(estimator, ()))
    loaded = {name: sys.modules[name].__version__ for name in names if name in sys.modules}
    return {"tsclass": tsclass.__version__, "python": platform.python_version(), **loaded}
