"""Tables from delimited text, workbooks and Parquet."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tsclass.data.cases import MISSING, FormatError
from tsclass.data.header import split_header
from tsclass.data.names import role_of
from tsclass.data.table import TEXT, ColumnTable, NumberStyle, Table, is_number

_HEAD_BYTES, _HEAD_LINES = 2**15, 12
_MOST_COLUMNS = 5000  # beyond this, a parser that works by columns is the slower one


def table_from_text(data: bytes, has_header: bool | None, decimal: str | None) -> Table:
    """Split UTF-8 at the tab, semicolon, comma, bar or space that sets the most numbers apart."""
    head = re.match(rb"(?:[^\n]*\n){0,%d}" % _HEAD_LINES, data).end()  # type: ignore[union-attr]
    head = data.find(b"\n", max(head, _HEAD_BYTES)) + 1 or len(data)
    delimiter = find_delimiter(data[:head].decode())
    if head < len(data) and delimiter != " ":
        with suppress(FormatError, pa.ArrowInvalid):
            top = split_header(split_rows(data[:head], delimiter, decimal), has_header)
            if table := _regular_table(data, top, delimiter):
                return table
    return split_header(split_rows(data, delimiter, decimal), has_header)


def find_delimiter(text: str, is_text: bool = False) -> str:
    rows = list(filter(re.compile(r"\d").search, text.split("\n"))) or text.split("\n")
    sample = [row[:300].replace('"', "").rstrip("; \r") for row in rows[:: -(len(rows) // 10 + 1)]]

    def evidence(mark: str) -> tuple[bool, int]:
        numbers = sum(bool(is_number(text.strip())) for row in sample for text in row.split(mark))
        # Among words, a space may be part of one.
        return is_text and mark != " " and all(mark in row for row in sample if row), numbers

    return max("\t;,| ", key=evidence)


def split_rows(data: bytes, delimiter: str, decimal: str | None = None) -> Table:
    """Blank rows, and empty fields at a row's end, are left out."""
    if b'"' in data:
        return table_from_rows(_quoted_rows(data.decode(), delimiter), decimal, delimiter == ";")
    text = pa.array([data], pa.large_binary()).view(pa.large_string())
    rows = pc.utf8_rtrim(pc.split_pattern(text, "\n").flatten(), delimiter + " \t\r;\xa0")
    lines = np.flatnonzero(pc.binary_length(rows).to_numpy())
    if delimiter == " ":
        parts = pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(rows.take(lines)))
    else:
        parts = pc.split_pattern(rows.take(lines), delimiter)
    widths = pc.list_value_length(parts).to_numpy()
    if not decimal and delimiter == ",":
        decimal = "."
    return _table(parts.flatten(), widths, lines + 1, decimal, delimiter == ";")


def table_from_rows(
    rows: Iterable[tuple[int, list[str]]], decimal: str | None, semicolons: bool = False
) -> Table:
    """From each row's line and fields."""
    fields, widths, lines = [], [], []
    for line, row in rows:
        while row and not row[-1].strip():
            row.pop()
        if row:
            fields += row
            widths.append(len(row))
            lines.append(line)
    return _table(pa.array(fields, pa.large_string()), widths, lines, decimal, semicolons)


def _table(
    fields: pa.Array,
    widths: Iterable[int],
    lines: Iterable[int],
    decimal: str | None,
    semicolons: bool,
) -> Table:
    if not len(fields):
        raise FormatError("there are no series in it.")
    counts = np.array(widths, np.int64)
    style = NumberStyle(decimal) if decimal else NumberStyle.of(fields, semicolons)
    return Table(fields, counts.cumsum() - counts, counts, np.array(lines), style)


def _quoted_rows(text: str, delimiter: str) -> Iterable[tuple[int, list[str]]]:
    rows = (row.rstrip("; \r\n") + "\n" for row in io.StringIO(text))
    reader, line = csv.reader(rows, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for fields in reader:
            if reader.line_num > line and any(map(_holds_rows, fields)):
                raise FormatError("a quotation mark is not closed.", line)
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"a quotation mark is not closed ({error}).", line) from None


def _holds_rows(text: str) -> bool:
    """Whether a quoted field has swallowed lines of numbers."""
    return "\n" in text and bool(re.search(r"\d[,;\t|] ?-?\d[\d.]*[,;\t|\n]", text))


def _regular_table(data: bytes, top: Table, delimiter: str) -> Table | None:
    """The whole file, on all cores, if every line below the header is a full row like `top`'s."""
    first = int(top.lines[0])
    if top.width > _MOST_COLUMNS or top.lines[-1] - first >= len(top) or "." in top.style.doubtful:
        return None

    def kind(column: int) -> pa.DataType:
        """What may be a label or an id stays text, since 007 is not 7."""
        if 8 <= column < top.width - 8 and top.names[column][-1:] in "0123456789":
            return pa.float64()
        sample = top[column].sample
        is_few = top[column].n_distinct <= len(top) / 2
        if not sample or top[column].is_text or (is_few and role_of(top.names[column]) != "time"):
            return TEXT if is_few else pa.large_string()
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,17})", text) for text in sample):
            return pa.int64()
        return TEXT if top[column].is_whole else pa.float64()

    start = re.match(rb"(?:[^\n]*\n){%d}" % (first - 1), data).end()  # type: ignore[union-attr]
    kinds = {str(column): kind(column) for column in range(top.width)}
    whole = pa.csv.read_csv(
        pa.py_buffer(data)[start:],
        pa.csv.ReadOptions(column_names=list(kinds), block_size=max(2**20, top.width << 12)),
        pa.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
        pa.csv.ConvertOptions(
            check_utf8=False,
            column_types=kinds,
            null_values=[spelt for text in MISSING for spelt in (text, text.upper())],
            decimal_point=top.style.decimal,
        ),
    )
    table = ColumnTable.of(whole, first, style=top.style, names=top.names, skipped=top.skipped)
    if table[0].is_parsed:
        return None if whole[0].null_count else table
    # A blank row, a comment or the header once more.
    odd = pc.match_substring_regex(table[0].coded[1], rf"^\s*(#|$|\Q{top.names[0]}\E\s*$)")
    return None if pc.any(odd).as_py() else table


def workbook_rows(data: bytes, sheet: str | None = None, decimal: str | None = None) -> Table:
    """The saved values of the named sheet, or of the only visible one that holds numbers."""
    import openpyxl

    def read(data_only: bool) -> dict[str, list[tuple[object, ...]]]:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
        if sheet not in (None, *book.sheetnames):
            raise FormatError(f"--sheet {sheet}: its sheets are {', '.join(book.sheetnames)}.")
        pages = {}
        for page in book.worksheets:
            if page.title == sheet or (sheet is None and page.sheet_state == "visible"):
                page.reset_dimensions()  # some writers state them wrongly
                pages[page.title] = list(page.iter_rows(values_only=True))
        return pages

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        try:
            pages = read(data_only=True)
            has_gaps = any(None in row for rows in pages.values() for row in rows)
            # An empty result is saved as <v/> with t="str"; one that was never computed is not.
            with zipfile.ZipFile(io.BytesIO(data)) as parts:
                unsaved = has_gaps and _unsaved_formula(parts)
        except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
            raise FormatError(f"it is not a complete .xlsx workbook ({error}).") from None
    if unsaved:
        raise FormatError(
            f"the formula in {unsaved} has no saved value; open the workbook in a spreadsheet "
            "program and save it again."
        )
    texts = {
        name: [["" if value is None else str(value) for value in row] for row in rows]
        for name, rows in pages.items()
    }
    filled = [name for name, rows in texts.items() if any(any(map(is_number, r)) for r in rows)]
    if len(filled) > 1:
        raise FormatError(f"choose one of the sheets {', '.join(filled)} with --sheet.")
    return table_from_rows(enumerate(texts[(filled or list(texts))[0]], 1), decimal)


def _unsaved_formula(parts: zipfile.ZipFile) -> str | None:
    formula = re.compile(
        rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(</f>)?(<v ?/>|<v></v>)?</c>'
    )
    sheets = (parts.read(name) for name in parts.namelist() if "worksheets/" in name)
    return next((found[1].decode() for found in map(formula.search, sheets) if found), None)


def table_from_parquet(data: bytes) -> Table:

    try:
        table = ColumnTable.of(pa.parquet.ParquetFile(pa.BufferReader(data)).read())
    except (pa.ArrowException, OSError) as error:
        raise FormatError(f"it is not a Parquet file of plain columns ({error}).") from None
    return replace(table, names=[re.sub(r"^__index_level_\d+__$", "", n) for n in table.names])
