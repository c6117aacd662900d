"""Markdown, LaTeX and HTML, in which any text that is put in stays text."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import tabulate

# Headers get no padding of their own, so that Table 2 fits a terminal.
tabulate.MIN_PADDING = 0
Rows = Iterable[Sequence[Any]]


class Markdown(str):
    """Text that is already Markdown."""


def escaped(text: Any) -> str:
    """An underscore inside a word needs no escape."""
    if isinstance(text, Markdown):
        return text
    special = r"[\\*\[\]<|`&~]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda found: rf"\{found[0]}", " ".join(str(text).split()))


def plain_table(header: Sequence[str], rows: Rows, style: str = "simple", **options: Any) -> str:
    table = tabulate.tabulate(
        rows, header, style, disable_numparse=True, preserve_whitespace=True, **options
    )
    return "\n".join(line.rstrip() for line in table.splitlines())


def markdown_table(header: Sequence[str], rows: Rows) -> Markdown:
    first, *rest = (list(map(escaped, row)) for row in (header, *rows))
    return Markdown(plain_table(first, rest, "github"))


def latex_table(header: Sequence[str], rows: Rows) -> str:
    """A table that is wider than the text is centred on it."""
    table = plain_table(header, rows, "latex_longtable").replace("±", r"$\pm$")
    table = re.sub(r"(?m)^( *)([\[*])", r"\1{}\2", table).replace("|", r"\textbar{}")
    return (
        "% Needs \\usepackage{longtable}.\n{\\scriptsize\\setlength{\\tabcolsep}{2pt}\n"
        "\\setlength{\\LTleft}{0pt plus 1fil minus 1fil}\\setlength{\\LTright}{\\LTleft}\n"
        f"{table}}}\n"
    )


def latex_text(text: str) -> str:
    return "".join(tabulate.LATEX_ESCAPE_RULES.get(c, c) for c in text.replace("`", ""))


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("tsclass.report"),
        undefined=StrictUndefined,
        finalize=escaped,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"table": markdown_table}
    return environment


def render(template: str, **facts: Any) -> Markdown:
    """Fill a file of `templates/`."""
    text = _templates().get_template(template).render(facts)
    return Markdown(re.sub(r"\n{3,}", "\n\n", text).strip() + "\n")


def picture(png: bytes, caption: str) -> Markdown:
    import base64

    address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return Markdown(f"![{escaped(caption)}]({address})\n\n{escaped(caption)}")


def to_html(markdown: str, title: str) -> str:
    """One file that needs no other, with a link to each chapter."""
    from markdown_it import MarkdownIt

    body = MarkdownIt("commonmark").enable("table").render(markdown)
    body = re.sub(r'<td><span (class="[^"]*")>(.*?)</span>', r"<td \1>\2", body)
    chapters = re.findall(r"<h1>(.*?)</h1>", body)
    for number, chapter in enumerate(chapters):
        body = body.replace(f"<h1>{chapter}", f'<h1 id="s{number}">{chapter}', 1)
    links = [Markdown(chapter.partition(":")[0]) for chapter in chapters]
    return render("page.html", title=title, body=Markdown(body), chapters=links)
