"""The options that settle an ambiguous file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadingOptions:
    """How to read a file; None leaves it to the file. `read_series` describes each."""

    label: str | int | None = None
    id: str | int | None = None
    time: str | int | None = None
    header: bool | str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.header not in (None, True, False, "yes", "no"):
            raise ValueError(f"--header must be yes or no, not {self.header!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}.")

    @property
    def has_header(self) -> bool | None:
        return None if self.header is None else self.header in (True, "yes")
