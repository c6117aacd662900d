"""Notes and progress bars on standard error. Estimators are silent unless the caller asks."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

_shown = ContextVar("progress_shown", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    """Within this block, work that lasts over a second draws a bar on standard error."""
    token = _shown.set(True)
    try:
        yield
    finally:
        _shown.reset(token)


def progress_bar(total: int, description: str, unit: str = "series") -> tqdm:
    """Return a bar that is drawn only inside `show_progress`, and only on a terminal."""
    hidden = None if _shown.get() else True
    return tqdm(
        total=total, desc=description, unit=f" {unit}", delay=1, leave=False, disable=hidden
    )


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
