"""Numbers as people write them: decimal commas, grouped thousands, typographic minus signs."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from tsclass.data.cases import FormatError

_SPACES = " \xa0\u202f'\u2019"
_NUMBER = re.compile(
    rf"\s*[+\-\u2212]?(?:(?:\d{{1,3}}(?:[.,{_SPACES}]\d{{3}})+|\d+)(?:[.,]\d+|\.)?|[.,]\d+)"
    r"(?:e[+\-\u2212]?\d+)?\s*",
    re.IGNORECASE,
)
_SPACED_GROUP = re.compile(rf"[{_SPACES}](?<=\d.)(?=\d{{3}}(?!\d))")


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def rough_value(cell: str) -> float:
    """A number's value, taking its last mark as the decimal one. For telling rows apart only."""
    plain = re.sub(rf"[{_SPACES}]|[.,](?=.*[.,])", "", cell)
    return float(plain.replace(",", ".").replace("\u2212", "-"))


def to_decimal_points(
    rows: list[str], lines: Sequence[int], decimal: str | None, semicolons: bool
) -> list[str]:
    """Rewrite tab-separated numbers as Python spells them. One decimal mark holds for a file."""
    text = "\n".join(rows).replace("\u2212", "-")

    def fault(match: re.Match[str], message: str) -> FormatError:
        row = bisect(list(accumulate(len(row) + 1 for row in text.split("\n"))), match.start())
        before, after = text[: match.start()][-40:], text[match.start() :][:40]
        cell = re.split("[\t\n]", before)[-1] + re.split("[\t\n]", after)[0]
        return FormatError(f"{cell.strip()!r} {message}", lines[row])

    if any(space in text for space in _SPACES):
        text = _SPACED_GROUP.sub("", text)
    proof = {mark: _first_decimal(text, mark) for mark in ".,"}
    if decimal is None:
        # Semicolons separate cells because the comma is taken.
        if proof[","] or (semicolons and "," in text and not proof["."]):
            decimal = ","
        elif not proof["."] and (doubt := re.search("[.,]" if semicolons else ",", text)):
            raise fault(doubt, "may have a decimal mark or a thousands mark; say which is the "
                        "decimal mark with --decimal . or --decimal ,")  # fmt: skip
        else:
            decimal = "."
    grouping = "." if decimal == "," else ","
    if clash := proof[grouping]:
        raise fault(clash, f"is not a number where the decimal mark is '{decimal}' (--decimal).")
    return text.replace(grouping, "").replace(",", ".").split("\n")


def _first_decimal(text: str, mark: str) -> re.Match[str] | None:
    """The first use of `mark` in a number that cannot be a thousands mark."""
    m = re.escape(mark)
    after_no_group = rf"(?:(?<![\d]{m})|(?<=\d{{4}}{m})|(?<=0{m})(?<!\d0{m})|(?<=[.,]\d{{3}}{m})"
    after_no_group += rf"(?<!{m}\d{{3}}{m}))(?=\d)"
    return re.search(rf"{m}(?:(?=\d)(?!\d{{3}}(?![\deE]))|{after_no_group})", text)
