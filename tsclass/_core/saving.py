"""Saved models: one NumPy archive with a JSON description. Nothing in it is pickled or run."""

import json
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import tsclass
from tsclass._core.atomic import write_atomically
from tsclass._core.series_list import SeriesList

FORMAT_VERSION = 2
_FORMAT_NAME = "tsclass model"


def save(model: BaseEstimator, path: str | PathLike[str]) -> None:
    """Write a fitted estimator's settings and learned state, atomically."""
    arrays: dict[str, Any] = {}
    description = {
        "format": _FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "written_by": tsclass.__version__,
        "model": _encode(model, arrays),
    }
    with write_atomically(Path(path)) as file:
        np.savez(file, allow_pickle=False, description=json.dumps(description).encode(), **arrays)


def load(path: str | PathLike[str]) -> Any:
    """Read a model that `save` or `tsclass fit` wrote."""
    with Path(path).open("rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            description = json.loads(arrays["description"].item())
            if description["format"] != _FORMAT_NAME:
                raise ValueError("another program wrote it")
            if description["format_version"] <= FORMAT_VERSION:
                return _decode(description["model"], arrays)
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged or is not a tsclass model ({error}).") from error
    raise ValueError(
        f"{path} has model format {description['format_version']}, from a newer tsclass; this "
        f"one reads formats up to {FORMAT_VERSION}. Upgrade tsclass to open it."
    )


_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    KeyError, TypeError, ValueError, AttributeError,
)  # fmt: skip


def _estimator_class(name: str) -> type[BaseEstimator] | None:
    """Only tsclass's public estimators are ever built from a file."""
    found = getattr(tsclass, name) if name in tsclass.__all__ else None
    return found if isinstance(found, type) else None


def _is_learned(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    match value:
        case np.generic():
            return _encode(value.item(), arrays)
        case None | bool() | int() | float() | str():
            return value
        case list() | tuple():
            return [_encode(item, arrays) for item in value]
        case dict():
            return {"mapping": {key: _encode(item, arrays) for key, item in value.items()}}
        case np.ndarray() if value.dtype == object:
            return {"objects": _encode(value.tolist(), arrays)}
        case np.ndarray():
            name = f"array{len(arrays)}"
            arrays[name] = value
            return {"array": name}
        case SeriesList():
            return {"series": _encode([value.values, value.starts, value.n_channels], arrays)}
        case np.random.RandomState() | np.random.Generator():
            return None  # fitting has used it up; the learned state does not need it
        case BaseEstimator() if _estimator_class(type(value).__name__) is type(value):
            settings = value.get_params(deep=False)
            return {
                "estimator": type(value).__name__,
                "settings": {name: _encode(item, arrays) for name, item in settings.items()},
                "learned": {
                    name: _encode(item, arrays)
                    for name, item in vars(value).items()
                    if _is_learned(name)
                },
            }
    raise ValueError(f"A model that holds a {type(value).__name__} cannot be saved without pickle.")


def _decode(value: Any, arrays: Any) -> Any:
    match value:
        case list():
            return [_decode(item, arrays) for item in value]
        case {"mapping": items}:
            return {key: _decode(item, arrays) for key, item in items.items()}
        case {"objects": items}:
            return np.fromiter(_decode(items, arrays), object)
        case {"array": name}:
            return arrays[name]
        case {"series": fields}:
            return SeriesList(*_decode(fields, arrays))
        case {"estimator": name, "settings": settings, "learned": learned}:
            estimator_class = _estimator_class(name)
            if estimator_class is None or not all(map(_is_learned, learned)):
                raise ValueError(f"unknown estimator {name!r}")
            model = estimator_class(**{k: _decode(v, arrays) for k, v in settings.items()})
            vars(model).update({k: _decode(v, arrays) for k, v in learned.items()})
            return model
        case dict():
            raise ValueError(f"unknown entry {sorted(value)}")
    return value
