"""The table of methods: each id's name in the papers, its estimator and its exact settings.

Settings are plain data. Run records store them and are reused only where they are equal, and
reading this table loads no numerical library.
"""

import difflib
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import tsclass
from tsclass import fcn

Settings = dict[str, Any]


@dataclass(frozen=True)
class Method:
    """`settings["estimator"]` names a public class; the other entries are its keywords."""

    title: str
    settings: Settings
    deterministic: bool = False


def _network(title: str, image: Settings, recipe: Settings) -> Method:
    usual = {"shuffle": True, "centering": "channel", "levels": False, "precision": "auto"}
    return Method(title, {"estimator": "ImageClassifier", "image": image, **usual, **recipe})


def _plot(variant: str, size: int) -> Settings:
    extra = {"rp": {}, "rp1": {"raw_layout": "shifted"}, "rp2": {"warping": "neighbors"}}
    return {
        "estimator": "RecurrencePlot",
        "variant": variant,
        "size": size,
        "dimension": 2,
        "delay": 1,
        "max_length": _COMPRESSED["max_length"],
        **extra[variant],
    }


def _neighbor(title: str, metric: str, **settings: Any) -> Method:
    settings = {"estimator": "NearestNeighborClassifier", "metric": metric, **settings}
    return Method(title, settings, deterministic=metric != "cte")


_COMPRESSED = {"estimator": "CompressedSeries", "max_length": 200}
_TABLE_1 = {"epochs": fcn.EPOCHS, "learning_rate": fcn.LEARNING_RATE, "batch_size": "auto"}
_FCN = {
    **_TABLE_1,
    "network": "fcn",
    "schedule": "constant",
    "centering": "pixel",
    "warmup_steps": fcn.WARMUP_STEPS,
}
_RESNET = {**_TABLE_1, "network": "resnet", "schedule": "cosine"}
_DEFAULT_ADAM = {"learning_rate": 0.001, "schedule": "constant"}
_ON_COUNTS = {**_DEFAULT_ADAM, "network": "cnn", "epochs": 80, "batch_size": 96}
_ON_VALUES = {**_DEFAULT_ADAM, "network": "cnn", "epochs": 100, "batch_size": 128}
_GRAMIAN = {"estimator": "GramianAngularField", "size": 50}
_MARKOV = {"estimator": "MarkovTransitionField", "size": 50, "n_bins": 8}
_COUNTS = {"estimator": "ValueChangeImage", "pair": "value-change"}
_VALUES = {"estimator": "ReplicatedValues", "max_width": 400}
_FILTERS = {
    "estimator": "RecurrenceFilterClassifier",
    "images": ["values", "changes", "rp", "rp1", "crp"],
    "n_trees": 0,
}

METHODS: dict[str, Method] = {
    "rp-fcn": _network("RP + FCN", _plot("rp", 70), _FCN),
    "rp1-fcn": _network("RP1 + FCN", _plot("rp1", 70), _FCN),
    "rp2-fcn": _network("RP2 + FCN", _plot("rp2", 70), _FCN),
    "rp-resnet": _network("RP + ResNet", _plot("rp", 50), _RESNET),
    "rp1-resnet": _network("RP1 + ResNet", _plot("rp1", 50), _RESNET),
    "rp2-resnet": _network("RP2 + ResNet", _plot("rp2", 50), _RESNET),
    "gasf-resnet": _network("GASF + ResNet", {**_GRAMIAN, "method": "summation"}, _RESNET),
    "gadf-resnet": _network("GADF + ResNet", {**_GRAMIAN, "method": "difference"}, _RESNET),
    "mtf-resnet": _network("MTF + ResNet", _MARKOV, _RESNET),
    "fcn-1d": _network("1D FCN", _COMPRESSED, _FCN),
    "resnet-1d": _network("1D ResNet", _COMPRESSED, _RESNET),
    "euclid": _neighbor("EUCLID", "euclid", engine="auto"),
    "dtw": _neighbor("DTW", "dtw", radius=None, engine="auto"),
    "lcss": _neighbor("LCSS", "lcss", radius=3, epsilon=1.0, engine="auto"),
    "twed": _neighbor("TWED", "twed", radius=None, penalty=1.0, stiffness=0.001),
    "msm": _neighbor("MSM", "msm", radius=None, penalty=1.0),
    "cte": _neighbor("CTE", "cte", dimension=4, delay=1, draws=10, repeats=10),
    "tsbf": Method("TSBF", {"estimator": "TSBFClassifier", "effort": "bounded"}),
    # Twelve equal rows are the fewest that pass through the CNN as n equal rows would.
    "valchng-cnn": _network(
        "Val/ValChng",
        {**_COUNTS, "width": 35, "height": 35, "cap": 40, "pixel": "linear"},
        _ON_COUNTS,
    ),
    "replval-cnn": _network("ReplVal", {**_VALUES, "width": "auto", "height": 12}, _ON_VALUES),
    "valchng-log-cnn": _network(
        "Val/ValChng, log pixel",
        {**_COUNTS, "width": 30, "height": 30, "cap": 19, "pixel": "log"},
        _ON_COUNTS,
    ),
    "replval-row-cnn": _network(
        "ReplVal, one row",
        {**_VALUES, "width": 400, "height": 1},
        {**_ON_VALUES, "network": "row-cnn"},
    ),
    "rp-filters": Method("RP filters", {**_FILTERS, "n_bands": 96}),
    "rp-filters-fast": Method(
        "RP filters, fast", {**_FILTERS, "images": ["values", "changes", "crp"], "n_bands": 12}
    ),
}


def find_method(name: str) -> str:
    """The id that `name` stands for, in any letter case."""
    method = name.strip().lower()
    if method not in METHODS:
        close = difflib.get_close_matches(method, METHODS, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ValueError(f"Unknown method {name!r}.{hint} The methods are {', '.join(METHODS)}.")
    return method


def settings_for(method: str, changes: Mapping[str, Any] | None = None) -> Settings:
    """A method's settings, with those of `changes` that it has, such as epochs or image__size."""
    settings = deepcopy(METHODS[method].settings)
    for path, value in (changes or {}).items():
        if has_setting([method], path):
            owner, _, name = path.rpartition("__")
            (settings[owner] if owner else settings)[name] = value
    return settings


def has_setting(methods: Iterable[str], path: str) -> bool:
    """Whether one of the methods has a setting such as epochs or image__size."""
    return any(path in flattened(METHODS[method].settings) for method in methods)


def flattened(settings: Settings) -> Settings:
    """With the image's settings under names such as image__size."""
    inner = {f"image__{name}": value for name, value in settings.get("image", {}).items()}
    return {name: value for name, value in settings.items() if name != "image"} | inner


def build(settings: Settings, random_state: Any = None) -> Any:
    """The unfitted estimator that `settings` describe."""
    keywords = {k: build(v) if isinstance(v, dict) else v for k, v in settings.items()}
    estimator = getattr(tsclass, keywords.pop("estimator"))(**keywords)
    if hasattr(estimator, "random_state"):
        estimator.random_state = random_state
    return estimator


def make_classifier(method: str, *, random_state: Any = None, **params: Any) -> Any:
    """An unfitted classifier at the paper's settings; `params` go to its `set_params`."""
    return build(METHODS[find_method(method)].settings, random_state).set_params(**params)
