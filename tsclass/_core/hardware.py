"""What the machine has: its processor, bfloat16 arithmetic and free memory."""

import math
import platform
from functools import cache
from pathlib import Path

import numpy as np
import psutil


@cache
def _cpu_facts() -> dict[str, str]:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    return {key.strip(): value.strip() for key, _, value in (s.partition(":") for s in lines)}


def cpu_name() -> str:
    facts = _cpu_facts()
    if "model name" not in facts:
        return platform.processor() or platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def cpu_has_bfloat16() -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    return not {"avx512_bf16", "amx_bf16"}.isdisjoint(_cpu_facts().get("flags", "").split())


def require_memory(needed: int, what: str) -> None:
    """Refuse at once what would have the system kill the process later."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise MemoryError(
            f"{what} need {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. Use a smaller "
            "size, or fewer series at a time."
        )


def allocate(shape: tuple[int, ...], dtype: type, what: str) -> np.ndarray:
    require_memory(math.prod(shape) * np.dtype(dtype).itemsize, f"{what} of shape {shape}")
    return np.empty(shape, dtype)
