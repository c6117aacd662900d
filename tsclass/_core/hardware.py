"""What the machine has: its processor, bfloat16 arithmetic and free memory."""

import math
import platform
import re
from contextlib import suppress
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


def free_memory() -> int:
    """In bytes: the machine's, or less within the limit of a container or a scheduler's job."""
    free = psutil.virtual_memory().available
    for limit, usage, stat in _memory_limits():
        # The kernel drops cached files before it enforces the limit.
        cached = re.findall(r"^(?:total_)?(?:in)?active_file (\d+)", stat.read_text(), re.MULTILINE)
        free = min(free, limit - int(usage.read_text()) + sum(map(int, cached[-2:])))
    return max(free, 0)


@cache
def _memory_limits(
    listing: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")
) -> list[tuple[int, Path, Path]]:
    """Of this process's control group and those above it, in either version of cgroups."""
    limits = []
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controllers, path = line.split(":", 2)
        names = ("limit_in_bytes", "usage_in_bytes") if controllers else ("max", "current")
        for group in (Path(path), *Path(path).parents) if controllers in ("", "memory") else ():
            folder = root / controllers / group.relative_to("/")
            limit, usage, stat = (folder / f"memory.{name}" for name in (*names, "stat"))
            with suppress(OSError, ValueError):  # no such file, or "max"
                if (size := int(limit.read_text())) < psutil.virtual_memory().total:
                    limits.append((size, usage, stat))
    return limits


def require_memory(needed: int, what: str) -> None:
    """Refuse at once what would have the system kill the process later."""
    if needed > 2**24 and needed > (free := free_memory()):
        raise MemoryError(
            f"{what} need {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB are free. Use a smaller "
            "size, or fewer series at a time."
        )


def allocate(shape: tuple[int, ...], dtype: type, what: str) -> np.ndarray:
    require_memory(math.prod(shape) * np.dtype(dtype).itemsize, f"{what} of shape {shape}")
    return np.empty(shape, dtype)
