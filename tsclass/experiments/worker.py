"""What a worker does with one run, on this machine or on a cluster."""

import gc
import platform
import sys
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

import tsclass
from tsclass._core.estimator import SeriesClassifier
from tsclass._core.hardware import cpu_name
from tsclass.data.archive.resamples import resample_splits
from tsclass.experiments.own_methods import OwnMethod, fit_and_feed
from tsclass.experiments.records import Record, Run, pack
from tsclass.methods import build

# X_train, y_train, X_test, y_test
Splits = tuple[Any, np.ndarray, Any, np.ndarray]

CURVE_POINTS = 50
_LIBRARIES = ("numpy", "numba", "sklearn")
_LIBRARIES_OF = {
    "ImageClassifier": ("keras", "tensorflow", "jax"),
    "NearestNeighborClassifier": ("tslearn",),
}


def make_run(
    run: Run,
    splits: Splits,
    data_fingerprint: str,
    watch: bool = False,
    own: OwnMethod | None = None,
    declared_classes: Sequence[str] = (),
) -> Record:
    """Train on the training split, predict the test split, and describe the run.

    With `watch`, a network is also tested along the way, for the epoch study alone.
    """
    X_train, y_train, X_test, y_test = resample_splits(splits, run.resample, declared_classes)
    model = own.build(run.seed) if own else build(run.settings, run.seed)
    is_network = run.settings["estimator"] == "ImageClassifier"
    if is_network:
        from tsclass._keras import backend
    classes, curve = np.unique(np.concatenate([y_train, y_test])), np.empty(0)
    with _thread_pools(len(sys.modules)).limit(limits=1):
        started, cpu_started = time.perf_counter(), time.process_time()
        if watch:
            every = max(1, model.epochs // CURVE_POINTS)
            model.fit(X_train, y_train, validation_data=(X_test, y_test), validation_freq=every)
            curve = model.history_["val_accuracy"][every - 1 :: every] * len(y_test)
        else:
            X_test = fit_and_feed(model, X_train, y_train, X_test)
        fitted = time.perf_counter()
        codes, probabilities = _predict(model, X_test, classes, np.unique(y_train))
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    truth = np.searchsorted(classes, y_test)
    record = Record(
        **vars(run),
        accuracy=float(np.mean(codes == truth)),
        n_test=len(y_test),
        classes=classes.tolist(),
        packed_predictions=pack(codes.tolist()),
        data_fingerprint=data_fingerprint,
        seconds=round(seconds, 3),
        cpu_seconds=round(cpu_seconds, 3),
        learned=_learned_scalars(getattr(model, "image_", None) or model) | _learned_scalars(model),
        versions=_versions(run.settings["estimator"]),
        hardware={
            "cpu": cpu_name(),
            "system": platform.system(),
            "gpu": backend.gpu_name() if is_network else None,
        },
        test_curve=curve.round().astype(int).tolist(),
        packed_truth=pack(truth.tolist()),
        packed_probabilities="" if probabilities is None else pack(probabilities.tobytes(), "f"),
        fit_seconds=round(fitted - started, 3),
    )
    del model
    if is_network:
        backend.keras.utils.clear_session(free_memory=False)
        gc.collect()
    return record


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the pools takes longer than a small run, so it is done only after an import."""
    return ThreadpoolController()


def _predict(
    model: Any, X: Any, classes: np.ndarray, trained: np.ndarray
) -> tuple[np.ndarray, Any]:
    """Each case's position in `classes`, and float32 probabilities if the model has any."""
    columns, probabilities = np.searchsorted(classes, getattr(model, "classes_", trained)), None
    if hasattr(model, "predict_proba"):
        shares = model.predict_proba(X)
        probabilities = np.zeros((len(X), len(classes)), np.float32)
        probabilities[:, columns] = shares
        if isinstance(model, SeriesClassifier):
            is_one_hot = type(model).__name__ == "NearestNeighborClassifier"
            return columns[shares.argmax(axis=1)], None if is_one_hot else probabilities
    labels = np.asarray(model.predict(X))
    if labels.shape != (len(X),) or not np.isin(labels, classes).all():
        raise ValueError("predict must give one of the training labels for each series.")
    return np.searchsorted(classes, labels), probabilities


def device() -> tuple[bool, str]:
    """Whether networks run on a GPU, and a sentence on it."""
    from tsclass._keras import backend

    return backend.ON_GPU, backend.describe_device()


def _learned_scalars(estimator: Any) -> dict[str, Any]:
    """What the estimator chose for itself, such as the delay or the precision."""
    return {
        name.rstrip("_"): value
        for name, value in getattr(estimator, "__dict__", {}).items()
        if name.endswith("_") and isinstance(value, int | float | str)
        if name not in ("n_channels_", "n_features_in_", "shortest_")
    }


def _versions(estimator: str) -> dict[str, str]:
    names = (*_LIBRARIES, *_LIBRARIES_OF.get(estimator, ()))
    loaded = {name: sys.modules[name].__version__ for name in names if name in sys.modules}
    return {"tsclass": tsclass.__version__, "python": platform.python_version(), **loaded}
