"""The archive's own formats: `.ts`, `.arff`, and text with the label first and no header."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from tsclass.data.cases import (
    Cases,
    FormatError,
    SeriesArrays,
    pad,
    parse_rows,
    spelling,
    stack,
)

_STAMPED_VALUE = re.compile(r"\(([^()]*),([^(),]*)\)")
_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_ARFF_CELL = re.compile(r"""(?:^|,)\s*(?:'([^']*)'|"([^"]*)"|([^,]*))\s*""")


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
    if tag("@classlabel") not in ("true", "false"):
        raise FormatError("the header needs '@classLabel true' or '@classLabel false'.")
    labels = None
    if tag("@classlabel") == "true":
        parts = [row.rpartition(":") for row in rows]
        rows, labels = [part[0] for part in parts], [part[2].strip() for part in parts]
        if "" in rows:
            raise FormatError("the series has no ':label' at its end.", lines[rows.index("")])
        _check_declared(labels, tags["@classlabel"][1:], lines)
    if tag("@timestamps") == "true":
        rows = [_without_stamps(row, line) for row, line in zip(rows, lines, strict=True)]
    X = _parse_channels([row.split(":") for row in rows], lines)
    return Cases(X, None if labels is None else np.array(labels))


def read_arff(text: str, label: str | None = None) -> Cases:
    """Read Weka's format, flat or with one relational attribute that holds the channels.

    The label is the attribute that `label` names, else the last nominal one. Labels stay text.
    """
    header, lines, rows = _split_at_data(text)
    kinds: dict[str, str] = {}
    nested = False
    for line, entry in header.items():
        if entry.lower().startswith("@end"):
            nested = False
        elif (attribute := _ATTRIBUTE.match(entry)) and not nested:
            name = attribute[1].strip("'\"")
            if name in kinds:
                raise FormatError(f"the attribute {name!r} is declared twice.", line)
            kinds[name] = attribute[2]
            nested = attribute[2].lower().startswith("relational")
    names = list(kinds)
    signal = [n for n in names if re.match("numeric|real|integer|relational", kinds[n].lower())]
    ids = [name for name in names if name.lower() == "id" or kinds[name].lower() == "string"]
    nominal = [name for name in names if kinds[name].startswith("{")]
    nominal = nominal or [name for name in names if name.lower() in ("class", "label", "target")]
    if not signal:
        raise FormatError("it declares no numeric attribute.")
    if label is not None:
        label = {"first": names[0], "last": names[-1]}.get(label, label)
        if label not in (*names, "none"):
            raise FormatError(f"--label {label}: there is no such attribute.")
    target = label or next(reversed(nominal), "none")
    position = {name: index for index, name in enumerate(names)}
    keep = [position[name] for name in signal if name != target and name not in ids]
    # As in the archive: the values, then the label. Such rows need not be cut into cells.
    label_last = keep == list(range(len(names) - 1))

    table = []
    for row, line in zip(rows, lines, strict=True):
        if row.startswith("{"):
            raise FormatError("sparse ARFF is not supported; save it dense.", line)
        if "'" in row or '"' in row:
            cells = ["".join(cell) for cell in _ARFF_CELL.findall(row)]
            count = len(cells)
        else:
            cells, count = row.rsplit(",", 1 if label_last else -1), row.count(",") + 1
        if count != len(names):
            raise FormatError(f"{count} values for {len(names)} attributes.", line)
        table.append(cells)
    kept = (cells[:-1] if label_last else [cells[index] for index in keep] for cells in table)
    channels = [",".join(cells).split("\\n") for cells in kept]

    def column(name: str) -> list[str]:
        return [cells[-1 if label_last else position[name]].strip() for cells in table]

    labels = column(target) if target in kinds and set(column(target)) != {"?"} else None
    if labels and "?" in labels:
        raise FormatError("the label is missing.", lines[labels.index("?")])
    return Cases(
        _parse_channels(channels, lines),
        None if labels is None else np.array(labels),
        next((np.array(column(name)) for name in ids if name != target), None),
    )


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
    """Turn `(time,value),...` into the values in order of time."""
    channels = []
    for channel in re.split(r"(?<=\))\s*:", row):
        pairs = _STAMPED_VALUE.findall(channel)
        if _STAMPED_VALUE.sub("", channel).strip(", "):
            raise FormatError("with '@timeStamps true', each value must be (time,value).", line)
        try:
            pairs.sort(key=lambda pair: _moment(pair[0].strip()))
        except (TypeError, ValueError):
            raise FormatError("times must be all numbers or all ISO dates.", line) from None
        channels.append(",".join(value for _, value in pairs))
    return ":".join(channels)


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
