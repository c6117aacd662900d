"""The decorator of every compiled function."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

# For a piece of a kernel, which Python cannot call.
inlined: Any = numba.njit(  # type: ignore[call-overload]
    forceinline=True, error_model="numpy", no_cpython_wrapper=True
)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that releases the GIL, and cache it on disk where that can be written.

    Numba notices edits to the function's own file only. A checksum in its name also retires the
    cached code when a kernel that it may call, in its folder or in this one, has changed.
    """
    if function is None:
        return partial(kernel, **options)
    folders = {Path(__file__).parent, Path(function.__code__.co_filename).parent}
    function.__qualname__ += f"_{sum(map(_checksum, folders)):x}"
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return jit(cache=True)
    except RuntimeError:  # a read-only install, and no home folder
        return jit()


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
