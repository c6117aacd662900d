"""A document as a list of blocks, and its rendering as text, Markdown and LaTeX.

All strings are plain text, apart from `code` between backquotes, and each format escapes them.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import tabulate

from tsclass._core.atomic import write_atomically
from tsclass.report.verdicts import Verdict

_WIDTH = 100
_NARROWEST_WRAPPED = 24
# Headers get no padding of their own, so that Table 2 fits a terminal.
tabulate.MIN_PADDING = 0


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Entry:
    """A table cell with our figure, the paper's, and perhaps a verdict."""

    ours: str
    paper: str
    verdict: Verdict | None = None

    @property
    def marked(self) -> str:
        return self.ours + (self.verdict.mark if self.verdict else "")

    @property
    def in_words(self) -> str:
        """For formats that have the room."""
        return self.marked if self.ours else str(self.verdict)


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Entry]]


@dataclass(frozen=True)
class Picture:
    """A figure, which only HTML shows."""

    png: bytes
    caption: str


# A string is a paragraph.
Block = str | Heading | Bullets | Grid | Picture


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as file:
        file.write(text.encode())


def to_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        match block:
            case str():
                parts.append(_wrap(block))
            case Heading(text, level):
                parts.append(f"{text}\n{('=' if level == 1 else '-') * len(text)}")
            case Bullets(items):
                parts.append("\n".join(_wrap(f"- {item}", indent="  ") for item in items))
            case Grid():
                parts.append(_text_grid(block))
    return _joined(parts)


def to_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        match block:
            case str():
                parts.append(_wrap(_escape_markdown(block)))
            case Heading(text, level):
                parts.append(f"{'#' * level} {_escape_markdown(text)}")
            case Bullets(items):
                parts.append("\n".join(f"- {_escape_markdown(item)}" for item in items))
            case Grid(header, rows):
                lines = [[_escape_markdown(_inline(c)) for c in row] for row in (header, *rows)]
                parts.append(_tabulate(lines[0], lines[1:], "github"))
    return _joined(parts)


def to_latex(blocks: Iterable[Block]) -> str:
    parts = [r"% Needs \usepackage{longtable}."]
    for block in blocks:
        match block:
            case str():
                parts.append(_escape_latex(block))
            case Heading(text):
                parts.append(rf"\subsection*{{{_escape_latex(text)}}}")
            case Bullets(items):
                lines = "".join(f"\\item{{}} {_escape_latex(item)}\n" for item in items)
                parts.append(f"\\begin{{itemize}}\\raggedright\n{lines}\\end{{itemize}}")
            case Grid():
                parts.append(_latex_grid(block))
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _wrap(text: str, indent: str = "") -> str:
    # A line that began with "+" or "-" would turn into a list in Markdown.
    glued = re.sub(r" (?=[-+=] |\d+\. )", "\0", text)
    lines = textwrap.fill(
        glued, _WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")


def _tabulate(header: Sequence[str], rows: Sequence[Sequence[str]], style: str) -> str:
    table = tabulate.tabulate(rows, header, style, disable_numparse=True, preserve_whitespace=True)
    return "\n".join(line.rstrip() for line in table.splitlines())


def _text_grid(grid: Grid) -> str:
    """Until the table fits, long headers wrap, and after them long cells."""
    rows = _paper_below(grid)
    columns = list(zip(grid.header, *rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    words = [max(map(len, " ".join(column).split()), default=0) for column in columns]
    cells = [max(map(len, column[1:]), default=0) for column in columns]
    for floors in (cells, [_NARROWEST_WRAPPED] * len(columns)):
        for _ in range(sum(widths) + 2 * (len(widths) - 1) - _WIDTH):
            if loose := [i for i, width in enumerate(widths) if width > max(words[i], floors[i])]:
                widths[max(loose, key=widths.__getitem__)] -= 1
    header, *body = (
        [textwrap.fill(cell, max(width, 1)) for cell, width in zip(row, widths, strict=True)]
        for row in (grid.header, *rows)
    )
    return _tabulate(header, body, "simple")


def _latex_grid(grid: Grid) -> str:
    """A table wider than the text is centred on it. No page ends above an indented line."""
    stacked = (re.sub(r"(?<=[+,]) ", r"\\\\", _escape_latex(title)) for title in grid.header)
    header = " & ".join(rf"\shortstack[l]{{{title}}}" for title in stacked)
    body = ""
    for row in _paper_below(grid):
        start = "\\\\*\n\\quad " if row[0].startswith(" ") else "\\\\\n"
        body += (start if body else "") + " & ".join(_escape_latex(cell.strip()) for cell in row)
    return "\n".join(
        [
            r"{\scriptsize\setlength{\tabcolsep}{2pt}",
            r"\setlength{\LTleft}{0pt plus 1fil minus 1fil}\setlength{\LTright}{\LTleft}",
            rf"\begin{{longtable}}{{{'l' * len(grid.header)}}}",
            rf"\hline\noalign{{\smallskip}} {header} \\ \hline\noalign{{\smallskip}} \endhead",
            rf"{body} \\ \hline",
            r"\end{longtable}}",
        ]
    )


def _paper_below(grid: Grid) -> list[list[str]]:
    lines = []
    for row in grid.rows:
        lines.append([cell.marked if isinstance(cell, Entry) else cell for cell in row])
        if any(isinstance(cell, Entry) for cell in row):
            lines.append(["  paper", *(c.paper if isinstance(c, Entry) else "" for c in row[1:])])
    return lines


def _inline(cell: str | Entry) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.in_words} ({cell.paper})" if cell.paper else cell.in_words


def _escape_markdown(text: str) -> str:
    """Code spans stay as they are. An underscore inside a word needs no escape."""
    special = r"(`[^`|]*`)|[\\*\[\]<|`&]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda found: found[1] or rf"\{found[0]}", " ".join(text.split()))


def _escape_latex(text: str) -> str:
    return "".join(tabulate.LATEX_ESCAPE_RULES.get(c, c) for c in text.replace("`", ""))
