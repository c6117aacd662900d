"""How accuracy falls when new series are shorter or longer than those of training.

python benchmarks/lengths.py

The classes are noisy sines with periods of 12, 16 and 21 points, and training series have 128. New
ones have the same sample rate, as longer or shorter recordings do. The refusal is switched off.
"""

import numpy as np
from shared import print_header, print_row

import tsclass
from tsclass.methods import METHODS, has_setting

LENGTH, RATIOS = 128, (0.8, 0.9, 0.95, 1, 1.05, 1.1, 1.25)


def sines(count, length, seed):
    rng, y = np.random.default_rng(seed), np.arange(count) % 3
    phase = np.arange(length) / np.array([12, 16, 21])[y, None] + rng.random((count, 1))
    return list(np.sin(2 * np.pi * phase) + rng.normal(0, 0.2, phase.shape)), y


print_header("method", *(f"x {ratio}" for ratio in RATIOS))
for method in METHODS:
    short = {"epochs": 40} if has_setting([method], "epochs") else {}
    model = tsclass.make_classifier(method, random_state=0, **short).fit(*sines(48, LENGTH, 0))
    model.fits_length = np.isfinite
    scores = (model.score(*sines(150, round(ratio * LENGTH), 1)) for ratio in RATIOS)
    print_row(f"`{method}`", *(f"{score:.2f}" for score in scores))
