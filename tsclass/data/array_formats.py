"""NumPy, MATLAB and WAV files. Nothing is ever unpickled."""

import io
import re
import struct
import warnings
import zipfile
import zlib
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from tsclass._core.hardware import require_memory
from tsclass.data.cases import Cases, FormatError, listed, stack
from tsclass.data.layout import find_columns
from tsclass.data.options import FileOptions
from tsclass.data.times import Clock

_DAMAGE = (ValueError, EOFError, OSError, LookupError, TypeError, zipfile.BadZipFile, zlib.error)


def read_wav(data: bytes, options: FileOptions) -> Cases:
    """One recording, with full scale as 1."""
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about tags, which are not read
            warnings.filterwarnings("error", "Reached EOF|Incomplete")
            rate, samples = wavfile.read(io.BytesIO(data))
    except (*_DAMAGE, struct.error, UnboundLocalError, ZeroDivisionError, Warning) as error:
        raise FormatError(f"it is not a complete WAV file ({error}).") from None
    case = np.atleast_2d(samples.T).astype(np.float64)
    if samples.dtype.kind in "iu":
        case /= 2.0 ** (8 * samples.itemsize - 1)
        case -= samples.dtype.kind == "u"
    if options.channels is not None:
        case = case[find_columns(options.channels, [""] * len(case), "--channels")]
    clock = Clock(np.arange(case.shape[1]) / (rate or 1))
    return Cases(stack(case[None]), clocks=[clock], summary=f"{rate} points a second.")


def read_arrays(data: bytes, suffix: str, options: FileOptions, is_one_case: bool) -> Cases:
    """Read `.npy`, `.npz` or `.mat`: the series, and labels if an array or a column has them."""
    arrays = _load(data, suffix)
    names = list(arrays)
    y_names = [
        name for name in names if re.fullmatch(r"(?i)(y|labels?|targets?)(_.*)?|arr_1", name)
    ]
    chosen = [name for name in names if re.fullmatch(r"(?i)(x|data|series)(_.*)?|arr_0", name)]
    vectors = [name for name in names if arrays[name].ndim == 1 < arrays[name].size]
    if wanted := options.channels or options.sheet:
        parts = wanted.split(",") if isinstance(wanted, str) else wanted
        chosen = [name for part in parts for name in _find(part.strip(), names)]
    elif suffix == ".mat" and not any(arrays[name].ndim > 1 for name in chosen):
        chosen = [name for name in names if arrays[name].size > 1 and name != options.label]
    chosen = chosen or names
    if len(chosen) > 1 and (
        not set(chosen) <= set(vectors) or len({arrays[n].size for n in chosen}) > 1
    ):
        raise FormatError(f"choose the array of series among {listed(names)} with --sheet.")
    X = arrays[chosen[0]] if len(chosen) == 1 else np.stack([arrays[n] for n in chosen])[None]
    if X.dtype.kind not in "biuf" or X.ndim not in (1, 2, 3) or not X.size:
        raise FormatError(
            "the series must be numbers of shape (cases, time) or (cases, channels, time), "
            f"not {X.dtype} of shape {X.shape}."
        )
    is_recording = set(chosen) <= set(vectors)
    X = X if len(chosen) > 1 else _channels_first(X, options.channel_axis, is_one_case)
    X = X.astype(np.float64, copy=False)

    ending = "".join(chosen[0].partition("_")[1:]).replace("_0", "_1")
    labels = [n for n in y_names if "".join(n.partition("_")[1:]) == ending and n not in chosen]
    if options.label is not None:
        labels = [options.label] * (options.label in names)
    elif len(labels) != 1 and len(names) > 1 and not is_recording:
        raise FormatError(f"choose the labels among {listed(names)} with --label, or --label none.")
    X, y = (X, arrays[labels[0]]) if labels else _split_label_column(X, options.label)
    if y is not None:
        if y.shape not in ((len(X),), (len(X), 1)) and y.size + len(X) > 2:
            raise FormatError(f"it has {len(X)} series but labels of shape {y.shape}.")
        if y.dtype.kind == "f" and np.isnan(y).any():
            raise FormatError(f"the label of series {np.isnan(y).argmax() + 1} is missing.")
        y = np.char.strip(y.ravel().astype(str))
    ignored = [name for name in names if name not in (*chosen, *labels[:1])]
    roles = {"values": chosen, "label": labels[:1], "ignored": ignored}
    summary = "; ".join(f"{role}: {listed(found)}" for role, found in roles.items() if any(found))
    # A number in front, as in X097_DE_time, belongs to the file and not to the channel.
    channels = [re.sub(r"^[A-Za-z]?\d+_", "", name) for name in chosen] if is_recording else None
    return Cases(
        stack(X),
        y,
        None,
        channels,
        summary=summary and f"Arrays of {summary}.",
        sets_aside=bool(ignored),
    )


def _load(data: bytes, suffix: str) -> dict[str, np.ndarray]:
    if suffix == ".mat":
        from scipy.io.matlab import MatReadError, loadmat

        try:
            found = loadmat(io.BytesIO(data), squeeze_me=True)
        except NotImplementedError:
            raise FormatError("MATLAB's format 7.3 is not read; save it with -v7.") from None
        except (*_DAMAGE, MatReadError) as error:
            raise FormatError(f"it is not a complete MATLAB file ({error}).") from None
        arrays = {name: np.asarray(value) for name, value in found.items() if name[:2] != "__"}
    else:
        try:
            saved = np.load(io.BytesIO(data), allow_pickle=False)
            if isinstance(saved, np.ndarray):
                return {"": saved}
            require_memory(sum(part.file_size for part in saved.zip.infolist()), "Its arrays")
            arrays = {name: np.asarray(value) for name, value in saved.items()}
        except _DAMAGE:
            raise FormatError(
                "it is damaged, or holds Python objects, which are never unpickled. Save arrays "
                "of numbers, with NaN after the end of shorter series, and labels as str."
            ) from None
    if not arrays:
        raise FormatError("there are no series in it.")
    return arrays


def _find(wanted: str, names: list[str]) -> list[str]:
    """By name, or else by how the name ends; `*` stands for any text."""
    found = [wanted] if wanted in names else [n for n in names if fnmatchcase(n, f"*{wanted}")]
    if not found:
        raise FormatError(f"it has no array {wanted}; it has {listed(names)}.")
    return found


def _channels_first(X: np.ndarray, axis: int | None, is_one_case: bool) -> np.ndarray:
    """To (cases, time) or (cases, channels, time)."""
    shape = X.shape
    if X.ndim == 1 or (X.ndim == 2 and (is_one_case or axis or shape[1] == 1)):
        X = X[None]
    if X.ndim < 3 or axis == 1:
        return X
    if axis == -1 or X.shape[2] == 1:
        return X.swapaxes(1, 2)
    if X.shape[1] > X.shape[2]:
        raise FormatError(
            f"its shape {shape} would mean {X.shape[1]} channels of {X.shape[2]} points; give "
            "--channel-axis -1 if the channels are last, or --channel-axis 1 if that is right."
        )
    return X


def _split_label_column(X: np.ndarray, label: Any) -> tuple[np.ndarray, np.ndarray | None]:
    if label not in (None, "none") and (X.ndim == 3 or label not in ("first", "last")):
        allowed = "an array's name or none" if X.ndim == 3 else "first, last or none"
        raise FormatError(f"--label {label}: for this file it must be {allowed}.")
    if label in ("first", "last"):
        return (X[:, 1:], X[:, 0]) if label == "first" else (X[:, :-1], X[:, -1])
    if label is None and X.ndim == 2 < X.shape[1] and (X[:, X.shape[1] // 2] % 1 > 0).mean() > 0.5:
        for end, column in (("first", X[:, 0]), ("last", X[:, -1])):
            if (column % 1 == 0).all() and np.ptp(column):
                raise FormatError(
                    f"the {end} column has only whole numbers; give --label {end} if they are "
                    "labels, or --label none if they are values."
                )
    return X, None
