"""Checking a set against the catalogue, and turning one edition of it into the other."""

import warnings

import numpy as np

from tsclass.data.archive.catalogue import DatasetInfo
from tsclass.data.cases import SeriesArrays, as_labels

Split = tuple[SeriesArrays, np.ndarray]

DIGITS_2015 = 5
# The powers of ten that float64 holds exactly.
_POWERS = np.array([float(10**power) for power in range(23)])
_SIGNATURE_TOLERANCE = 5e-5  # rounding to five digits moves one by a tenth of this
_SHORTEST = 7  # of the one described set with unequal lengths
_BLOCK = 1 << 14


class OtherDataWarning(UserWarning):
    """A set has the archive's name, sizes and classes, but other values."""


def signature(split: Split) -> np.ndarray:
    """Three numbers that tell a split from others, whatever its order, precision and scaling.

    They are means of the z-normalised series against slow cosines, weighted by class.
    """
    X, y = split
    block = X if isinstance(X, np.ndarray) else np.array([case[..., :_SHORTEST] for case in X])
    rows = np.nan_to_num(block).reshape(len(y), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    cosines = np.cos(np.outer(np.linspace(0, np.pi, rows.shape[1]), (1, 2, 5)))
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows) * rows.shape[1]).clip(1e-9)
    return (1 + np.unique(y, return_inverse=True)[1] % 3) / norms @ (rows @ cosines) / len(y)


def _is_the_archives(info: DatasetInfo, train: Split, test: Split) -> bool:
    found = np.append(signature(train), signature(test))
    return not info.signatures or np.allclose(found, info.signatures, 0, _SIGNATURE_TOLERANCE)


def to_edition(info: DatasetInfo, train: Split, test: Split, edition: str) -> tuple[Split, Split]:
    """Give a set the splits, labels and precision of `edition`, or refuse it as another set.

    The sizes and signatures decide whether train and test change places,
    since the files' names cannot.
    """
    sizes = len(train[1]), len(test[1])
    if sizes not in (info.sizes("2015"), info.sizes("current")):
        raise ValueError(
            "it has {} training and {} test cases, not {} and {}".format(
                *sizes, *info.sizes(edition)
            )
        )
    if sizes != (info.n_train, info.n_test):
        train, test = test, train
    _check_shapes(info, train[0], test[0])
    is_same = _is_the_archives(info, train, test)
    if not is_same and sizes[0] == sizes[1] and _is_the_archives(info, test, train):
        train, test, is_same = test, train, True
    labels = _catalogue_labels(info, train[1], test[1])
    if not is_same:
        message = (
            f"These values of {info.name} are not the archive's, so published results do not apply."
        )
        warnings.warn(message, OtherDataWarning, stacklevel=2)
    series = [train[0], test[0]]
    if edition == "2015":
        series = [round_to_2015(np.asarray(X)) for X in series]
    train, test = zip(series, labels, strict=True)
    return (train, test) if info.sizes(edition) == (info.n_train, info.n_test) else (test, train)


def round_to_2015(values: np.ndarray) -> np.ndarray:
    """Five significant digits: `float(f"{value:.5g}")` for every value, bit for bit."""
    rounded = np.array(values, dtype=np.float64, order="C")
    flat = rounded.reshape(-1)
    for start in range(0, len(flat), _BLOCK):
        block = flat[start : start + _BLOCK]
        with np.errstate(divide="ignore", invalid="ignore"):
            shift = DIGITS_2015 - 1 - np.floor(np.log10(np.abs(block)))
            exact = (shift >= 0) & (shift < len(_POWERS))
            scale = _POWERS[np.where(exact, shift, 0).astype(np.intp)]
            scaled = block * scale
            digits = np.rint(scaled)
            # Near a tie, the product's own rounding could tip the result either way.
            doubtful = ~(exact & (np.abs(scaled - digits) < 0.499999)) & (block != 0)
        printed = [float(f"{value:.{DIGITS_2015}g}") for value in block[doubtful].tolist()]
        np.divide(digits, scale, out=block)
        block[doubtful] = printed
    return rounded


def _check_shapes(info: DatasetInfo, *splits: SeriesArrays) -> None:
    shapes = {case.shape for X in splits for case in (X[:1] if isinstance(X, np.ndarray) else X)}
    channels = {shape[0] if len(shape) == 2 else 1 for shape in shapes}
    lengths = {shape[-1] for shape in shapes}
    if channels != {info.n_channels}:
        raise ValueError(f"its series have {max(channels)} channels, not {info.n_channels}")
    if max(lengths) != info.length:
        raise ValueError(f"its series have length {max(lengths)}, not {info.length}")
    if min(lengths) != info.length and info.name != "JapaneseVowels":
        raise ValueError(f"one of its series has length {min(lengths)}, not {info.length}")


def _catalogue_labels(info: DatasetInfo, train: np.ndarray, test: np.ndarray) -> list[np.ndarray]:
    found, classes = np.unique(np.concatenate([train, test]), return_inverse=True)
    if len(found) != info.n_classes:
        raise ValueError(f"it has {len(found)} classes, not {info.n_classes}")
    if not info.labels:
        return [train, test]
    labels = as_labels(info.labels)
    # Editions number the same classes from 0, from 1 or as -1 and 1, and some lower their case.
    spellings = [labels, np.char.lower(info.labels)]
    if labels.dtype == np.int64:
        spellings += [np.arange(len(labels)), np.arange(len(labels)) + 1, np.array([-1, 1])]
    if found.tolist() not in [spelling.tolist() for spelling in spellings]:
        raise ValueError(f"its labels are {_listed(found)}, not {_listed(labels)}")
    splits = np.split(classes, [len(train)])
    for split, expected in zip(splits, (info.train_counts, info.test_counts), strict=True):
        counts = np.bincount(split, minlength=len(found))
        if (wrong := np.flatnonzero(counts != expected)).size:
            raise ValueError(
                f"class {found[wrong[0]]} has {counts[wrong[0]]} of the {len(split)} cases "
                f"in one split, not {expected[wrong[0]]}"
            )
    return [labels[split] for split in splits]


def _listed(labels: np.ndarray) -> str:
    return ", ".join(map(str, labels[:8])) + (", ..." if len(labels) > 8 else "")
