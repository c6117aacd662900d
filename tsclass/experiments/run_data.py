"""The data of a run: loading it, and what it tells about the run's cost and earlier records."""

import hashlib
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tsclass._core.resources import RECORDED
from tsclass.data.archive.catalogue import described
from tsclass.data.archive.editions import OtherDataWarning
from tsclass.data.archive.load import Dataset as Splits
from tsclass.data.archive.load import declared_classes, load_dataset
from tsclass.experiments.records import Record, Run, pack, read_record
from tsclass.methods import METHODS


@dataclass
class RunData:
    splits: Splits
    fingerprint: str
    is_other: bool
    declared_classes: list[str]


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


def load_run_data(run: Run, root: Path | None) -> RunData | Exception:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", OtherDataWarning)
            splits = load_dataset(run.dataset, edition=run.edition, data_dir=root)
    except Exception as error:  # it is reported as this set's failure
        return error
    is_other = any(warning.category is OtherDataWarning for warning in caught)
    declared = declared_classes(run.dataset, root) if splits[1].dtype.kind == "U" else []
    return RunData(splits, fingerprint(splits), is_other, declared)


def reusable_record(run: Run, data: RunData, folder: Path, watch: bool) -> Record | None:
    """The record in `folder`, if it is of these very values and has any curve that is wanted."""
    record = read_record(run, folder)
    if (
        not record
        or record.data_fingerprint != data.fingerprint
        or (watch and not record.test_curve)
    ):
        return None
    if not record.packed_truth:  # format 1 could not be checked without the data
        if np.mean(np.array(record.predictions) == data.splits[3]) != record.accuracy:
            return None
        truth = np.searchsorted(record.classes, data.splits[3])
        record = replace(record, packed_truth=pack(truth.tolist()))
    return replace(record, is_other_data=data.is_other)


def usual_seconds(run: Run, data: RunData) -> float:
    """What the recorded run took, or else a guess from the size. It orders and forecasts work."""
    if (info := described(run.dataset)) and run.method in METHODS:
        usual = METHODS[run.method].settings
        for edition in ("2015", "current"):
            if known := read_record(Run(run.method, info.name, edition, 0, usual), RECORDED):
                return 0.1 + known.cpu_seconds * run.settings.get("epochs", 1) / usual.get(
                    "epochs", 1
                )
    X_train, _, X_test, _ = data.splits
    return 0.1 + 1e-5 * len(X_train) * (30 * run.settings.get("epochs", 0) + X_test[0].size)
