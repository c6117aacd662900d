"""Run records: one JSON file per method, data set, seed and settings. All that reports read."""

import base64
import hashlib
import json
import re
import zlib
from array import array
from dataclasses import dataclass, field, replace
from operator import eq
from pathlib import Path
from typing import Any

from tsclass._core.atomic import write_atomically
from tsclass._core.resources import RECORDED
from tsclass.data.archive.catalogue import described
from tsclass.methods import Settings

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Run:
    """One run to make."""

    method: str
    dataset: str
    edition: str
    seed: int
    settings: Settings
    resample: int = field(default=0, kw_only=True)

    def __str__(self) -> str:
        resample = f", resample {self.resample}" * bool(self.resample)
        return f"{self.method} on {self.dataset}{resample}, seed {self.seed}"

    def path(self, folder: Path) -> Path:
        """The name holds a digest of the settings, so a trial run never replaces a real one."""
        resample = f".r{self.resample}" * bool(self.resample)
        name = f"{file_name(self.dataset)}{resample}.{digest(self.settings)}.{self.seed}.json"
        return folder / self.edition / file_name(self.method) / name


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:8]


def file_name(text: str) -> str:
    """A user's name for a method, made safe as one part of a path."""
    safe = re.sub(r"[^\w.+ -]|^[. ]|[. ]$", "_", text[:80])
    return safe if safe == text else f"{safe}-{digest(text)}"


@dataclass(frozen=True)
class Record(Run):
    """One run, made. docs/experiments.md describes the fields."""

    accuracy: float
    n_test: int
    classes: list[Any]
    packed_predictions: str
    data_fingerprint: str
    seconds: float
    cpu_seconds: float
    learned: dict[str, Any]
    versions: dict[str, str]
    hardware: dict[str, Any]
    test_curve: list[int] = field(default_factory=list)
    packed_truth: str = ""
    packed_probabilities: str = ""
    fit_seconds: float | None = None
    is_other_data: bool = False

    @property
    def predictions(self) -> list[Any]:
        """The label given to each test case."""
        return [self.classes[code] for code in unpack(self.packed_predictions)]

    def is_consistent(self) -> bool:
        """Whether the accuracy is that of the predictions, as far as the record can show."""
        predicted, right = unpack(self.packed_predictions), self.accuracy * self.n_test
        if len(predicted) != self.n_test or max(predicted) >= len(self.classes):
            return False
        least, most = 0, self.n_test
        if self.packed_truth:
            least = most = sum(map(eq, predicted, unpack(self.packed_truth), strict=True))
        elif (info := described(self.dataset)) and len(info.labels) == len(self.classes):
            counts = info.test_counts if self.n_test == info.n_test else info.train_counts
            pairs = [(predicted.count(code), count) for code, count in enumerate(counts)]
            least, most = max(map(sum, pairs)) - self.n_test, sum(map(min, pairs))
        return max(least, 0) <= round(right) <= most and abs(right - round(right)) < 1e-6


def pack(values: Any, kind: str = "H") -> str:
    """16-bit integers, or with "f" 32-bit floats, deflated, in base 64."""
    return base64.b64encode(zlib.compress(array(kind, values), 6 if kind == "H" else 1)).decode()


def unpack(text: str, kind: str = "H") -> array[Any]:
    return array(kind, zlib.decompress(base64.b64decode(text)))


def write_record(record: Record, folder: Path) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **vars(record)})
    with write_atomically(record.path(folder)) as file:
        file.write(f"{text}\n".encode())


def read_record(run: Run, folder: Path) -> Record | None:
    """The record of `run`, or None where it is missing, damaged or of another run."""
    if folder == RECORDED:
        from tsclass.experiments.recorded import find_recorded

        return find_recorded(run)
    record = open_record(run.path(folder))
    return record if record and record.path(folder) == run.path(folder) else None


def open_record(path: Path) -> Record | None:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format_version")
        if version <= FORMAT_VERSION:
            return record if (record := Record(**fields)).is_consistent() else None
    except (
        FileNotFoundError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        zlib.error,
    ):
        return None
    raise ValueError(
        f"{path} has record format {version}, from a newer tsclass; this one reads formats up to "
        f"{FORMAT_VERSION}. Upgrade tsclass, or choose another --out."
    )


def read_seeds(folder: Path, first: Run) -> list[Record]:
    """The records of `first` and its later seeds, up to one that is missing or of other data."""
    records: list[Record] = []
    while record := read_record(replace(first, seed=first.seed + len(records)), folder):
        if records and record.data_fingerprint != records[0].data_fingerprint:
            break
        records.append(record)
    return records
