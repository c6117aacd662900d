"""pyts's TSBF code, loaded without the minute of compiling that importing it takes.

pyts compiles every kernel of `pyts.classification` at import, for several signatures, and keeps
none on disk. Here the one module runs alone, and its two kernels compile on first use and are
cached. Their code is pyts's, unchanged.
"""

import importlib.util
import sys
import threading
from importlib.machinery import PathFinder
from typing import Any
from unittest.mock import patch

import numba

_NAME = "pyts.classification._tsbf"
_loading = threading.Lock()


def pyts_tsbf() -> Any:
    """The module that holds `TSBF`, `IntervalFeatureExtractor` and `histogram`."""
    with _loading:
        if _NAME not in sys.modules:
            package: Any = importlib.util.find_spec("pyts.classification")
            spec: Any = PathFinder.find_spec(_NAME, package.submodule_search_locations)
            module = importlib.util.module_from_spec(spec)
            with patch("numba.njit", return_value=numba.njit(cache=True, nogil=True)):
                spec.loader.exec_module(module)
            sys.modules[_NAME] = module
        return sys.modules[_NAME]
