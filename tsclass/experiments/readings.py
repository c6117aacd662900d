"""Each gap in the first paper, our reading of it, and the alternatives that are run beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tsclass.data.archive.catalogue import DEVELOPMENT_SETS, PILOT_SETS, RECORDED_SETS
from tsclass.experiments.records import Run
from tsclass.methods import settings_for


@dataclass(frozen=True)
class Study:
    """One method, with one thing changed at a time. `alternatives` maps a name to its changes."""

    title: str
    gap: str
    method: str
    ours: str
    alternatives: dict[str, dict[str, Any]]
    datasets: tuple[str, ...] = PILOT_SETS
    edition: str = "2015"

    def cells(self, seeds: int, shared_changes: Mapping[str, Any]) -> Iterator[Run]:
        for changes in ({}, *self.alternatives.values()):
            settings = settings_for(self.method, {**shared_changes, **changes})
            for dataset in self.datasets:
                for seed in range(seeds):
                    yield Run(self.method, dataset, self.edition, seed, settings)


READINGS = (
    Study(
        "RP1's matrix B",
        'Section 3.2 fills the upper triangle with the series "shifted by tau", in a figure that '
        "we do not have. We take `B[i, j] = s[(j + i * tau) mod n]`.",
        "rp1-resnet",
        "each row shifted by tau",
        {"equal rows": {"image__raw_layout": "columns"}},
    ),
    Study(
        "RP2",
        "Algorithm 1 adds to each distance the least of three neighbouring Euclidean cells, where "
        "DTW would take accumulated ones. We follow the algorithm as printed.",
        "rp2-resnet",
        "as printed",
        {
            "accumulated DTW cost": {"image__warping": "accumulated"},
            "DTW between delay vectors": {"image__warping": "vectors"},
        },
    ),
    Study(
        "m and tau",
        "Section 3 names false nearest neighbours and mutual information as the popular estimates, "
        "and gives no values.",
        "rp1-resnet",
        "m = 2, tau = 1",
        {"estimated for each set": {"image__dimension": "auto", "image__delay": "auto"}},
    ),
    Study(
        "Compression",
        "Section 4 says that series were compressed before they were plotted, but not how far. We "
        "resample longer ones linearly, with anti-aliasing, for the 1-D networks too.",
        "rp1-resnet",
        "to 200 points",
        {"to 50 points": {"image__max_length": 50}, "to 800 points": {"image__max_length": 800}},
    ),
    Study(
        "The ResNet",
        "Its layers are in a figure that we do not have. Ours has a 3 x 3 stem of stride 2, max "
        "pooling, and three residual blocks of 32, 64 and 128 filters. It trains for Table 1's 200 "
        "epochs with Adam, from 0.002 with cosine decay.",
        "rp1-resnet",
        "pooling after the stem",
        {"no pooling": {"network": "fine-resnet"}},
    ),
    Study(
        "The ResNet's shortfall",
        "Our RP1 + ResNet averages less than the printed one. After that had been seen on all 83 "
        "sets, we tried the pilot's most promising alternatives on all 28 development sets. None "
        "was clearly better, so we kept the recipe, and the other 55 have been run only with it. "
        "Weight decay did not raise this mean either, and random shifts of the image helped on "
        "many sets and ruined others. The paper mentions neither, and tsclass leaves them out.",
        "rp1-resnet",
        "our reading",
        {
            "800 points, in float32": {"image__max_length": 800, "precision": "float32"},
            "no pooling after the stem": {"network": "fine-resnet"},
        },
        DEVELOPMENT_SETS,
    ),
    Study(
        "The FCN's image size",
        "Section 3.3 names three sizes, and the tables do not say which they show. Convolutions "
        "are unpadded.",
        "rp1-fcn",
        "70 x 70",
        {"100 x 100": {"image__size": 100}, "200 x 200": {"image__size": 200}},
    ),
    Study(
        "The FCN's optimiser",
        "Table 1 gives a learning rate of 0.002, and no optimiser. We use Adam, and reach that "
        "rate over the first 200 batches, in 1-D too. Adam's first steps at the full rate switch "
        "off nearly all maps of the second convolution. We noticed this when a first run, on 11 "
        "of the other 55 sets, learned nothing on two. We chose the remedy by training loss and "
        "live maps, on four development sets and the training splits of those two.",
        "rp1-fcn",
        "200 batches of warm-up",
        {"none": {"warmup_steps": 0}},
    ),
    Study(
        "Batch size",
        "The paper gives none. We take an eighth of the training set, kept between 16 and 64, and "
        "shuffle each epoch. The weights after the last epoch are the ones tested.",
        "rp1-resnet",
        "16 on these sets",
        {"32": {"batch_size": 32}},
    ),
    Study(
        "Input scaling for the ResNet",
        "The paper does not say how grey levels enter the network. We standardise them with the "
        "training images.",
        "rp1-resnet",
        "subtract the mean grey level",
        {"subtract the mean image": {"centering": "pixel"}},
    ),
    Study(
        "Input scaling for the FCN",
        "With only the mean grey level subtracted, the FCN learns slowly on Wine and OliveOil, "
        "whose series are nearly alike. That is why we subtract the mean image.",
        "rp1-fcn",
        "subtract the mean image",
        {"subtract the mean grey level": {"centering": "channel"}},
    ),
    Study(
        "CTE's draws",
        "Equations 8 and 9 leave L and Q open. We took the setting that was most accurate on the "
        "development sets. This study, on all 83 sets, was run afterwards and chose nothing: it "
        "shows how far the column moves with a setting that the paper does not give.",
        "cte",
        "L = 10, Q = 10",
        {"L = 100, Q = 1": {"draws": 100, "repeats": 1}},
        RECORDED_SETS,
    ),
    *(
        Study(
            f"Arithmetic of the {name}",
            "Training uses bfloat16 on processors that have it, with float32 weights. Of our ways "
            "to save time, only this one changes the numbers by more than float32's rounding.",
            method,
            "bfloat16",
            {"float32": {"precision": "float32"}},
        )
        for name, method in (("ResNet", "rp1-resnet"), ("FCN", "rp1-fcn"))
    ),
)

ABLATION = Study(
    "What each image adds to `rp-filters`",
    "This is our extension, not a gap in the paper. The number of bands stays the same in every "
    "row. It is run on the 28 development sets, with the current edition's splits.",
    "rp-filters",
    "all four images, and trees",
    {
        "no trees": {"n_trees": 0},
        **{
            f"only {' and '.join(images)}, no trees": {"images": images, "n_trees": 0}
            for images in (["values"], ["changes"], ["rp"], ["rp1"], ["values", "changes"])
        },
    },
    DEVELOPMENT_SETS,
    "current",
)
STUDIES = (*READINGS, ABLATION)
