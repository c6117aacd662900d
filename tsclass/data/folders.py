"""A folder, a zip or several files, with a case or a recording in each."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from tsclass._core.hardware import require_memory
from tsclass.data.cases import Cases, FormatError, Training, listed, stack
from tsclass.data.formats import COMPRESSED, OPTIONS, format_of, parse, read_table, unpacked
from tsclass.data.layout import match_names
from tsclass.data.options import FileOptions
from tsclass.data.table import Table
from tsclass.progress import progress_bar

_SUFFIXES = (*OPTIONS, *COMPRESSED, ".tsv", ".txt", ".dat", ".data", "")
_JUNK = re.compile(r"(^|/)(\.|__MACOSX|~\$)")
_NOTES = re.compile(r"(^|/)(readme|licen[cs]e|citation|changelog|authors)[^/]*$", re.IGNORECASE)
_BATCH_BYTES = 2**23


class File(NamedTuple):
    """`name` is the path within the folder or zip, and `shown` the path as messages give it."""

    name: str
    shown: str
    read: Callable[[], bytes]


def list_files(path: Path) -> list[File]:
    """The files of a folder or a zip in natural order, without hidden ones; or the file itself."""
    if path.is_dir():
        found = {
            p.relative_to(path).as_posix(): p.read_bytes for p in path.rglob("*") if p.is_file()
        }
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise ValueError(f"{path} is not a complete zip file.") from None
        members = [member for member in archive.infolist() if not member.is_dir()]
        require_memory(sum(member.file_size for member in members), f"The files in {path}")
        found = {member.filename: partial(_unzip, archive, member) for member in members}
    else:
        return [File(path.as_posix(), str(path), path.read_bytes)]
    names = sorted(found, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))
    return [File(name, f"{path}/{name}", found[name]) for name in names if not _JUNK.search(name)]


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise FormatError("the zip has a password; unzip it first.")
    try:
        return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise FormatError(f"it cannot be unzipped ({error}).") from None


def holds_series(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _SUFFIXES and not _NOTES.search(name)


def name_pattern(text: str) -> re.Pattern[str]:
    """`{field}` takes as little as it can and `*` as much; they match the end of a path."""
    parts = re.split(r"(\{\w+\}|\*+)", text.replace("\\", "/"))
    fields = [part[1:-1] for part in parts[1::2] if part[0] == "{"]
    if len(set(fields)) < len(fields) or not all(map(str.isidentifier, fields)):
        raise ValueError(
            f"--names {text}: each {{field}} needs a name of its own, such as {{label}}."
        )
    wildcards = {"*": "[^/]*", "**": ".*"}
    parts[1::2] = [wildcards.get(part[:2]) or f"(?P<{part[1:-1]}>[^/]+?)" for part in parts[1::2]]
    parts[::2] = map(re.escape, parts[::2])
    return re.compile(rf"(?:^|/){''.join(parts)}$" if text else "", re.IGNORECASE)


def read_files(files: list[File], options: FileOptions, training: Training) -> Cases:
    """The cases of all files, with `rows` as each one's file. The first file settles the layout."""
    parts: list[Cases] = []
    with progress_bar(len(files), "reading", unit="files") as bar:
        for numbers, cases in _batches(files, options, training):
            parts.append(replace(cases, rows=numbers))
            bar.update(len(set(numbers)))
            name, first = files[numbers[0]].shown, parts[0]
            try:
                parts[-1] = match_channels(parts[-1], first.channels, f"{files[0].shown} has")
            except FormatError as error:
                raise error.in_file(name) from None
            shapes = [np.atleast_2d(part.X[0]).shape[0] for part in (parts[-1], first)]
            if shapes[0] != shapes[1] or (cases.y is None) != (first.y is None):
                raise ValueError(
                    f"{name} differs from {files[0].shown} in its number of channels ({shapes[0]} "
                    f"against {shapes[1]}), or in having labels. Choose the files with --names."
                )
    source = np.concatenate([part.rows for part in parts])
    order = np.argsort(source, kind="stable")

    def joined(name: str, absent: Any = None) -> Any:
        columns = [getattr(part, name) for part in parts]
        if absent is None and any(column is None for column in columns):
            return None
        filled = (
            [absent] * len(p.X) if c is None else c for p, c in zip(parts, columns, strict=True)
        )
        items = [item for column in filled for item in column]
        return [items[index] for index in order]

    X, y, groups = joined("X"), joined("y"), joined("groups")
    if y and any(map(np.ndim, y)):
        y = [
            np.broadcast_to(labels, max(np.size(labels), case.shape[-1]))
            for labels, case in zip(y, X, strict=True)
        ]
    return replace(
        parts[0],
        X=stack(X),
        y=np.array(y) if y and not np.ndim(y[0]) else y,
        ids=np.array(joined("ids", "")),
        groups=groups and np.array(groups),
        weights=None if parts[0].weights is None else np.array(joined("weights", 1.0)),
        clocks=joined("clocks"),
        rows=source[order],
    )


def _batches(
    files: list[File], options: FileOptions, training: Training
) -> Iterator[tuple[np.ndarray, Cases]]:
    """Text files that begin alike are parsed as one, which is many times as fast."""
    start, ahead = 0, None
    while start < len(files):
        file, ends = files[start], np.array([np.inf])
        try:
            data = ahead or unpacked(file.name, file.read(), options)
            parsed, ahead = parse(file.name, data, options, training, is_one_case=True), None
            if isinstance(parsed, Table) and format_of(file.name) == ".csv":
                above = int(parsed.lines[0]) - 1
                heading = data[: len(data) - len(data.split(b"\n", above)[-1])] if above else b""
                bodies, size = [data.rstrip() + b"\n"], len(data)
                for later in files[start + 1 :]:
                    if size > _BATCH_BYTES or format_of(later.name) != ".csv":
                        break
                    file = later
                    ahead = unpacked(file.name, file.read(), options)
                    body = ahead[len(heading) :].rstrip() + b"\n"
                    if not ahead.startswith(heading) or not _ends_alike(body, bodies[0]):
                        break
                    bodies.append(body)
                    size, ahead = size + len(body), None
                ends = np.cumsum([body.count(b"\n") for body in bodies])
                file = files[start]
                if len(bodies) > 1:
                    has_header = replace(options, header=any(parsed.names))
                    parsed = parse(file.name, b"".join(bodies), has_header, training)
            if isinstance(parsed, Table):
                within = parsed.files = np.searchsorted(ends, parsed.lines)
                parsed = read_table(parsed, options, training)
                numbers = start + within[parsed.rows]
            else:
                numbers = np.full(len(parsed.X), start)
        except FormatError as error:
            if error.line and (index := int(np.searchsorted(ends, error.line))):
                file, error.line = files[start + index], error.line - ends[index - 1] + above
            raise error.in_file(file.shown) from None
        yield numbers, parsed
        training = replace(training, layout=training.layout or parsed.layout)
        start += len(ends)


def _ends_alike(text: bytes, other: bytes) -> bool:
    """Whether the first and last rows of `text` have the marks of the last row of `other`."""
    rows = text[: text.find(b"\n")], *(t[t.rfind(b"\n", 0, -1) + 1 :] for t in (text, other))
    marks = {
        (bool(re.search(rb"\d", row)), *map(row.count, (b",", b";", b"\t")), len(row.split()))
        for row in rows
    }
    return len(marks) == 1


def match_channels(cases: Cases, wanted: list[str] | None, whose: str) -> Cases:
    """Put named channels in the order of `wanted`."""
    names = cases.channels
    if (
        not (names and wanted and all(names + wanted))
        or names == wanted
        or len(wanted + names) == 2
    ):
        return cases
    places = [place for place in match_names(wanted, names) if place is not None]
    if not len(places) == len(wanted) == len(names):
        raise FormatError(f"it has the channels {listed(names)}; {whose} {listed(wanted)}.")
    return replace(cases, X=stack([case[places] for case in cases.X]), channels=wanted)
