"""What every reader returns, and the rules for numbers and labels that all formats share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

SeriesArrays = np.ndarray | list[np.ndarray]

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})

# A leading zero ("007") or a bare exponent ("1e3") marks a code, which must stay as written.
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})(\.[0-9]+([eE][+-]?[0-9]{1,3})?|,0{1,2})?")


LAYOUTS_READ = (
    "A table must have one header row at most, and then a row per case, a row per case and "
    "channel, or a row per time point."
)


@dataclass
class Cases:
    """What a file or folder holds. It unpacks as `X, y, ids, channels`.

    `y` has a label for each case, or for recordings an array with one for each time point.
    `layout` is what a model keeps of the file, and `summary` says what became of each part.
    """

    X: SeriesArrays
    y: Any = None
    ids: np.ndarray | None = None
    channels: list[str] | None = None
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    clocks: list[Any] | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    summary: str = ""
    sets_aside: bool = False
    rows: Any = None  # of a table, where each case starts

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:])

    def __getitem__(self, index: Any) -> Any:
        return (self.X, self.y, self.ids, self.channels)[index]


@dataclass(frozen=True)
class Training:
    """What is known apart from a file's content: mostly, what a model was trained on."""

    length: int | None = None  # if all series had one
    classes: tuple[Any, ...] | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    channels: list[str] | None = None
    window: int | None = None
    wants_labels: bool = True
    label_first: bool = False

    @classmethod
    def of_model(cls, model: Any) -> Training:
        window = getattr(model, "window", None)
        return cls(
            model.shortest_ if model.shortest_ == model.n_features_in_ and not window else None,
            tuple(model.classes_) if hasattr(model, "classes_") else None,
            getattr(model, "layout_", {}),
            getattr(model, "channel_names_", None),
            window,
        )

    def knows(self, texts: Sequence[str]) -> bool:
        """Whether all these texts are among the model's classes."""
        known = {spelling(str(label)) for label in self.classes or ()}
        return bool(known) and all(spelling(text) in known for text in texts)

    def labels(self, texts: Sequence[str]) -> np.ndarray:
        """As `as_labels`, except that "1" stays text for a model whose classes are text."""
        if self.classes and isinstance(self.classes[0], str):
            own = {spelling(label): label for label in self.classes}
            return np.array([t if t in self.classes else own.get(spelling(t), t) for t in texts])
        return as_labels(texts)


class ChannelsFirst(np.ndarray):
    """Marks series with more channels than points, whose axes are nevertheless certain."""


def listed(items: Iterable[Any], most: int = 8) -> str:
    texts = list(map(str, items))
    if len(texts) > most:
        return f"{', '.join(texts[: most - 5])}, ..., {texts[-1]} ({len(texts)} in all)"
    return ", ".join(texts)


class FormatError(ValueError):
    """A fault in a file's content. Whoever opened the file adds its name."""

    def __init__(self, message: str, line: Any = None) -> None:
        super().__init__(message)
        self.line = line

    def in_file(self, name: object) -> ValueError:
        """The error to show to the user."""
        return ValueError(f"{name}{f', line {self.line}' if self.line else ''}: {self}")


def whole_number(text: str) -> int | None:
    """The value of "1", "1.0" or "1.0000000e+00"; None for any text that is no such number."""
    if not _PLAIN_NUMBER.fullmatch(text):
        return None
    value = Decimal(text.replace(",", "."))
    return int(value) if value == int(value) and abs(value) < 2**63 else None


def spelling(label: str) -> int | str:
    """A key under which "1" and "1.0" are the same label."""
    number = whole_number(label)
    return label if number is None else number


def as_labels(texts: Sequence[str]) -> np.ndarray:
    """int64 if all labels are plain whole numbers, otherwise the text as written."""
    numbers = {text: whole_number(text) for text in set(texts)}
    if None in numbers.values():
        return np.array(texts, dtype=str)
    return np.array([numbers[text] for text in texts], dtype=np.int64)


def pad(rows: SeriesArrays, width: int | None = None) -> np.ndarray:
    """Join rows into one array, with NaN after the end of the shorter ones."""
    if isinstance(rows, np.ndarray):
        return rows
    block = np.full((len(rows), width or max(map(len, rows))), np.nan)
    for target, row in zip(block, rows, strict=True):
        target[: len(row)] = row
    return block


def without_padding(case: np.ndarray) -> np.ndarray:
    """A case of shape (channels, time), up to the last time at which a channel is not NaN."""
    if case.size and not np.isnan(case[:, -1]).all():
        return case
    return case[:, : np.flatnonzero(~np.isnan(case).all(axis=0)).max(initial=-1) + 1]


def stack(cases: SeriesArrays, lines: Any = None) -> SeriesArrays:
    """One array if all cases are as long, otherwise a list, without padding.

    Cases are (time,) or (channels, time). One channel loses its axis.
    """
    if not len(cases):
        raise FormatError("there are no series in it.")
    if not isinstance(cases, np.ndarray) or not cases.size or np.isnan(cases[..., -1]).any():
        cases = [without_padding(np.atleast_2d(case)) for case in cases]
        for index in (index for index, case in enumerate(cases) if not case.size):
            line = None if lines is None else lines[index]
            raise FormatError(f"series {index + 1} has no values. {LAYOUTS_READ}", line)
        if len({case.shape for case in cases}) > 1:
            if len(cases[0]) > min(case.shape[1] for case in cases):
                return [case.view(ChannelsFirst) for case in cases]
            return [case[0] if len(case) == 1 else case for case in cases]
    block = np.ascontiguousarray(cases)
    if block.ndim == 3 and block.shape[1] == 1:
        return block[:, 0]
    return (
        block.view(ChannelsFirst) if block.ndim == 3 and block.shape[1] > block.shape[2] else block
    )
