"""Loading a benchmark set from the user's archive, from a dependency, or from the cache."""

import os
import zipfile
import zlib
from pathlib import Path

import numpy as np

from tsclass.data.archive.catalogue import DatasetInfo, check_edition, find_dataset
from tsclass.data.archive.editions import Split, to_edition
from tsclass.data.archive.locate import ArchiveFile, bundled_path, find_splits, users_archive
from tsclass.data.archive_formats import read_archive_text, read_arff, read_ts
from tsclass.data.cases import FormatError, SeriesArrays, as_labels, stack

Dataset = tuple[SeriesArrays, np.ndarray, SeriesArrays, np.ndarray]


def load_dataset(
    name: str,
    *,
    edition: str | int | None = None,
    data_dir: str | os.PathLike[str] | None = None,
) -> Dataset:
    """Load a set of the UCR or UEA archive, checked against `paper_tables/datasets.csv`.

    Parameters
    ----------
    name : str
        The set's name in either edition, in any letter case. A name outside the catalogue loads,
        unchecked, if `data_dir` has it.
    edition : {"2015", "current"}, optional
        Whose splits to give, whichever edition is on disk. "2015" also rounds to that edition's
        five significant digits. By default "2015" for the 85 sets that are in it.
    data_dir : path, optional
        A copy of the archive, or a folder above it; by default `TSCLASS_DATA`. It is only read,
        and nothing is downloaded. Without it, sets that pyts and tslearn do not bring are
        downloaded to the user's cache.

    Returns
    -------
    X_train, y_train, X_test, y_test
        `X` is (cases, time), (cases, channels, time), or a list of arrays of unequal length.
    """
    edition = check_edition(edition)
    root = users_archive(data_dir)
    try:
        info = find_dataset(name)
    except ValueError:
        files = find_splits(root, {name}, edition) if root else None
        if files is None:
            raise
        train, test = _read_splits(*files)
        return *train, *test
    if edition == "2015" and not info.in_2015:
        raise ValueError(f"{info.name} is not in the 2015 edition; use --edition current.")
    edition = edition or ("2015" if info.in_2015 else "current")
    if source := root or bundled_path(info.name):
        return _load(info, edition, source)

    from tsclass.data.archive.download import load_through_cache

    return load_through_cache(info, lambda path: _load(info, edition, path))


def _load(info: DatasetInfo, edition: str, source: Path) -> Dataset:
    if source.suffix == ".npz":
        with np.load(source) as saved:  # tslearn's layout: (cases, time, 1)
            train, test = (
                (stack(saved[f"X_{split}"][..., 0]), saved[f"y_{split}"].astype(np.int64))
                for split in ("train", "test")
            )
        place = str(source)
    elif files := find_splits(source, {info.name, info.current_name}, edition):
        train, test = _read_splits(*files)
        place = str(files[0].parent)
    else:
        names = " or ".join(dict.fromkeys([info.name, info.current_name]))
        raise FileNotFoundError(
            f"Found no _TRAIN and _TEST files of {names} in {source}, "
            f"in the folders below it, or in a {info.current_name}.zip there."
        )
    try:
        train, test = to_edition(info, train, test, edition)
    except ValueError as error:
        raise ValueError(
            f"The data in {place} is not the archive's {info.name}: {error}."
        ) from None
    return *train, *test


def _read_splits(train: ArchiveFile, test: ArchiveFile) -> tuple[Split, Split]:
    (X_train, y_train), (X_test, y_test) = _read_split(train), _read_split(test)
    labels = as_labels([*y_train.tolist(), *y_test.tolist()])
    return (X_train, labels[: len(y_train)]), (X_test, labels[len(y_train) :])


def _read_split(file: ArchiveFile) -> Split:
    try:
        # The archive's comments are not all UTF-8, and a damaged number is refused anyway.
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{file}: cannot be unzipped: {error}") from None
    try:
        if file.suffix.lower() == ".ts":
            X, y, *_ = read_ts(text)
        elif file.suffix.lower() == ".arff":
            X, y, *_ = read_arff(text)
        else:
            X, y, *_ = read_archive_text(text)
        if y is None:
            raise FormatError("it has no labels.")
    except FormatError as error:
        raise error.in_file(file) from None
    return X, y
