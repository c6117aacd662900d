"""What the processor is, and whether it has bfloat16 arithmetic."""

import platform
from functools import cache
from pathlib import Path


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
