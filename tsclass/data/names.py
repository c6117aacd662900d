"""What a column's name says about it."""

import re

from tsclass.data.cases import FormatError

_LABEL = re.compile(r"(.* )?(labels?|class(es)?|target)( (id|name|val|value|no|number))?|y")
_ID = re.compile(
    r"(.* )?(id|uuid|idx|index)|unnamed 0|level 0|ids|no|nr|row|(file ?)?name|file"
    r"|(case|series|sample|instance|subject|patient|participant|user|record|recording|trial|run)"
    r"( ?(id|name|no|nr|num|number))?"
)
_TIME = re.compile(
    r"(time|date) ?(stamp|step|point|time)?s?( [a-z]+)?|[a-z]+ (time|date|timestamp)"
    r"|(t|ds|step|frame|tick|cycle|ms|sec|second|minute|hour|day|week|month|year)s?"
    r"|t (s|ms|sec|min|h)"
)
_CHANNEL = re.compile(r"(channel|variable|dim|dimension|kind|sensor|axis|feature)( (id|name))?")


def role_of(name: str) -> str | None:
    """One of "label", "time", "channel" and "id", or None for any other name."""
    if name[-1:].isdigit() and not name.lower().startswith(("unnamed", "level")):
        return None
    words = " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    roles = {"label": _LABEL, "time": _TIME, "channel": _CHANNEL, "id": _ID}
    return "id" if name == "#" else next((r for r in roles if roles[r].fullmatch(words)), None)


def is_numbered(name: str) -> bool:
    """Whether a name has a digit, as the names of a series' points do: t0, 400.5, 09:30."""
    return any(map(str.isdigit, name))


def find_column(wanted: str | int, names: list[str], option: str) -> int:
    """The column that an option names, by name or else by its number from 1."""
    text = str(wanted).strip()
    for spelling in (str, str.casefold):
        found = [index for index, name in enumerate(names) if spelling(name) == spelling(text)]
        if len(found) > 1:
            raise FormatError(f"{option} {text}: several columns have that name; give its number.")
        if found and text:
            return found[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    shown = names if len(names) <= 8 else [*names[:5], "...", *names[-2:]]
    columns = ", ".join(shown) if any(names) else f"numbered 1 to {len(names)}"
    raise FormatError(f"{option} {text}: there is no such column; the columns are {columns}.")


def describe(names: list[str], column: int) -> str:
    """A column as a message names it."""
    return f"column {column + 1}" + (f" ({names[column]!r})" if names[column] else "")
