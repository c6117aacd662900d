"""The archive's own formats: `.ts`, `.arff`, and text with the label first and no header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from tsclass.data.cases import MISSING, Cases, FormatError, SeriesArrays, pad, spelling, stack

if TYPE_CHECKING:
    from tsclass.data.table import Table

_STAMPED_VALUE = re.compile(r"\(([^()]*),([^(),]*)\)")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_archive_text(text: str) -> Cases:
    """Read rows of a label and then the values, between commas, tabs or spaces."""
    lines, rows = _content(text)
    delimiter = "," if rows and "," in rows[0] else "\t" if rows and "\t" in rows[0] else None
    parts = [[*row.split(delimiter, 1), ""] for row in rows]
    values = parse_rows([part[1] for part in parts], delimiter, lines)
    return Cases(stack(values, lines), np.array([part[0].strip() for part in parts]))


def read_ts(text: str) -> Cases:
    """Read the `.ts` format of sktime and aeon. Labels stay text."""
    header, lines, rows = _split_at_data(text)
    tags = {words[0].lower(): words[1:] for words in map(str.split, header.values())}

    def tag(name: str) -> str:
        return "".join(tags.get(name, [])[:1]).lower()

    if tag("@targetlabel") == "true":
        raise FormatError("it holds regression targets (@targetLabel), not classes.")
    if tag("@classlabel") not in ("true", "false") and tag("@targetlabel") != "false":
        raise FormatError("the header needs '@classLabel true' or '@classLabel false'.")
    labels = None
    if tag("@classlabel") == "true":
        parts = [row.rpartition(":") for row in rows]
        rows, labels = [part[0] for part in parts], [part[2].strip() for part in parts]
        if "" in rows:
            raise FormatError("the series has no ':label' at its end.", lines[rows.index("")])
        _check_declared(labels, tags["@classlabel"][1:], lines)
    else:
        rows = [row.removesuffix(":") for row in rows]  # as sktime ends them
    if tag("@timestamps") == "true":
        rows = [_without_stamps(row, line) for row, line in zip(rows, lines, strict=True)]
    X = _parse_channels([row.split(":") for row in rows], lines)
    return Cases(X, None if labels is None else np.array(labels))


def table_from_arff(text: str) -> tuple[Table, dict[int, str], np.ndarray | None]:
    """Weka's format: a table, each column's kind, and the rows' weights if it has any."""
    from tsclass.data.tabular_formats import split_rows, table_from_rows

    header, lines, rows = _split_at_data(text)
    declared, is_nested = dict[str, str](), False
    for line, entry in header.items():
        if entry.lower().startswith("@end"):
            is_nested = False
        elif (attribute := _ATTRIBUTE.match(entry)) and not is_nested:
            if (name := _unquoted(attribute[1])) in declared:
                raise FormatError(f"the attribute {name!r} is declared twice.", line)
            declared[name], is_nested = attribute[2], attribute[2].lower().startswith("relational")
    names, kinds, weights = list(declared), list(declared.values()), np.ones(len(rows))
    body = "\n".join(rows)
    if any(mark in body for mark in "'\"%{\t ") or any(row[-1] in ",;" for row in rows):
        parsed = [_arff_fields(row, line) for row, line in zip(rows, lines, strict=True)]
        table = table_from_rows(zip(lines, (row for row, _ in parsed), strict=True), ".")
        weights[:] = [weight for _, weight in parsed]
    else:
        table = replace(split_rows(body.encode(), ","), lines=np.array(lines))
    for row in np.flatnonzero(table.widths != len(names)):
        raise FormatError(
            f"{table.widths[row]} values for {len(names)} attributes.", table.lines[row]
        )
    for column in (column for column, kind in enumerate(kinds) if kind.startswith("{")):
        inside = re.match(rf"\{{((?:{_QUOTED}|[^}}])*)", kinds[column])[1]  # type: ignore[index]
        known = {"?", *map(spelling, _arff_fields(inside, None)[0])}
        for code, label in enumerate(table[column].distinct):
            if spelling(label) not in known:
                line = table.lines[np.argmax(table[column].codes == code)]
                raise FormatError(f"{label[:40]!r} is not among {names[column]}'s values.", line)
    kinds = ["nominal" if kind[:1] == "{" else kind.lower()[:4] for kind in kinds]
    return replace(table, names=names), dict(enumerate(kinds)), weights if np.ptp(weights) else None


def read_relational(table: Table, column: int) -> SeriesArrays:
    cases = [text.split("\n") for text in table[column].fields.to_pylist()]
    return _parse_channels(cases, table.lines.tolist())


def _arff_fields(row: str, line: int | None) -> tuple[list[str], float]:
    """A row's fields, between commas, tabs or spaces, and its weight."""
    if row.startswith("{"):
        raise FormatError("sparse ARFF is not supported; save it dense.", line)
    word = r"[^,\t%{]*[^\s,%{]" if "," in row else r"[^\s%{]+"
    fields = re.findall(rf"{_QUOTED}|%.*|\{{[^{{}}]*\}}|(?=[^\s,]){word}", row)
    fields = [text for text in fields if text[0] != "%"]
    weight = parse_fields([fields.pop()[1:-1]], line)[0] if fields and fields[-1][0] == "{" else 1.0
    return [_unquoted(text) for text in fields], weight


def _unquoted(text: str) -> str:
    if text[0] not in "'\"":
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _content(text: str) -> tuple[list[int], list[str]]:
    """The numbers and the text of the lines that are neither blank nor comments."""
    rows = [row.strip() for row in text.split("\n")]
    lines = [number for number, row in enumerate(rows, 1) if row and row[0] not in "#%"]
    if not lines:
        raise FormatError("there are no series in it.")
    return lines, [rows[number - 1] for number in lines]


def _split_at_data(text: str) -> tuple[dict[int, str], list[int], list[str]]:
    lines, rows = _content(text)
    start = next((index for index, row in enumerate(rows, 1) if row[:6].lower() == "@data"), None)
    if start is None:
        raise FormatError("the line '@data' is missing.")
    if start == len(rows):
        raise FormatError("there are no series after '@data'.")
    return dict(zip(lines[:start], rows[:start], strict=True)), lines[start:], rows[start:]


def _check_declared(labels: list[str], declared: list[str], lines: Sequence[int]) -> None:
    """Catch a row whose last channel would be taken for its label."""
    known = {spelling(label.lower()) for label in declared}
    for label in dict.fromkeys(labels):
        if not label or (known and not known.issuperset(map(spelling, label.lower().split()))):
            message = f"the label {label[:40]!r} is not among those after @classLabel."
            raise FormatError(message, lines[labels.index(label)])


def _without_stamps(row: str, line: int) -> str:
    """Turn `(time,value),...` into values in order of time, with gaps where a channel has none."""
    channels = []
    for channel in re.split(r"(?<=\))\s*:", row):
        pairs = _STAMPED_VALUE.findall(channel)
        if _STAMPED_VALUE.sub("", channel).strip(", "):
            raise FormatError("with '@timeStamps true', each value must be (time,value).", line)
        channels.append(pairs)
    try:
        values = [{_moment(time.strip()): value for time, value in pairs} for pairs in channels]
        times = sorted(set().union(*values))
    except TypeError, ValueError:
        raise FormatError("times must be all numbers or all ISO dates.", line) from None
    if list(map(len, values)) != list(map(len, channels)):
        raise FormatError("a channel has two values for one time.", line)
    return ":".join(",".join(channel.get(time, "?") for time in times) for channel in values)


def _moment(stamp: str) -> float | datetime:
    try:
        return float(stamp)
    except ValueError:
        return datetime.fromisoformat(stamp)


def _parse_channels(cases: list[list[str]], lines: list[int]) -> SeriesArrays:
    count = len(cases[0])
    for case, line in zip(cases, lines, strict=True):
        if len(case) != count:
            raise FormatError(f"{len(case)} channels, but the first series has {count}.", line)
    channels = [channel.strip() for case in cases for channel in case]
    rows = parse_rows(channels, ",", np.repeat(lines, count).tolist())
    if isinstance(rows, np.ndarray):
        return stack(rows.reshape(len(cases), count, -1), lines)
    return stack([pad(rows[start : start + count]) for start in range(0, len(rows), count)], lines)


def parse_rows(rows: Sequence[str], delimiter: str | None, lines: Sequence[int]) -> SeriesArrays:
    """Parse rows of numbers, in bulk unless they are ragged or have gaps."""
    if all(rows):  # loadtxt would drop an empty row
        try:
            return np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            pass
    return [parse_fields(row.split(delimiter), line) for row, line in zip(rows, lines, strict=True)]


def parse_fields(fields: Sequence[str], line: int | None) -> np.ndarray:
    """Parse one row of numbers, with NaN for the missing ones."""
    try:
        return np.array(fields, dtype=np.float64)
    except ValueError:
        values = np.full(len(fields), np.nan)
    for position, text in enumerate(fields):
        if text.strip().lower() not in MISSING:
            try:
                values[position] = float(text)
            except ValueError:
                raise FormatError(f"{text.strip()[:40]!r} is not a number.", line) from None
    return values
