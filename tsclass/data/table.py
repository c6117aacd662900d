"""Rows of fields, before any column has a meaning, and the rule for what is a number."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsclass.data.cases import MISSING, FormatError, SeriesArrays

TEXT = pa.dictionary(pa.int32(), pa.large_string())
_SAMPLE_ROWS = 40
_SPACES = " \xa0\u202f'\u2019"
_GROUPING = {".": f"[,{_SPACES}]", ",": f"[.{_SPACES}]"}
_SIGN = "[-+\u2212]?"
_NUMBER = {
    mark: rf"^{_SIGN}(([1-9]\d{{0,2}}({group}\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
    rf"([eE]{_SIGN}\d+)?$"
    for mark, group in _GROUPING.items()
}
is_number = re.compile("|".join(_NUMBER.values()), re.ASCII).match
# "none" and "NA" are labels like any other.
_NO_LABEL = ("", "?", "nan", "NaN")
_FLAGS = {"true": 1, "false": 0, "yes": 1, "no": 0, "on": 1, "off": 0}


def rough_value(text: str) -> float:
    """A number's value, taking its last mark as the decimal one. For evidence only."""
    plain = re.sub(rf"[{_SPACES}]|[.,](?=.*[.,])", "", text)
    return float(plain.replace(",", ".").replace("\u2212", "-"))


def is_word(text: str) -> bool:
    return text.lower() not in MISSING and not is_number(text) and text.lower().lstrip("-") != "inf"


def encode(values: Any) -> tuple[np.ndarray, pa.Array]:
    """A code for each value, in order of first appearance, and the distinct values."""
    is_coded = isinstance(values, pa.ChunkedArray) and pa.types.is_dictionary(values.type)
    coded = values if is_coded else pc.dictionary_encode(values, null_encoding="encode")
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    return coded.indices.to_numpy(), coded.dictionary


class Column:
    """One field of each row, as text or already as numbers. What costs time is found on demand."""

    def __init__(self, fields: Any, table: Table) -> None:
        self.fields, self._lines, self._style = fields, table.lines, table.style
        self.is_parsed = pa.types.is_integer(fields.type) or pa.types.is_floating(fields.type)

    @cached_property
    def sample(self) -> list[str]:
        """Filled fields from all over the column."""
        rows = np.linspace(0, len(self.fields) - 1, min(len(self.fields), _SAMPLE_ROWS)).astype(int)
        texts = [str(self.fields[row].as_py()).strip() for row in rows.tolist()]
        texts = [text.removesuffix(".0") for text in texts] if self.is_parsed else texts
        filled = [text for text in texts if text.lower() not in MISSING]
        return filled or [text for text in self.distinct[:100] if text.lower() not in MISSING]

    @cached_property
    def coded(self) -> tuple[np.ndarray, pa.Array]:
        codes, distinct = encode(self.fields)
        texts = pc.utf8_trim_whitespace(distinct.cast(pa.large_string()).fill_null(""))
        merged, texts = encode(pc.utf8_normalize(texts, "NFC"))
        return codes if len(texts) == len(distinct) else merged[codes], texts

    @property
    def codes(self) -> np.ndarray:
        return self.coded[0]

    @property
    def n_distinct(self) -> int:
        return len(self.coded[1])

    @cached_property
    def distinct(self) -> list[str]:
        return self.coded[1].to_pylist()

    def texts(self, rows: Any = slice(None)) -> np.ndarray:
        return np.array(self.distinct)[self.codes[rows]]

    @cached_property
    def is_text(self) -> bool:
        """Whether most filled fields are words."""
        return 2 * sum(map(is_word, self.sample)) > len(self.sample)

    @cached_property
    def is_flag(self) -> bool:
        return self.is_text and {text.lower() for text in self.sample} <= _FLAGS.keys()

    @cached_property
    def is_whole(self) -> bool:
        """Whether the column holds whole numbers, and perhaps gaps."""
        if self.sample and all(
            is_number(text) and rough_value(text) % 1 == 0 for text in self.sample
        ):
            with suppress(FormatError):
                numbers = self.numbers() if self.is_parsed else self._distinct_numbers
                return not (numbers > np.floor(numbers)).any()
        return False

    def numbers(self, out: np.ndarray | None = None) -> np.ndarray:
        """As float64, with NaN for what is missing, and 0 and 1 for false and true."""
        out = np.empty(len(self.fields)) if out is None else out
        if not self.is_parsed:
            return self._distinct_numbers.take(self.codes, out=out, mode="clip")
        return np.concatenate(
            [c.to_numpy(zero_copy_only=False) for c in self.fields.chunks], out=out
        )

    @cached_property
    def _distinct_numbers(self) -> np.ndarray:
        texts = self.coded[1]
        if self.is_flag:
            texts = pa.array([str(_FLAGS.get(t.lower(), t)) for t in self.distinct], texts.type)
        return self._style.parse(texts, lambda code: self._lines[np.argmax(self.codes == code)])


@dataclass(frozen=True)
class NumberStyle:
    """A file's decimal mark, and the marks that it leaves in doubt, as the comma in 1,234."""

    decimal: str = "."
    doubtful: str = ""

    @classmethod
    def of(cls, fields: pa.Array, semicolons: bool) -> NumberStyle:
        marked = fields.filter(pc.match_substring_regex(fields, r"[.,]\d"))[:20_000]
        marked = pc.utf8_trim_whitespace(marked)
        point, comma = (
            pc.match_substring_regex(marked, regex).to_numpy(zero_copy_only=False)
            for regex in _NUMBER.values()
        )
        if (point != comma).any():
            return cls("." if point.sum() > comma.sum() else ",")
        # Semicolons separate fields because the comma is taken.
        if semicolons and pc.any(pc.match_substring(marked.filter(comma), ",")).as_py():
            return cls(",")
        return cls(".", ".," if semicolons else ",")

    def parse(self, fields: Any, line_of: Callable[[int], Any]) -> np.ndarray:
        """Fields to float64."""
        if self.decimal == "." and "." not in self.doubtful:
            with suppress(pa.ArrowInvalid):
                return fields.cast(pa.float64()).to_numpy()
        fields = pc.utf8_trim_whitespace(fields)
        is_missing = pc.is_in(pc.ascii_lower(fields), pa.array(MISSING, pa.large_string()))
        fields = pc.if_else(is_missing, pa.scalar("nan", pa.large_string()), fields)

        def refuse(is_wrong: Any, message: str) -> None:
            if (place := pc.index(is_wrong, True).as_py()) >= 0:
                raise FormatError(f"{fields[place].as_py()[:40]!r} {message}", line_of(place))

        def matches(regex: str) -> Any:
            return pc.match_substring_regex(fields, regex)

        is_valid = matches(f"{_NUMBER[self.decimal]}|^(nan|-?(?i:inf))$")
        if self.doubtful:
            refuse(
                pc.and_(is_valid, matches(f"[{self.doubtful}]")),
                "may have a decimal mark or a thousands mark; say which is the decimal mark with "
                "--decimal . or --decimal ,",
            )
        if not pc.all(is_valid).as_py():
            other = pc.and_not(matches("|".join(_NUMBER.values())), is_valid)
            refuse(
                other, f"is not a number where the decimal mark is '{self.decimal}' (--decimal)."
            )
            refuse(pc.invert(is_valid), "is not a number.")
        fields = pc.replace_substring_regex(fields, rf"{_GROUPING[self.decimal]}|^\+", "")
        fields = pc.replace_substring(pc.replace_substring(fields, ",", "."), "\u2212", "-")
        return fields.cast(pa.float64()).to_numpy()


@dataclass
class Table:
    """Rows of any widths, end to end, so that memory follows the file's size.

    Row i is `fields[starts[i] : starts[i] + widths[i]]`, from line `lines[i]` of its file.
    """

    fields: Any
    starts: np.ndarray
    widths: np.ndarray
    lines: np.ndarray
    style: NumberStyle = NumberStyle()
    names: list[str] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # lines of titles, units and notes
    files: np.ndarray | None = None  # of each row, where several files were joined
    last_apart: bool = False  # the last field of every row counts as the last column

    def __post_init__(self) -> None:
        self.width = max(int(self.widths.max(initial=0)), len(self.names))
        self._columns: dict[int, Column] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: Any, most: int | None = None) -> list[str]:
        count = min(self.widths[row], most or self.widths[row])
        return [text.strip() for text in self.fields.slice(self.starts[row], count).to_pylist()]

    def take(self, rows: Any) -> Self:
        starts, widths, lines = self.starts[rows], self.widths[rows], self.lines[rows]
        return replace(self, starts=starts, widths=widths, lines=lines)

    def __getitem__(self, column: int) -> Column:
        if column not in self._columns:
            self._columns[column] = Column(self._fields_of(column), self)
        return self._columns[column]

    def _fields_of(self, column: int) -> Any:
        if self.last_apart and column == self.width - 1:
            return self.fields.take(self.starts + self.widths - 1)
        places = pa.array(self.starts + column, mask=self.widths - self.last_apart <= column)
        return self.fields.take(places).fill_null("")

    def key(self, columns: Sequence[int]) -> np.ndarray:
        """Number the rows by their file and these columns, in order of first appearance."""
        key = np.zeros(len(self), np.int32) if self.files is None else encode(self.files)[0]
        for codes in (self[column].codes for column in columns):
            key = encode(key * np.int64(len(self)) + codes)[0] if key.any() else codes
        return key

    def repeats(self, *keys: np.ndarray) -> bool:
        """Whether two rows agree in all of `keys`."""
        order = np.lexsort(keys)
        return bool(np.all([np.diff(key[order]) == 0 for key in keys], axis=0).any())

    def varies(self, column: int, case: np.ndarray, first: np.ndarray) -> bool:
        """Whether a column changes within some case. `first` is each case's first row."""
        found = self[column]
        if (
            case[:2].tolist() == [0, 0]
            and len({str(x).strip() for x in found.fields[:2].to_pylist()}) > 1
        ):
            return True  # most measurements and times show it at once
        values = found.numbers() if found.is_parsed else found.codes
        values = np.nan_to_num(values, nan=np.inf) if found.fields.null_count else values
        is_new = case[1:] != case[:-1]
        if ((values[1:] != values[:-1]) > is_new).any():
            return True
        runs = np.flatnonzero(is_new) + 1  # a case's rows need not lie together
        return bool((values[runs] != values[first[case[runs]]]).any())

    def per_case(
        self, columns: list[int], case: Any, first: Any, what: str, advice: str = "."
    ) -> np.ndarray | None:
        """The label or group in the rows `first`; None if its column is absent or left empty."""
        if not columns or set(self[columns[0]].distinct).issubset(_NO_LABEL):
            return None
        found = self[columns[0]]
        if (is_missing := np.isin(found.distinct, _NO_LABEL)).any():
            raise FormatError(
                f"the {what} is missing; fill it in, or give --{what.replace('up', 'ups')} none.",
                self.lines[is_missing[found.codes].argmax()],
            )
        if case is not None and self.varies(columns[0], case, first):
            line = self.lines[np.argmax(found.codes != found.codes[first][case])]
            raise FormatError(f"the {what} changes within one case{advice}", line)
        return found.texts(first)

    def rows_of_numbers(self, columns: Sequence[int]) -> SeriesArrays:
        """A matrix, or a list if some rows end early."""
        ordered = np.sort(columns)
        counts = np.searchsorted(ordered, self.widths - self.last_apart)
        ends = counts.cumsum()
        within = np.arange(ends[-1]) - np.repeat(ends - counts, counts)
        fields = self.fields.take(np.repeat(self.starts, counts) + ordered[within])
        numbers = self.style.parse(
            fields, lambda k: self.lines[np.searchsorted(ends, k, "right")]
        ).copy()
        if (ordered == columns).all() and counts.min() < len(columns):
            return np.split(numbers, ends[:-1])
        matrix = np.full((len(self), len(columns)), np.nan)
        matrix[np.repeat(np.arange(len(self)), counts), np.argsort(columns)[within]] = numbers
        return matrix


class ColumnTable(Table):
    """Rows of one width, whose `fields` are a list of columns."""

    @classmethod
    def of(cls, table: pa.Table, first_line: int = 1, **facts: Any) -> ColumnTable:
        def plain(column: Any) -> Any:
            if (
                column.type == TEXT
                or pa.types.is_integer(column.type)
                or pa.types.is_floating(column.type)
            ):
                return column
            return column.cast(pa.large_string()).fill_null("")

        n, facts = len(table), {"names": table.column_names} | facts
        if not n:
            raise FormatError("there are no series in it.")
        lines = np.arange(first_line, first_line + n, dtype=np.int32)
        widths = np.broadcast_to(table.num_columns, n)
        return cls([plain(column) for column in table.columns], lines, widths, lines, **facts)

    def _fields_of(self, column: int) -> Any:
        return self.fields[column]

    def rows_of_numbers(self, columns: Sequence[int]) -> SeriesArrays:
        floats = [
            self.fields[c] if self.fields[c].type == pa.float64() else self[c].numbers()
            for c in columns
        ]
        batches = pa.table(floats, names=list(map(str, columns))).to_batches()
        return np.concatenate([batch.to_tensor(null_to_nan=True).to_numpy() for batch in batches])
