"""Imports point only backwards along the flow of data in docs/architecture.md."""

import re
import subprocess
import sys
from pathlib import Path

import tsclass

PACKAGE = Path(tsclass.__file__).parent
STAGES = (
    "progress _core.resources _core.atomic _core.threads _core.hardware",
    "data",
    "_core _kernels _keras",
    "embedding recurrence compression fields multichannel fcn resnet",
    "explanation image_classifier baselines filters windows",
    "methods experiments",
    "report",
    "cli __main__ __init__",
)
STAGE_OF = {name: stage for stage, names in enumerate(STAGES) for name in names.split()}


def stage(parts):
    return STAGE_OF.get(".".join(parts[:2]), STAGE_OF.get(parts[0]))


def test_no_module_imports_from_a_later_stage():
    forwards = []
    for path in PACKAGE.rglob("*.py"):
        own = stage(path.relative_to(PACKAGE).with_suffix("").parts)
        for name in re.findall(r"(?:from|import) tsclass(?:\.| import )([\w.]+)", path.read_text()):
            if stage(name.split(".")) > own:
                forwards.append(f"{path.name} imports {name}")
    assert forwards == []


def test_every_kernel_has_the_one_decorator():
    assert [p.name for p in PACKAGE.rglob("*.py") if "njit" in p.read_text()] == ["compiling.py"]


def test_editing_a_kernel_retires_the_cached_code_of_its_callers(tmp_path):
    header = "from tsclass._kernels.compiling import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from inner import f\n@kernel\ndef g(): return f()")
    for value in (1, 22):
        (tmp_path / "inner.py").write_text(f"{header}@kernel\ndef f(): return {value}")
        command = [sys.executable, "-c", "import outer; print(outer.g())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
