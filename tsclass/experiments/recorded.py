"""The runs that come with tsclass, as tables that a person can read and diff."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tsclass._core.output import as_csv, write_text
from tsclass._core.resources import RECORDED
from tsclass.experiments.records import Record, Run, digest
from tsclass.methods import METHODS, flattened

_KEY = ("method", "variant", "edition", "dataset", "resample", "seed")
_RUNS = (
    *_KEY,
    "accuracy",
    "right",
    "n_test",
    "seconds",
    "cpu_seconds",
    "data_fingerprint",
    "machine",
    "learned",
)
_PREDICTIONS = (*_KEY, "classes", "packed_predictions", "test_curve")


def variant_name(run: Run) -> str:
    """How the settings differ from the method's own, such as "image size=100"."""
    own = flattened(METHODS[run.method].settings)
    changes = sorted(item for item in flattened(run.settings).items() if item not in own.items())
    texts = (
        f"{n.replace('__', ' ')}={'+'.join(v) if isinstance(v, list) else v}" for n, v in changes
    )
    return "; ".join(texts) or "default"


@cache
def _tables(folder: Path) -> tuple[dict[tuple[str, ...], list[str]], dict[str, Any]]:
    """The rows of both tables side by side, by their key with the settings' digest."""
    facts = json.loads((folder / "settings.json").read_bytes())
    digests = {(m, v): digest(s) for m, each in facts["settings"].items() for v, s in each.items()}
    tables = (
        (folder / name).read_text("utf-8").splitlines()[1:]
        for name in ("runs.csv", "predictions.csv")
    )
    # The predictions are most of the text, and are parsed only when their run is asked for.
    pairs = zip(csv.reader(next(tables)), next(tables), strict=True)
    return {
        (row[0], digests[row[0], row[1]], *row[2:6]): [*row, rest] for row, rest in pairs
    }, facts


def _record(row: list[str], facts: dict[str, Any]) -> Record:
    run = dict(zip(_RUNS, row, strict=False))
    classes, predictions, curve = next(csv.reader(row[-1:]))[len(_KEY) :]
    return Record(
        run["method"], run["dataset"], run["edition"], int(run["seed"]),
        facts["settings"][run["method"]][run["variant"]],
        int(run["right"]) / int(run["n_test"]), int(run["n_test"]), json.loads(classes),
        predictions, run["data_fingerprint"], float(run["seconds"]), float(run["cpu_seconds"]),
        {n: _value(v) for n, _, v in (item.partition("=") for item in run["learned"].split())},
        **facts["machines"][run["machine"]],
        test_curve=list(map(int, curve.split())), resample=int(run["resample"]),
    )  # fmt: skip


def _value(text: str) -> Any:
    return {"True": True, "False": False}.get(text, text) if text[0].isalpha() else json.loads(text)


def find_recorded(run: Run, folder: Path = RECORDED) -> Record | None:
    rows, facts = _tables(folder)
    key = (
        run.method,
        digest(run.settings),
        run.edition,
        run.dataset,
        str(run.resample),
        str(run.seed),
    )
    return _record(rows[key], facts) if key in rows else None


def all_recorded(folder: Path = RECORDED) -> Iterator[Record]:
    rows, facts = _tables(folder)
    return (_record(row, facts) for row in rows.values())


def write_recorded(records: Iterable[Record], folder: Path) -> None:
    """Write runs.csv, predictions.csv and settings.json. Of two equal runs, the later one stays."""
    keyed = {
        (r.method, variant_name(r), r.edition, r.dataset, r.resample, r.seed): r for r in records
    }
    runs: list[Any] = [_RUNS]
    predictions: list[Any] = [_PREDICTIONS]
    facts: dict[str, dict[str, Any]] = {"settings": {}, "machines": {}}
    for key, r in sorted(keyed.items()):
        machine = {"versions": r.versions, "hardware": r.hardware}
        name = f"{r.versions['tsclass']}-{digest(machine)[:4]}"
        facts["machines"][name] = machine
        facts["settings"].setdefault(r.method, {})[key[1]] = r.settings
        scores = f"{r.accuracy:.4f}", round(r.accuracy * r.n_test), r.n_test
        learned = " ".join(f"{name}={value}" for name, value in r.learned.items())
        runs.append([*key, *scores, r.seconds, r.cpu_seconds, r.data_fingerprint, name, learned])
        classes = json.dumps(r.classes, separators=(",", ":"))
        predictions.append([*key, classes, r.packed_predictions, " ".join(map(str, r.test_curve))])
    write_text(folder / "runs.csv", as_csv(runs))
    write_text(folder / "predictions.csv", as_csv(predictions))
    write_text(folder / "settings.json", json.dumps(facts, indent=1, sort_keys=True) + "\n")
    _tables.cache_clear()
