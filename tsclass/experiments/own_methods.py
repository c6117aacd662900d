"""A user's classifier as a method: finding it, telling when it has changed, and feeding it."""

import inspect
import pickle
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from sklearn.base import clone, is_regressor

from tsclass._core.estimator import SeriesClassifier
from tsclass._core.series_list import as_series_list
from tsclass._kernels.resampling import resample
from tsclass.methods import Settings


@dataclass(frozen=True)
class OwnMethod:
    """`packed` carries the estimator with the user's own code, so that any worker can run it."""

    settings: Settings
    packed: bytes

    @classmethod
    def of(cls, name: str, given: Any) -> OwnMethod:
        estimator = _import(given) if isinstance(given, str) else given
        try:
            if inspect.isclass(estimator) or (
                callable(estimator) and not hasattr(estimator, "fit")
            ):
                estimator = estimator()
            is_classifier = hasattr(estimator, "predict") and hasattr(estimator, "score")
            if not is_classifier or (
                hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)
            ):
                raise TypeError(f"it is a {type(estimator).__name__}")
            estimator = clone(estimator)
        except Exception as error:  # the user's code may raise anything
            raise ValueError(
                f"{name} is not a scikit-learn classifier, or a function of no arguments that "
                f"returns one: {error}"
            ) from error
        modules: set[ModuleType] = set()
        source = sha256(repr(_describe(estimator, modules, set())).encode()).hexdigest()[:16]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            packed = cloudpickle.dumps(estimator)
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"{name} cannot be sent to a worker process: {error}") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return cls({"estimator": type(estimator).__name__, "source": source}, packed)

    def build(self, seed: int) -> Any:
        """Every `random_state` gets the seed, on top of its own number if it has one."""
        estimator = pickle.loads(self.packed)
        states = {n: v for n, v in estimator.get_params().items() if n.endswith("random_state")}
        return estimator.set_params(
            **{n: (v or 0) + seed for n, v in states.items() if isinstance(v, int | None)}
        )


def _import(text: str) -> Any:
    module, _, name = text.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        return getattr(import_module(module), name)
    except Exception as error:
        raise ValueError(f"{text} cannot be imported: {type(error).__name__}: {error}") from error


def _is_own(module: ModuleType | None) -> bool:
    """Whether a module is the user's, and not installed."""
    if module is None or module.__name__ == "__main__":
        return True
    file, paths = getattr(module, "__file__", None) or "", sysconfig.get_paths()
    is_installed = "-packages" in file or file.startswith(paths["stdlib"])
    return file.endswith(".py") and not is_installed and module.__name__.split(".")[0] != "tsclass"


def _describe(thing: Any, modules: set[ModuleType], seen: set[int]) -> Any:
    """Plain data that changes with the parameters, the user's code, or a library's version."""

    def each(items: Any) -> list[Any]:
        return [_describe(item, modules, seen) for item in items]

    match thing:
        case None | int() | float() | str() | bytes() | np.generic():
            return thing
        case list() | tuple():
            return each(thing)
        case set() | frozenset():
            return sorted(map(repr, each(thing)))
        case dict():
            return each(thing.items())
        case np.ndarray():
            return thing.shape, each(thing.flat) if thing.dtype == object else thing.tobytes()
        case CodeType():
            return thing.co_code, thing.co_names, each(thing.co_consts)
        case staticmethod() | classmethod():
            return each([thing.__func__])
        case property():
            return each([thing.fget])
        case ModuleType() | type() | FunctionType():
            return [_describe_code(thing, modules, seen)]
    if hasattr(thing, "get_params"):
        return each([type(thing), thing.get_params(deep=False)])
    with suppress(Exception):
        if id(thing) not in seen:
            seen.add(id(thing))
            if hasattr(thing, "py_func"):  # compiled by Numba
                return each([thing.py_func])
            return each(
                [
                    part if isinstance(part, str | tuple | dict) else type(part)
                    for part in thing.__reduce_ex__(2)
                ]
            )
    return each([type(thing)])


def _describe_code(thing: Any, modules: set[ModuleType], seen: set[int]) -> Any:
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    name = getattr(module, "__name__", ""), getattr(thing, "__qualname__", "")
    if not _is_own(module):
        package = name[0].split(".")[0]
        return name, package != "tsclass" and str(
            getattr(sys.modules.get(package), "__version__", "")
        )
    if id(thing) in seen:
        return name
    seen.add(id(thing))
    parts: list[Any] = []
    # A script or notebook also holds the call itself, so there only what is used counts.
    if module and module.__name__ != "__main__" and module not in modules:
        modules.add(module)
        parts.append(Path(module.__file__ or "").read_bytes())
        parts += [
            v for v in vars(module).values() if isinstance(v, ModuleType | type | FunctionType)
        ]
    if isinstance(thing, type):
        members = vars(thing).items()
        parts += [
            thing.__bases__,
            {
                n: v
                for n, v in members
                if not n.startswith(("_abc", "__slot", "__firstl", "__annot"))
                and n not in ("__dict__", "__weakref__")
            },
        ]
    elif isinstance(thing, FunctionType):
        codes = [thing.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        names = [name for code in codes for name in code.co_names]
        parts += [thing.__code__, thing.__defaults__, thing.__kwdefaults__]
        parts += [variable.cell_contents for variable in thing.__closure__ or ()]
        parts += [thing.__globals__[name] for name in names if name in thing.__globals__]
    return name, _describe(parts, modules, seen)


def fit_and_feed(model: Any, X_train: Any, y_train: np.ndarray, X_test: Any) -> Any:
    """Fit any classifier on series in a form that it takes, and return the test series so.

    Other libraries get gaps filled, and unless they declare otherwise, one length.
    """
    if isinstance(model, SeriesClassifier):
        return model.fit(X_train, y_train).stretch_if_needed(X_test)
    splits = [as_series_list(X, channel_axis=1) for X in (X_train, X_test)]
    is_ragged = np.ptp(np.concatenate([split.lengths for split in splits])) > 0
    is_aeon = any(base.__module__.startswith("aeon.") for base in type(model).__mro__)
    if is_ragged and is_aeon and model.get_tag("capability:unequal_length"):
        train, test = ([case.copy() for case in split] for split in splits)
        model.fit(train, y_train)
        return test
    blocks = [resample(split, splits[0].lengths.max()).copy() for split in splits]
    if splits[0].n_channels > 1:
        if type(model).__module__.startswith("tslearn"):
            blocks = [block.swapaxes(1, 2) for block in blocks]
        try:
            model.fit(blocks[0], y_train)
            return blocks[1]
        except ValueError as error:
            if "dim 3" not in str(error):  # scikit-learn's words for a classifier of flat rows
                raise
    model.fit(blocks[0].reshape(len(y_train), -1), y_train)
    return blocks[1].reshape(len(blocks[1]), -1)
