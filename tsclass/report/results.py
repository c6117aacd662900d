"""Our side of every comparison: the runs in a folder of records, or those just made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from tsclass._core.resources import RECORDED
from tsclass.data.archive.catalogue import NAKANO_SETS
from tsclass.experiments.records import Record, Run, read_seeds
from tsclass.methods import METHODS, settings_for
from tsclass.report.published import category_of

Column = dict[str, float]


@dataclass
class Results:
    """The runs with the methods' own settings plus `changes`, of at most `seeds` seeds a split.

    A cell needs each of `resamples`, which maps a resample to its first seed.
    """

    folder: Path | None
    changes: Mapping[str, Any] = field(default_factory=dict)
    seeds: int | None = None
    resamples: Mapping[int, int] = field(default_factory=lambda: {0: 0})
    _runs: dict[tuple[str, str, str], list[Record]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, records: Iterable[Record], changes: Mapping[str, Any] | None = None) -> Results:
        """These records and no others, so that an old one never stands in for a failed run."""
        results = cls(None, changes or {})
        for record in sorted(records, key=lambda record: record.seed):
            results.runs(record.method, record.dataset, record.edition).append(record)
        return results

    @property
    def is_recorded(self) -> bool:
        return self.folder == RECORDED

    def changed(self, changes: Mapping[str, Any]) -> Results:
        return Results(self.folder, {**self.changes, **changes}, self.seeds, self.resamples)

    def runs(self, method: str, dataset: str, edition: str = "2015") -> list[Record]:
        key = method, dataset, edition
        if key not in self._runs:
            settings = settings_for(method, self.changes)
            most = 1 if METHODS[method].deterministic else self.seeds
            firsts = (Run(*key, seed, settings, resample=r) for r, seed in self.resamples.items())
            found = [read_seeds(self.folder, run)[:most] for run in firsts] if self.folder else []
            self._runs[key] = [run for runs in found for run in runs] if all(found) else []
        return self._runs[key]

    def column(
        self, method: str, datasets: Iterable[str] = NAKANO_SETS, edition: str = "2015"
    ) -> Column:
        """The mean accuracy over seeds, for those of `datasets` that have been run."""
        runs = {dataset: self.runs(method, dataset, edition) for dataset in datasets}
        return {name: fmean(r.accuracy for r in found) for name, found in runs.items() if found}

    def seed_range(self, method: str, datasets: Iterable[str], edition: str = "2015") -> str:
        """How many seeds the cells have, such as "1 to 5"."""
        counts = {len(self.runs(method, dataset, edition)) for dataset in datasets} - {0}
        return " to ".join(map(str, sorted({min(counts), max(counts)}))) if counts else "0"

    def used(self) -> list[Record]:
        """Every record that has been asked for so far."""
        return [record for runs in self._runs.values() for record in runs]

    def departures(self, methods: Iterable[str] = METHODS, of_paper: bool = True) -> list[str]:
        """Those of `changes` that alter one of `methods`, as "name=value".

        They depart either from the paper, or only from how we compute the same thing.
        """
        methods = list(methods)
        return [
            f"{name.replace('__', ' ')}={value}"
            for name, value in self.changes.items()
            if (name not in ("engine", "precision")) == of_paper
            if any(settings_for(m, {name: value}) != settings_for(m) for m in methods)
        ]

    def provenance(self, methods: Iterable[str] = METHODS) -> list[str]:
        """The sentences that say whose runs these are, and whether they are the papers'."""
        notes = []
        if self.is_recorded:
            notes.append("From the recorded runs that come with tsclass; nothing was trained now.")
        if departures := self.departures(methods):
            notes.append(f"NOT THE PAPER'S SETTINGS: {', '.join(departures)}.")
        if arithmetic := self.departures(methods, of_paper=False):
            notes.append(f"Computed with {', '.join(arithmetic)}.")
        return notes


def shared_sets(*columns: Column, among: Iterable[str] | None = None) -> list[str]:
    """The data sets that every column has."""
    candidates = columns[0] if among is None else among
    return [name for name in candidates if all(name in column for column in columns)]


def mean_over(column: Column, datasets: Iterable[str]) -> float:
    return fmean(column[name] for name in datasets)


def category_means(column: Column, datasets: Iterable[str]) -> Column:
    """Table 5's mean for each category that has one of `datasets`."""
    groups: dict[str, list[str]] = {}
    for name in datasets:
        groups.setdefault(category_of(name), []).append(name)
    return {category: mean_over(column, names) for category, names in groups.items()}
