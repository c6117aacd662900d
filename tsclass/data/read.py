"""Reading a user's series, from a file, a folder, a zip or several files."""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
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
from tsclass.data.labels import Lookup, final_labels, read_rows
from tsclass.data.names import names_group
from tsclass.data.options import FileOptions
from tsclass.data.table import ColumnTable, Table
from tsclass.progress import say

PathLike = str | os.PathLike[str]
_ON_ALL_FILES = dict.fromkeys(("names", "labels", "label_case"))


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
    paths = []
    for text in [given] if isinstance(given, str | os.PathLike) else given:
        path = Path(text).expanduser()
        matches = [] if path.exists() else sorted(glob.glob(str(path)))  # noqa: PTH207
        paths += map(Path, matches or [path])
    return paths


def _read(paths: list[Path], options: FileOptions, training: Training) -> Cases:
    files = [file for path in paths for file in list_files(path)]
    is_one_file = len(paths) == 1 and not paths[0].is_dir() and paths[0].suffix.lower() != ".zip"
    label_file = options.labels and _side_file(options.labels, files, must_exist=True)
    group_file = options.groups not in (None, "none") and _side_file(options.groups, files)
    names = options.names or (
        None if options.labels else training.layout.get("options", {}).get("names")
    )
    pattern = name_pattern(names) if names else None
    if pattern and not options.names and not any(pattern.search(file.name) for file in files):
        pattern = names = None
    fields = list(pattern.groupindex) if pattern else []
    if label_file and "label" in fields:
        raise ValueError("--labels and {label} in --names both give the labels; leave one out.")
    inner = replace(options, **_ON_ALL_FILES)
    if label_file or ("label" in fields and options.names):
        inner = replace(inner, label="none")
    groups_are_labels = (
        label_file
        and options.groups
        and any(options.groups in row for row in read_rows(label_file, options.encoding)[:1])
    )
    if group_file or groups_are_labels or options.groups in fields:
        inner = replace(inner, groups="none")

    skipped: list[str] = []
    if is_one_file and not pattern:
        training = replace(training, label_first=is_archive_name(files[0].name))
        parsed = parse(
            files[0].name, unpacked(files[0].name, files[0].read(), inner), inner, training
        )
        cases = read_table(parsed, inner, training) if isinstance(parsed, Table) else parsed
    else:
        kept = [
            file for file in files
            if (pattern.search(file.name) if pattern else holds_series(file.name))
            and not any(side and Path(side.shown).resolve() == Path(file.shown).resolve() for side in (label_file, group_file))
        ]  # fmt: skip

        def id_of(file: File) -> str:
            return pattern.search(file.name)["id"] if "id" in fields else file.name  # type: ignore[union-attr, index]

        if label_file and kept and not options.id:
            rows = Lookup(label_file, list(map(id_of, kept)), len(kept), options.encoding).rows
            kept = [file for file, row in zip(kept, rows, strict=True) if row]
        skipped = sorted(
            {f.name for f in files} - {f.name for f in (*kept, label_file, group_file) if f}
        )
        if not kept:
            wanted = f"matches --names {names}" if pattern else "is in a format that is read"
            raise FormatError(f"no file {wanted}; it has {listed(skipped) or 'none'}.")
        cases = read_files(kept, inner, training)
        is_shared = np.bincount(cases.rows) > 1
        cases.ids = np.array([
            f"{id_of(kept[row])}/{own or index + 1}" if is_shared[row] else id_of(kept[row])
            for index, (row, own) in enumerate(zip(cases.rows, cases.ids, strict=True))  # type: ignore[arg-type]
        ])  # fmt: skip
        if pattern:
            found = {
                f: np.array([pattern.search(kept[r].name)[f] for r in cases.rows]) for f in fields
            }  # type: ignore[index]
            cases.y = found.get("label", cases.y)
            others = [f for f in fields if f not in ("label", "id") and len(set(found[f])) > 1]
            group = options.groups or next(
                iter(sorted(others, key=names_group, reverse=True)), None
            )
            if group in found and (options.groups or names_group(group)):
                cases.groups = found[group]
                cases.summary += f" Groups: {{{group}}}."
            cases.layout = {"names": [], "options": {}} | cases.layout
            cases.layout["options"] = cases.layout["options"] | {"names": names}
        cases.summary = f"{len(kept)} files. {cases.summary}"
    if skipped:
        cases.summary, cases.sets_aside = f"{cases.summary} Skipped: {listed(skipped, 20)}.", True

    def look_up(file: File, wanted: Any, role: str, is_needed: bool = True) -> Any:
        lookup = Lookup(
            file, None if cases.ids is None else cases.ids.tolist(), len(cases.X), options.encoding
        )
        if (values := lookup.column(wanted, role, is_needed)) and None in values:
            case = values.index(None)
            raise ValueError(
                f"{file.shown} has no {role} for {case + 1 if cases.ids is None else cases.ids[case]}."
            )
        cases.summary += f" The {role}s are from {file.shown}." * bool(values)
        return values and np.array(values)

    if label_file:
        cases.y = look_up(label_file, options.label, "label")
        if groups_are_labels or (options.groups is None and cases.groups is None):
            groups = look_up(label_file, options.groups, "group", is_needed=False)
            is_label = groups is not None and (groups == cases.y).all() and not options.groups
            cases.groups = None if is_label else groups
    if group_file:
        cases.groups = look_up(group_file, None, "group")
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
