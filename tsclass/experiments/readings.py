"""The alternatives to our readings of the first paper. docs/readings.md describes each gap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from tsclass.data.archive.catalogue import (
    DEVELOPMENT_SETS,
    LATER_DEVELOPMENT_SETS,
    PILOT_SETS,
    RECORDED_SETS,
    UEA_DEVELOPMENT_SETS,
)
from tsclass.experiments.records import Run
from tsclass.methods import settings_for


@dataclass(frozen=True)
class Study:
    """One method, with one thing changed at a time. `alternatives` maps a name to its changes.

    `resamples` maps each resample to its first seed. `ours_changes` pins what would otherwise
    depend on the machine.
    """

    method: str
    ours: str
    alternatives: dict[str, dict[str, Any]]
    datasets: tuple[str, ...] = PILOT_SETS
    edition: str = "2015"
    resamples: Mapping[int, int] = field(default_factory=lambda: {0: 0})
    ours_changes: Mapping[str, Any] = field(default_factory=dict)

    @property
    def rows(self) -> dict[str, Mapping[str, Any]]:
        """Each reading's changes by its name, ours first."""
        return {self.ours: self.ours_changes, **self.alternatives}

    def runs(self, seeds: int, shared_changes: Mapping[str, Any]) -> Iterator[Run]:
        for changes in self.rows.values():
            settings = settings_for(self.method, {**shared_changes, **changes})
            for dataset, (resample, first) in product(self.datasets, self.resamples.items()):
                for seed in range(first, first + seeds):
                    yield Run(self.method, dataset, self.edition, seed, settings, resample=resample)


STUDIES = {
    "RP1's matrix B": Study(
        "rp1-resnet", "each row shifted by tau", {"equal rows": {"image__raw_layout": "columns"}}
    ),
    "RP2": Study(
        "rp2-resnet",
        "as printed",
        {
            "accumulated DTW cost": {"image__warping": "accumulated"},
            "DTW between delay vectors": {"image__warping": "vectors"},
        },
    ),
    "m and tau": Study(
        "rp1-resnet",
        "m = 2, tau = 1",
        {"estimated for each set": {"image__dimension": "auto", "image__delay": "auto"}},
    ),
    "m and tau, on all sets": Study(
        "rp1-resnet",
        "m = 2, tau = 1",
        {"estimated for each set": {"image__dimension": "auto", "image__delay": "auto"}},
        RECORDED_SETS,
    ),
    "Compression": Study(
        "rp1-resnet",
        "to 200 points",
        {"to 50 points": {"image__max_length": 50}, "to 800 points": {"image__max_length": 800}},
    ),
    "The ResNet": Study(
        "rp1-resnet", "pooling after the stem", {"no pooling": {"network": "fine-resnet"}}
    ),
    "The ResNet's shortfall": Study(
        "rp1-resnet",
        "our reading",
        {
            "800 points, in float32": {"image__max_length": 800, "precision": "float32"},
            "no pooling after the stem": {"network": "fine-resnet"},
            "He et al.'s 20 layers": {"network": "resnet-20"},
        },
        DEVELOPMENT_SETS,
    ),
    "The FCN's image size": Study(
        "rp1-fcn", "70 x 70", {"100 x 100": {"image__size": 100}, "200 x 200": {"image__size": 200}}
    ),
    "The FCN's optimiser": Study(
        "rp1-fcn", "200 batches of warm-up", {"none": {"warmup_steps": 0}}
    ),
    "Batch size": Study("rp1-resnet", "16 on these sets", {"32": {"batch_size": 32}}),
    "Input scaling for the ResNet": Study(
        "rp1-resnet",
        "subtract the mean grey level",
        {"subtract the mean image": {"centering": "pixel"}},
    ),
    "Input scaling for the FCN": Study(
        "rp1-fcn",
        "subtract the mean image",
        {"subtract the mean grey level": {"centering": "channel"}},
    ),
    "CTE's draws": Study(
        "cte", "L = 10, Q = 10", {"L = 100, Q = 1": {"draws": 100, "repeats": 1}}, RECORDED_SETS
    ),
    **{
        f"Arithmetic of the {network}": Study(
            method,
            "bfloat16",
            {"float32": {"precision": "float32"}},
            ours_changes={"precision": "bfloat16"},
        )
        for network, method in (("ResNet", "rp1-resnet"), ("FCN", "rp1-fcn"))
    },
    "What each part adds to `rp-filters`": Study(
        "rp-filters",
        "all five images",
        {
            "with 300 trees": {"n_trees": 300},
            **{
                f"only {', '.join(images)}": {"images": images}
                for images in (
                    ["values", "changes", "crp"],
                    ["values", "changes", "rp", "rp1"],
                    ["values", "changes"],
                    ["values"],
                    ["rp", "rp1"],
                    ["crp"],
                )
            },
        },
        DEVELOPMENT_SETS,
        "current",
        {1: 0, 2: 1, 3: 2},
    ),
    "The same parts, on raw and multichannel data": Study(
        "rp-filters",
        "all five images",
        {
            "with 300 trees": {"n_trees": 300},
            "no rp and rp1": {"images": ["values", "changes", "crp"]},
        },
        (*LATER_DEVELOPMENT_SETS, *UEA_DEVELOPMENT_SETS),
        "current",
        {1: 0, 2: 1, 3: 2},
    ),
}

# The seeds whose test accuracy is followed over the epochs, on all recorded sets.
WATCHED_SEEDS = {"rp1-resnet": (1, 2, 3, 4), "rp1-fcn": (1,), "resnet-1d": (1, 2, 3, 4)}
