"""Imports point only backwards along the flow of data in docs/architecture.md."""

import re
from pathlib import Path

import tsclass

STAGES = (
    "resources progress atomic parallel hardware lanes",
    "data",
    "series saving base levels resampling",
    "embedding recurrence compression",
    "backend layers fcn resnet multichannel optimizer training",
    "explanation explanation_figure image_classifier",
    "baselines filters",
    "methods experiments",
    "report",
    "cli __main__ __init__",
)
STAGE_OF = {name: stage for stage, names in enumerate(STAGES) for name in names.split()}


def test_no_module_imports_from_a_later_stage():
    package, forwards = Path(tsclass.__file__).parent, []
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for name in re.findall(r"(?:from|import) tsclass(?:\.| import )(\w+)", path.read_text()):
            if STAGE_OF[name] > STAGE_OF[own]:
                forwards.append(f"{path.name} imports {name}")
    assert forwards == []
