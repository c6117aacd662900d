"""Saved models: one NumPy archive with a JSON description. Nothing in it is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from importlib import import_module
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import tsclass
from tsclass._core.atomic import write_atomically
from tsclass._core.series_list import SeriesList

FORMAT_VERSION = 3
# `save` does not compress, so only a file that was packed later unpacks to more than its size.
MOST_UNPACKED_BYTES = 2**28
_FORMAT_NAME = "tsclass model"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, TokenError, EOFError, OSError, RuntimeError, MemoryError,
    LookupError, TypeError, ValueError, AttributeError, ArithmeticError, SyntaxError,
)  # fmt: skip


class _UntrustedError(Exception):
    pass


def save(model: BaseEstimator, path: str | PathLike[str]) -> None:
    """Write a fitted estimator's settings and learned state, atomically."""
    arrays: dict[str, Any] = {}
    encoded = _encode(model, arrays)
    description = {
        "format": _FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "written_by": tsclass.__version__,
        "checksum": _checksum(encoded, arrays),
        "model": encoded,
    }
    with write_atomically(Path(path)) as file:
        np.savez(file, allow_pickle=False, description=json.dumps(description).encode(), **arrays)


def load(path: str | PathLike[str], trusted: Iterable[Any] = ()) -> Any:
    """Read a model that `save` or `tsclass fit` wrote.

    A model with parts of your own opens only if `trusted` has each of them: as the function or
    class itself, as "module:name", or as the name of its module or package, which is then imported.
    """
    trusted = [trusted] if isinstance(trusted, str) or callable(trusted) else list(trusted)
    with Path(path).open("rb") as file:
        try:
            description, saved = _open(file)
            if description["format_version"] <= FORMAT_VERSION:
                arrays = {name: saved[name] for name in saved.files if name != "description"}
                return _checked_model(description, _Decoder(arrays, trusted))
        except _UntrustedError as error:
            raise ValueError(f"{path} {error}") from None
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged or is not a tsclass model ({error}).") from error
    raise ValueError(
        f"{path} has model format {description['format_version']}, from a newer tsclass; this "
        f"one reads formats up to {FORMAT_VERSION}. Upgrade tsclass to open it."
    )


def is_model(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(_open(file))
    except _DAMAGE:
        return False


def _open(file: Any) -> tuple[dict[str, Any], Any]:
    saved: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
    unpacked = sum(member.file_size for member in saved.zip.infolist())
    if unpacked > file.seek(0, 2) + MOST_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to {unpacked / 1e6:,.0f} MB, over 256 MiB more than its size")
    description = json.loads(saved["description"].item())
    if description["format"] != _FORMAT_NAME:
        raise ValueError("another program wrote it")
    return description, saved


def _checked_model(description: dict[str, Any], decoder: _Decoder) -> Any:
    model = decoder.decode(description["model"])
    has_checksum = description["format_version"] > 1
    if has_checksum and description["checksum"] != _checksum(description["model"], decoder.arrays):
        raise ValueError("its content does not match its checksum")
    for fitted in decoder.fitted:  # the parts come before the whole
        fitted._check_state()
    if model is not decoder.fitted[-1] or not hasattr(model, "predict") or model.why_not_savable:
        raise ValueError("it holds no fitted classifier")
    if not has_checksum and hasattr(model, "_trained_network"):
        model._trained_network()  # only Keras knows the shape of each layer
    return model


def _checksum(encoded: Any, arrays: dict[str, Any]) -> int:
    total = zlib.crc32(json.dumps(encoded).encode())
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype.str} {array.shape}".encode(), total)
        total = zlib.crc32(
            np.ascontiguousarray(array).view(np.uint8).data if array.size else b"", total
        )
    return total


def qualified_name(thing: Any) -> str:
    name = getattr(thing, "__qualname__", None) or thing.__name__
    return f"{getattr(thing, '__module__', 'numpy')}:{name}"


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
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"mapping": [_encode(list(pair), arrays) for pair in value.items()]}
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
            settings.pop("callbacks", None)
            return {
                "estimator": type(value).__name__,
                "settings": {name: _encode(item, arrays) for name, item in settings.items()},
                "learned": {
                    name: _encode(item, arrays)
                    for name, item in vars(value).items()
                    if _is_learned(name)
                },
            }
        case type() | FunctionType() | BuiltinFunctionType() | np.ufunc():
            return {"name": qualified_name(value)}
        case _ if hasattr(value, "get_params"):
            return {"class": qualified_name(type(value)), "state": _encode(vars(value), arrays)}
    raise ValueError(f"A model that holds a {type(value).__name__} cannot be saved without pickle.")


class _Decoder:
    def __init__(self, arrays: dict[str, Any], trusted: list[Any]) -> None:
        self.arrays, self.trusted, self.fitted = arrays, trusted, list[Any]()

    def decode(self, value: Any) -> Any:
        match value:
            case list():
                return [self.decode(item) for item in value]
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"mapping": pairs}:
                return dict(self.decode(pairs))
            case {"objects": items}:
                return np.fromiter(self.decode(items), object)
            case {"array": name}:
                return np.require(self.arrays[name], requirements="C")  # as the kernels assume
            case {"series": fields}:
                return SeriesList(*self.decode(fields))
            case {"name": name}:
                return self._find(name)
            case {"class": name, "state": state}:
                part = object.__new__(self._find(name))
                vars(part).update(self.decode(state))
                return part
            case {"estimator": name, "settings": settings, "learned": learned}:
                estimator_class = _estimator_class(name)
                if estimator_class is None or not all(map(_is_learned, learned)):
                    raise ValueError(f"unknown estimator {name!r}")
                model = estimator_class(**{k: self.decode(v) for k, v in settings.items()})
                vars(model).update({k: self.decode(v) for k, v in learned.items()})
                self.fitted += [model] * bool(learned)
                return model
            case dict():
                raise ValueError(f"unknown entry {sorted(value)}")
        return value

    def _find(self, name: str) -> Any:
        module, _, path = name.partition(":")
        for entry in self.trusted:
            if not isinstance(entry, str):
                entry = entry if hasattr(entry, "__name__") else type(entry)
                if qualified_name(entry) == name:
                    return entry
            elif entry in (name, f"{module}.{path}") or f"{module}.".startswith(f"{entry}."):
                try:
                    found = getattr(import_module(module), path)
                except (ImportError, AttributeError) as error:
                    raise _UntrustedError(
                        f"needs {name}, which cannot be imported ({error}). Pass the function or "
                        "class itself in `trusted`."
                    ) from error
                if qualified_name(found) == name:  # and not something that the module imported
                    return found
        raise _UntrustedError(
            f"needs {name}, which is not part of tsclass. If you trust that code, load the model "
            f"with trusted=[{name!r}], or --trust {name}."
        )
