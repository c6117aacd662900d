"""What a column's name suggests. The column's content must agree before it gets that role."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from tsclass.data.table import is_number

_PEOPLE = "subject|patient|participant|user|person|speaker|volunteer|animal"
_NUMBERED = "( ?(id|name|no|nr|num|number))?"
_GROUP = re.compile(rf"({_PEOPLE}|machine|device|unit|group|session|batch|site){_NUMBERED}")
_ROLES = {
    "label": r"(.* )?(labels?|class(es)?|target)( (id|name|val|value|no|number))?|y",
    "time": r"(time|date) ?(stamp|step|point|time)?s?( (in )?([mun]?s|secs?|seconds|min|h|utc))?"
    r"|(.* )?(date|timestamp)|ds|t (s|ms|sec|min|h)",
    "time?": r"[a-z]+ time|(time|date) [a-z]+"
    r"|(t|step|frame|tick|cycle|ms|sec|second|minute|hour|day|week|month|year)s?",
    "channel": r"(channel|variable|dim|dimension|kind|sensor|axis|feature|tag|signal|metric"
    r"|parameter)( (id|name))?",
    "id": rf"(.* )?(id|uuid)|ids|(file ?)?name|file"
    rf"|(case|series|sample|instance|record|recording|trial|run|{_PEOPLE}){_NUMBERED}",
    "id?": r"(.* )?(idx|index)|unnamed 0|level 0|no|nr|row",
}
_CALENDAR = re.compile(
    r"\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)\b"
    r"|(?<=\d) ?([ap]m|st|nd|rd|th)\b"
)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@lru_cache(maxsize=2**16)
def role_of(name: str) -> str | None:
    """A key of `_ROLES`, or None. A role with "?" is as often the name of a measurement."""
    if name[-1:].isdigit() and not name.lower().startswith(("unnamed", "level")):
        return None
    words = "row" if name == "#" else _words(name)
    return next((role for role, regex in _ROLES.items() if re.fullmatch(regex, words)), None)


def names_group(name: str) -> bool:
    return bool(_GROUP.fullmatch(_words(name)))


@lru_cache(maxsize=2**16)
def stem(name: str) -> str:
    """What the names of a series' points share: "t#" of t0, and "#" of 400.5, 09:30 and March."""
    if is_number(name):
        return "#"
    return re.sub(r"-?[\d#][\d#.,:/ +-]*(t\d[\d:.z+-]*)?", "#", _CALENDAR.sub("#", name.lower()))


def point_columns(names: Sequence[str], columns: Sequence[int]) -> dict[str, list[int]]:
    """The columns that are named as points, by stem, if most are. Unnamed ones count as such."""
    stems = {column: stem(names[column]) or "#" for column in columns}
    sizes = Counter(found for found in stems.values() if "#" in found)
    most = max(sizes.values(), default=0)
    points = {s: [c for c in columns if stems[c] == s] for s, n in sizes.items() if n == most > 1}
    return points if 2 * most * len(points) > len(columns) else {}


def names_times(stems: Sequence[str]) -> bool:
    """Whether these stems can only be those of points in time, unlike ch# or x#."""
    return any(
        stem != "#" and role_of(stem.replace("#", "")) in ("time", "time?") for stem in stems
    )


@lru_cache(maxsize=2**16)
def natural_key(name: str) -> list[str | int]:
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"(\d+)", name))]
