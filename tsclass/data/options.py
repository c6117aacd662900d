"""The options that settle an ambiguous file."""

from dataclasses import dataclass
from typing import Any

_CHOICES: dict[str, tuple[Any, ...]] = {
    "header": ("yes", "no", True, False),
    "decimal": (".", ","),
    "channel_axis": (1, -1),
    "label_case": ("keep", "merge"),
}


@dataclass(frozen=True)
class FileOptions:
    """How to read a file; None leaves it to the model or the file. `read_series` describes each."""

    label: Any = None
    id: Any = None
    time: Any = None
    channels: Any = None
    channel_column: Any = None
    ignore: Any = None
    groups: Any = None
    names: str | None = None
    labels: Any = None
    label_case: str | None = None
    header: bool | str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    channel_axis: int | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                allowed = " or ".join(map(repr, choices[:2]))
                raise ValueError(f"{flag(name)} must be {allowed}, not {value!r}.")

    @property
    def has_header(self) -> bool | None:
        return None if self.header is None else self.header in (True, "yes")

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"
