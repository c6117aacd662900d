"""NumPy's `.npy` and `.npz` files. Nothing is ever unpickled."""

import re
import zipfile
import zlib
from pathlib import Path

import numpy as np

from tsclass.data.cases import Cases, FormatError, stack
from tsclass.data.options import ReadingOptions


def read_numpy(path: Path, options: ReadingOptions) -> Cases:
    """Read one series, (cases, time) or (cases, channels, time); an `.npz` may add `y`."""
    with path.open("rb") as file:
        try:
            saved = np.load(file, allow_pickle=False)
            X, y = (saved, None) if isinstance(saved, np.ndarray) else _arrays(saved, options)
        except FormatError:
            raise
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            raise FormatError(
                "it is damaged, or holds Python objects, which are never unpickled. Save arrays "
                "of numbers, with NaN after the end of shorter series, and labels as str."
            ) from None
    if X.dtype.kind not in "biuf" or X.ndim not in (1, 2, 3) or not X.size:
        raise FormatError(
            "the series must be numbers of shape (cases, time) or (cases, channels, time), "
            f"not {X.dtype} of shape {X.shape}."
        )
    X = np.atleast_2d(X).astype(np.float64, copy=False)
    if X.ndim == 3 and X.shape[2] == 1:
        X = X[..., 0]  # the layout of tslearn and Keras
    if y is None and X.ndim == 2:
        X, y = _split_label_column(X, options.label)
    elif y is None and options.label not in (None, "none"):
        raise FormatError(f"--label {options.label}: an array with channels has no label column.")
    if y is None:
        return Cases(stack(X))
    if y.shape not in ((len(X),), (len(X), 1)):
        raise FormatError(f"it has {len(X)} series but labels of shape {y.shape}.")
    if y.dtype.kind == "f" and np.isnan(y).any():
        raise FormatError(f"the label of series {np.isnan(y).argmax() + 1} is missing.")
    return Cases(stack(X), y.ravel().astype(str))


def _arrays(
    saved: np.lib.npyio.NpzFile, options: ReadingOptions
) -> tuple[np.ndarray, np.ndarray | None]:
    names = saved.files
    listed = ", ".join(names)
    series = [name for name in names if re.fullmatch(r"(?i)(x|data|series)(_.*)?|arr_0", name)]
    series = [options.sheet] if options.sheet else series or names
    if len(series) != 1 or series[0] not in names:
        raise FormatError(f"choose the array of series among {listed} with --sheet.")
    suffix = "".join(series[0].partition("_")[1:])
    pattern = "arr_1" if series == ["arr_0"] else rf"(?i)(y|labels?|targets?){re.escape(suffix)}"
    labels = [name for name in names if re.fullmatch(pattern, name)]
    if options.label in names:
        labels = [str(options.label)]
    elif options.label is not None:
        labels = []
    elif len(labels) != 1 and len(names) > 1:
        raise FormatError(f"choose the labels among {listed} with --label, or give --label none.")
    return saved[series[0]], saved[labels[0]] if labels else None


def _split_label_column(
    X: np.ndarray, label: str | int | None
) -> tuple[np.ndarray, np.ndarray | None]:
    if label in ("first", "last"):
        return (X[:, 1:], X[:, 0]) if label == "first" else (X[:, :-1], X[:, -1])
    if label not in (None, "none"):
        raise FormatError(f"--label {label}: for this file it must be first, last or none.")
    if label is None and X.shape[1] > 2 and (X[:, X.shape[1] // 2] % 1 > 0).mean() > 0.5:
        for end, column in (("first", X[:, 0]), ("last", X[:, -1])):
            if (column % 1 == 0).all() and np.ptp(column):
                raise FormatError(
                    f"the {end} column has only whole numbers; give --label {end} if they are "
                    "labels, or --label none if they are values."
                )
    return X, None
