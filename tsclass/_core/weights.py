"""Weights of cases and classes, and the cases that repeat."""

import hashlib
from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from tsclass._core.series_list import SeriesList


def weigh(
    model: Any, series: SeriesList, codes: np.ndarray, sample_weight: Any, spared_repeats: float = 0
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The cases to train on, and their weights with a mean of 1. None means all, and equal.

    A case that is listed twice counts as one of double weight, unless no more than the share
    `spared_repeats` of the cases are repeats. The order of the cases then plays no part.
    """
    weights = np.ones(len(series))
    if sample_weight is not None:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
        )
        if weights.shape != codes.shape or weights.min() < 0 or not weights.any():
            raise ValueError(
                f"sample_weight must have a number for each of the {len(codes)} series, none "
                "negative and not all zero."
            )
    if (wanted := model.class_weight) is not None:
        classes = model.classes_.tolist()
        if isinstance(wanted, dict) and set(wanted) <= set(classes):
            wanted = {classes.index(label): weight for label, weight in wanted.items()}
        elif wanted != "balanced":
            raise ValueError(
                f"class_weight must be 'balanced' or a dict of labels; got {wanted!r}."
            )
        with np.errstate(divide="ignore", invalid="ignore"):
            by_class = compute_class_weight(
                wanted, classes=np.arange(len(classes)), y=codes, sample_weight=weights
            )
        weights = weights * np.nan_to_num(by_class, posinf=0)[codes]

    cases, distinct = np.flatnonzero(weights > 0), _distinct_cases(series, codes)
    if distinct.max() + 1 < (1 - spared_repeats) * len(series) or (
        sample_weight is not None and np.ptp(weights)
    ):
        weights = np.bincount(distinct, weights)[distinct]
        cases = cases[np.unique(distinct[cases], return_index=True)[1]]
    elif len(cases) == len(series):
        return None, weights / weights.mean() if np.ptp(weights) else None
    return cases, weights[cases] / weights[cases].mean() if np.ptp(weights[cases]) else None


def _distinct_cases(series: SeriesList, codes: np.ndarray) -> np.ndarray:
    """Equal numbers for equal cases, in an order that depends on their content alone."""
    digests = [
        hashlib.sha256(case.data).digest()[:12] + b"%d." % code
        for case, code in zip(series, codes, strict=True)
    ]
    return np.unique(digests, return_inverse=True)[1]
