"""Time series classification with images: two papers reproduced, and their methods as estimators.

Names load on first use, so that commands which need no numerical library start at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.6.1"

_MODULE_OF = {
    "CompressedSeries": "compression",
    "GramianAngularField": "fields",
    "ImageClassifier": "image_classifier",
    "MarkovTransitionField": "fields",
    "NearestNeighborClassifier": "baselines.neighbors",
    "RecurrenceFilterClassifier": "filters.classifier",
    "RecurrencePlot": "recurrence",
    "ReplicatedValues": "multichannel",
    "TSBFClassifier": "baselines.tsbf",
    "ValueChangeImage": "multichannel",
    "WindowClassifier": "windows",
    "benchmark": "report.benchmark",
    "cross_recurrence_plot": "recurrence",
    "load": "_core.saving",
    "load_dataset": "data.archive.load",
    "make_classifier": "methods",
    "read_series": "data.read",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "progress":
        return import_module("tsclass.progress")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tsclass' has no attribute {name!r}")
    return getattr(import_module(f"tsclass.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
