"""Reading a user's series, from a file, a folder, a zip or several files."""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import dirname
from typing import Any

import numpy as np
import pyarrow as pa

from tsclass.data.cases import Cases, FormatError, SeriesArrays, Training, listed
from tsclass.data.folders import (
    File,
    holds_series,
    list_files,
    match_channels,
    name_pattern,
    read_files,
)
from tsclass.data.formats import is_archive_name, parse, read_table, unpacked
from tsclass.data.labels import Lookup, final_labels, look_up, read_rows
from tsclass.data.names import names_group
from tsclass.data.options import FileOptions
from tsclass.data.table import ColumnTable, Table
from tsclass.progress import say

PathLike = str | os.PathLike[str]


def read_series(
    path: PathLike | Sequence[PathLike], *, like: Any = None, **options: Any
) -> tuple[SeriesArrays, Any]:
    """Read series and their labels. docs/files.md describes the formats and layouts.

    Options are needed only where a file is ambiguous; the `ValueError` then names the one that
    settles it. A column is given by its name, or by its number from 1. If a column, line or file
    is set aside, a summary on standard error says so.

    Parameters
    ----------
    path : a file, a folder, a zip, a pattern with `*`, or a list of files
    like : fitted model, optional
        Match the columns to those that it was trained on.
    label : column, "first", "last" or "none"
    id : columns or "none"
        What tells the cases apart.
    time : columns, "order" or "none"
        The times, in a file with a row per time point. "order" keeps the rows' order, and "none"
        says that each row is a whole series.
    channels, ignore : columns
        Those that hold the values, and those to leave out.
    channel_column : column
        One that names each row's channel.
    groups : column, field of `names`, file or "none"
    names : str
        Which files to read and what their paths mean, such as "{label}/*-{subject}.txt".
    labels : path
        A table of labels, joined by id or file name.
    label_case : "keep" or "merge"
    header : bool
    decimal : "." or ","
    encoding : str, default UTF-8
    sheet : str
        The sheet of a workbook, or the array of an `.npz` or `.mat` file.
    channel_axis : 1 or -1
    window : int
        Read recordings for a `WindowClassifier`, which may have a label on each row.

    Returns
    -------
    X : ndarray or list of ndarray
        float64 of shape (cases, time) or (cases, channels, time), or a list if the lengths
        differ. Gaps are NaN.
    y : ndarray, list of ndarray or None
        int64 if all labels are whole numbers, otherwise text as written.
    """
    cases = read_cases(path, like=like, **options)
    if cases.sets_aside:
        say(cases.summary)
    return cases.X, cases.y


def read_cases(
    path: PathLike | Sequence[PathLike],
    *,
    like: Any = None,
    length: int | None = None,
    classes: Iterable[Any] | None = None,
    window: int | None = None,
    **options: Any,
) -> Cases:
    """Read as `read_series` does, and also return ids, channel names, groups and a summary.

    Without a model to be `like`, `length` and `classes` can tell a label column from a value.
    """
    training = Training(length, None if classes is None else tuple(classes), window=window)
    if like is not None:
        training = like if isinstance(like, Training) else Training.of_model(like)
    chosen, paths = FileOptions(**options), _paths(path)
    name = listed(paths, 6)
    try:
        cases = _read(paths, chosen, training)
        cases = match_channels(cases, training.channels, "training had")
        if cases.y is not None:
            cases.y = (
                None
                if chosen.label == "none"
                else final_labels(cases.y, chosen.label_case, training)
            )
        _check_intervals(cases, training)
    except FormatError as error:
        raise error.in_file(name) from None
    cases.summary = f"{name}: {_contents(cases)}. {cases.summary}".strip()
    return cases


def read_frame(frame: Any, training: Training) -> SeriesArrays:
    """The series of a DataFrame, laid out as the file that a model was trained on."""
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    try:
        table = ColumnTable.of(pa.Table.from_pandas(frame, preserve_index=False))
        cases = read_table(table, FileOptions(), replace(training, wants_labels=False))
        return match_channels(cases, training.channels, "training had").X
    except (FormatError, pa.ArrowException) as error:
        raise ValueError(f"X does not match the columns of training: {error}") from None


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    paths: list[Path] = []
    for text in [given] if isinstance(given, str | os.PathLike) else given:
        path = Path(text).expanduser()
        matches = [] if path.exists() else sorted(glob.glob(str(path)))  # noqa: PTH207
        paths += [Path(match) for match in matches] or [path]
    return paths


def _read(paths: list[Path], options: FileOptions, training: Training) -> Cases:
    files = [file for path in paths for file in list_files(path)]
    label_file = _side_file(options.labels, files, must_exist=True) if options.labels else None
    group_file = None if options.groups in (None, "none") else _side_file(options.groups, files)
    names = options.names
    if not names and not label_file and (kept := training.layout.get("options", {}).get("names")):
        names = kept if any(name_pattern(kept).search(file.name) for file in files) else None
    fields = name_pattern(options.names or "").groupindex
    if label_file and "label" in fields:
        raise ValueError("--labels and {label} in --names both give the labels; leave one out.")
    label_columns = read_rows(label_file, options.encoding)[0] if label_file else []
    has_groups = bool(group_file) or options.groups in [*fields, *label_columns]
    inner = replace(
        options,
        **dict.fromkeys(("names", "labels", "label_case")),
        label="none" if label_file or "label" in fields else options.label,
        groups="none" if has_groups else options.groups,
    )
    if names or len(paths) > 1 or paths[0].is_dir() or paths[0].suffix.lower() == ".zip":
        named = {Path(side.shown).resolve() for side in (label_file, group_file) if side}
        sides = {file.name for file in files if named and Path(file.shown).resolve() in named}
        cases = _read_many(files, sides, names, label_file, options.groups, inner, training)
    else:
        [file], training = files, replace(training, label_first=is_archive_name(files[0].name))
        parsed = parse(file.name, unpacked(file.name, file.read(), inner), inner, training)
        cases = read_table(parsed, inner, training) if isinstance(parsed, Table) else parsed

    if label_file:
        cases.y = look_up(label_file, cases, options.label, "label", options.encoding)
        wanted = options.groups or (
            cases.groups is None and next(filter(names_group, label_columns), None)
        )
        if wanted in label_columns:
            groups = look_up(label_file, cases, wanted, "group", options.encoding)
            cases.groups = None if (groups == cases.y).all() else groups
    if group_file:
        cases.groups = look_up(group_file, cases, None, "group", options.encoding)
    return cases


def _read_many(
    files: list[File],
    in_use: set[str],
    names: str | None,
    label_file: File | None,
    groups: Any,
    options: FileOptions,
    training: Training,
) -> Cases:
    """Choose the files by their names, read them, and take ids, labels and groups from those.

    `in_use` hold labels or groups. A model remembers them, and the other files of their folders.
    """
    pattern = name_pattern(names or "")
    sides = {*in_use, *training.layout.get("options", {}).get("side_files", [])}
    offered = [file for file in files if file.name not in sides]
    matches = {f: pattern.search(f.name) for f in offered if names or holds_series(f.name)}
    fields = {
        file: {"id": file.name} | match.groupdict() for file, match in matches.items() if match
    }
    if label_file and fields and not options.id:
        rows = Lookup(
            label_file, [each["id"] for each in fields.values()], len(fields), options.encoding
        ).rows
        fields = {file: each for (file, each), row in zip(fields.items(), rows, strict=True) if row}
    skipped = [file.name for file in files if file not in fields]
    if not fields:
        wanted = f"matches --names {names}" if names else "is in a format that is read"
        raise FormatError(f"no file {wanted}; it has {listed(skipped) or 'none'}.")
    cases = read_files(list(fields), options, training)
    found = {
        n: np.array([each[n] for each in fields.values()])[cases.rows]
        for n in ("id", *pattern.groupindex)
    }
    is_shared = np.bincount(cases.rows)[cases.rows] > 1
    within = [f"/{own or number}" for number, own in enumerate(np.asarray(cases.ids).tolist(), 1)]
    cases.ids, cases.y = (
        np.char.add(found["id"], np.where(is_shared, within, "")),
        found.get("label", cases.y),
    )
    if (group := groups or next(filter(names_group, found), None)) in list(found):
        cases.groups = found[group]
        cases.summary += f" The groups are from {{{group}}}."
    side_folders = set(map(dirname, sides)) - {dirname(file.name) for file in fields}
    kept = {
        "names": names,
        "side_files": [n for n in skipped if n in sides or dirname(n) in side_folders],
    }
    cases.layout = {"names": [], **cases.layout, "options": cases.layout.get("options", {}) | kept}
    cases.summary = f"{len(fields)} files. {cases.summary}"
    if unused := [name for name in skipped if name not in in_use]:
        cases.summary, cases.sets_aside = f"{cases.summary} Skipped: {listed(unused, 20)}.", True
    return cases


def _side_file(name: Any, files: list[File], must_exist: bool = False) -> File | None:
    """A file of labels or groups, on disk or among `files`."""
    path = Path(str(name)).expanduser()
    ending = f"/{path.as_posix()}"
    inside = [file for file in files if f"/{Path(file.shown).as_posix()}".endswith(ending)]
    if path.is_file() or (must_exist and not inside):
        return File(path.name, str(path), path.read_bytes)
    return inside[0] if inside else None


def _check_intervals(cases: Cases, training: Training) -> None:
    """Series with another time between their points have other frequencies."""
    intervals = np.array([clock.interval for clock in cases.clocks or []])
    if not np.isfinite(intervals).any():
        return
    is_exact = cases.layout.get("options", {}).get("format") == ".wav"
    usual = training.layout.get("interval") or float(
        np.sort(intervals)[np.isfinite(intervals).sum() // 2]
    )
    cases.layout["interval"] = usual
    for case in np.flatnonzero(np.abs(intervals / usual - 1) > (1e-6 if is_exact else 0.2)):
        raise FormatError(
            f"the sample rates differ: {'it' if cases.ids is None else cases.ids[case]} has "
            f"{1 / intervals[case]:.6g} points in a unit of time, and "
            f"{'training' if training.layout.get('interval') else 'others'} had {1 / usual:.6g}. "
            "Resample to one rate"
            + ", or ignore the times with --time order" * (not is_exact)
            + "."
        )


def _contents(cases: Cases) -> str:
    X = cases.X[:1] if isinstance(cases.X, np.ndarray) else cases.X
    lengths = sorted({min(case.shape[-1] for case in X), max(case.shape[-1] for case in X)})
    text = f"{len(cases.X)} series of {' to '.join(map(str, lengths))} points"
    if X[0].ndim > 1:
        named = f" ({listed(cases.channels)})" if cases.channels and all(cases.channels) else ""
        text += f" and {len(X[0])} channels{named}"
    if cases.y is not None:
        classes = np.unique(np.concatenate(cases.y) if isinstance(cases.y, list) else cases.y)
        text += f", in {len(classes)} classes ({listed(classes)})"
    return text + (f", from {len(set(cases.groups))} groups" if cases.groups is not None else "")
