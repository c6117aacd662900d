"""Checks of settings, and of the state that a saved model brings."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

LARGEST_IMAGE = 2048


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not any(value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(
    name: str, value: object, least: int = 1, *, most: float = np.inf, also: Collection[object] = ()
) -> None:
    """Require a whole number from `least` to `most`, or one of `also`."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value <= most) and value not in also:  # type: ignore[operator]
        bounds = f">= {least}" if most == np.inf else f"from {least} to {most}"
        others = "".join(f" or {other!r}" for other in also)
        raise ValueError(f"{name} must be a whole number {bounds}{others}; got {value!r}.")


def check_non_negative(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number >= 0; got {value!r}.")


def check_array_of(
    name: str,
    value: Any,
    dtype: Any,
    shape: tuple[int | None, ...],
    low: Any = None,
    high: Any = None,
) -> None:
    """Require finite values from `low` to `high`. None in `shape` is any size."""
    is_sound = isinstance(value, np.ndarray) and value.dtype == dtype and value.ndim == len(shape)
    is_sound = is_sound and all(n in (None, m) for n, m in zip(shape, value.shape, strict=True))
    if is_sound and value.dtype.kind != "V":
        is_sound = np.isfinite(value).all() and (low is None or (value >= low).all())
        is_sound = is_sound and (high is None or (value <= high).all())
    if not is_sound:
        raise ValueError(f"{name} has the wrong type, shape or range")
