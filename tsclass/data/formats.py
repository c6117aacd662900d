"""From one file's bytes to its cases, in whichever format it is."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any

from tsclass._core.hardware import free_memory
from tsclass.data.array_formats import read_arrays, read_wav
from tsclass.data.cases import Cases, FormatError, Training, listed
from tsclass.data.header import split_header
from tsclass.data.labelled_formats import (
    read_archive_text,
    read_relational,
    read_ts,
    table_from_arff,
)
from tsclass.data.layout import LONG, WIDE, Layout, follow_model, from_options
from tsclass.data.long_form import choose_form, read_long
from tsclass.data.options import FileOptions, flag
from tsclass.data.table import NumberStyle, Table
from tsclass.data.tabular_formats import table_from_parquet, table_from_text, workbook_rows
from tsclass.data.wide_form import read_wide

_COLUMNS = ("label", "id", "time", "channels", "channel_column", "ignore", "groups")
_ARRAYS = ("label", "sheet", "channels", "channel_axis")
_WORKBOOK = (*_COLUMNS, "header", "decimal", "sheet")
# The options that each format obeys. A file with any other suffix is delimited text.
OPTIONS: dict[str, tuple[str, ...]] = {
    ".csv": (*_COLUMNS, "header", "decimal", "encoding"),
    ".xlsx": _WORKBOOK,
    ".xlsm": _WORKBOOK,
    ".parquet": _COLUMNS,
    ".arff": (*_COLUMNS, "encoding"),
    ".ts": ("encoding",),
    ".npy": ("label", "channel_axis"),
    ".npz": _ARRAYS,
    ".mat": _ARRAYS,
    ".wav": ("channels",),
}
COMPRESSED: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_NOT_READ = (".xls", ".xlsb", ".ods", ".pkl", ".json", ".h5", ".mp3", ".flac", ".edf", ".tar")
_SAVE_AS = "save it as .csv, .xlsx, .parquet, .npz, .mat or .wav."
_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(\.tsv|\.txt)?")
# The archive's padded `.txt`, which needs none of a table's checks.
_ARCHIVE_START = re.compile(rb" +-?\d\.\d{7}e[+-]\d+ ")


def format_of(name: str) -> str:
    """A key of `OPTIONS`."""
    path = PurePath(name.lower())
    suffix = PurePath(path.stem).suffix if path.suffix in COMPRESSED else path.suffix
    if suffix in _NOT_READ:
        raise FormatError(f"{suffix} files are not read; {_SAVE_AS}")
    return suffix if suffix in OPTIONS else ".csv"


def unpacked(name: str, data: bytes, options: FileOptions) -> bytes:
    """A file's content, decompressed, and if it is text, as UTF-8 with line feeds."""
    if module := COMPRESSED.get(PurePath(name).suffix.lower()):
        limit, packed, parts = free_memory() // 4, module.open(io.BytesIO(data)), list[bytes]()
        try:
            while part := packed.read(2**24):
                parts.append(part)
                if len(parts) << 24 > limit:
                    raise MemoryError(f"{name} unpacks to more than a quarter of the free memory.")
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise FormatError(f"it cannot be decompressed ({error}).") from None
        data = b"".join(parts)
    if "encoding" not in OPTIONS[format_of(name)]:
        return data
    try:
        if options.encoding or not data.isascii():
            data = data.decode(options.encoding or "utf-8").removeprefix("\ufeff").encode()
    except LookupError:
        raise FormatError(f"--encoding {options.encoding}: there is no such encoding.") from None
    except UnicodeError as error:
        if b"\0\0\0" in data and not options.encoding:
            raise FormatError(
                f"it is not text, and its suffix names no format; {_SAVE_AS}"
            ) from None
        raise FormatError(
            f"this is not {options.encoding or 'UTF-8'} text; name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16.",
            data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
        ) from None
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def parse(
    name: str, data: bytes, options: FileOptions, training: Training, is_one_case: bool = False
) -> Cases | Table:
    """The cases, or a table whose layout is still to be settled. Labels stay text."""
    kind = format_of(name)
    for option, value in options.given().items():
        if option not in OPTIONS[kind] and (option, value) not in (
            ("label", "none"),
            ("groups", "none"),
        ):
            raise FormatError(f"{flag(option)} does not apply to a {kind} file.")
    if kind == ".ts":
        return read_ts(data.decode())
    if kind == ".arff":
        return read_arff(data.decode(), options, training)
    if kind == ".wav" or kind in (".npy", ".npz", ".mat"):
        kept = {n: v for n, v in training.layout.get("options", {}).items() if n in OPTIONS[kind]}
        if (
            options.channels
            or options.sheet
            or training.layout.get("options", {}).get("format") != kind
        ):
            kept = {}
        options = replace(options, **kept | options.given())
        cases = (
            read_wav(data, options)
            if kind == ".wav"
            else read_arrays(data, kind, options, is_one_case)
        )
        if kind == ".npz" and options.channels is None:
            options = replace(options, sheet=None)  # X_train's successor is X_test
        cases.layout = asdict(Layout([], options=options.given() | {"format": kind}))
        return cases
    if kind == ".parquet":
        return table_from_parquet(data)
    if kind != ".csv":
        return split_header(workbook_rows(data, options.sheet, options.decimal), options.has_header)
    if is_archive_name(name) and not options.given() and _ARCHIVE_START.match(data):
        return read_archive_text(data.decode())
    try:
        return table_from_text(data, options.has_header, options.decimal)
    except FormatError as error:
        if (
            "--header" not in str(error)
            or options.header is not None
            or not training.layout.get("form")
        ):
            raise
        return table_from_text(data, any(training.layout["names"]), options.decimal)


def is_archive_name(name: str) -> bool:
    return bool(_ARCHIVE_NAME.fullmatch(PurePath(name).name))


def read_table(table: Table, options: FileOptions, training: Training) -> Cases:
    """Settle a table's layout from the options, the model and the evidence, and apply it."""
    decimal = options.decimal or training.layout.get("options", {}).get("decimal")
    if decimal and table.style.doubtful:
        table = replace(table, style=NumberStyle(decimal))
    layout = from_options(table, options)
    follow_model(layout, table, training)
    layout.options = {"decimal": decimal}
    return _apply(layout, table, training)


def _apply(layout: Layout, table: Table, training: Training) -> Cases:
    layout.give("ignored", *_spacers(table, layout))
    layout.form = layout.form or choose_form(table, layout, training)
    cases = (read_long if layout.form == LONG else read_wide)(table, layout, training)
    return _described(cases, layout, table)


def _spacers(table: Table, layout: Layout) -> list[int]:
    """Columns with no name and no fields, before the first column or between named ones."""
    free, names = layout.free(), table.names
    last = max((column for column, name in enumerate(names) if name), default=0)
    leading = next((c for c in range(table.width) if names[c] or table[c].sample), 0)
    return [c for c in free if c < leading or (c < last and not names[c] and not table[c].sample)]


def _described(cases: Cases, layout: Layout, table: Table) -> Cases:
    skips = f" Skipped as titles, units or notes: line {listed(table.skipped)}." * bool(
        table.skipped
    )
    cases.layout, cases.summary = dict(vars(layout)), layout.summary() + skips
    cases.sets_aside = bool(skips or layout["ignored"])
    return cases


def read_arff(text: str, options: FileOptions, training: Training) -> Cases:
    """The label is the attribute that is named as one, or else the last nominal one."""
    table, kinds, weights = table_from_arff(text)
    layout = from_options(table, options)
    follow_model(layout, table, training)
    nominal = [column for column in layout.free() if kinds[column] == "nominal"]
    if layout.is_open("label") and (named := layout.free("label") or nominal):
        layout.give("label", ([column for column in named if column in nominal] or named)[-1])
    layout.form = layout.form or WIDE
    nested = [column for column, kind in kinds.items() if kind == "rela"]
    if not nested:
        layout.give(
            "ignored", *(c for c in layout.free() if c in nominal and c not in layout.free("id"))
        )
        cases = _apply(layout, table, training)
    elif len(nested) > 1 or layout.form != WIDE or set(layout["values"]) - set(nested):
        raise FormatError("its series must be those of its one relational attribute.")
    else:
        layout.roles["values"] = nested
        layout.roles.setdefault("id", layout.free("id"))
        layout.give("ignored", *layout.free())
        rows = slice(None)
        labels, ids, groups = (
            table.per_case(layout[r], None, rows, r) for r in ("label", "id", "group")
        )
        cases = Cases(read_relational(table, nested[0]), labels, ids, None, groups, rows=rows)
        _described(cases, layout, table)
    cases.weights = None if weights is None else weights[cases.rows]
    return cases
