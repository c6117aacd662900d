"""Run records: one JSON file per method, data set, seed and settings. All that reports read."""

import base64
import hashlib
import json
import zlib
from array import array
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tsclass._core.atomic import write_atomically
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

    def __str__(self) -> str:
        return f"{self.method} on {self.dataset}, seed {self.seed}"

    def path(self, folder: Path) -> Path:
        """The name holds a digest of the settings, so a trial run never replaces a real one."""
        digest = hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()
        return folder / self.edition / self.method / f"{self.dataset}.{digest[:8]}.{self.seed}.json"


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

    @property
    def predictions(self) -> list[Any]:
        """The label given to each test case."""
        codes = array("H", zlib.decompress(base64.b64decode(self.packed_predictions)))
        return [self.classes[code] for code in codes]


def pack_predictions(codes: list[int]) -> str:
    """Positions in `classes`, as 16-bit integers, deflated, in base 64."""
    return base64.b64encode(zlib.compress(array("H", codes).tobytes(), 9)).decode()


def write_record(record: Record, folder: Path) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **asdict(record)})
    with write_atomically(record.path(folder)) as file:
        file.write(f"{text}\n".encode())


def read_record(cell: Run, folder: Path) -> Record | None:
    """The record of `cell`, or None where it is missing, damaged or of another run."""
    path = cell.path(folder)
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format_version")
        if version <= FORMAT_VERSION:
            record = Record(**fields)
            is_whole = len(record.predictions) == record.n_test and 0 <= record.accuracy <= 1
            return record if is_whole and record.path(folder) == path else None
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError, zlib.error):
        return None
    raise ValueError(
        f"{path} has record format {version}, from a newer tsclass; this one reads formats up to "
        f"{FORMAT_VERSION}. Upgrade tsclass, or choose another --out."
    )


def read_seeds(
    folder: Path, method: str, dataset: str, edition: str, settings: Settings
) -> list[Record]:
    """The records of seeds 0, 1, ... up to the first that is missing."""
    records: list[Record] = []
    while record := read_record(Run(method, dataset, edition, len(records), settings), folder):
        records.append(record)
    return records
