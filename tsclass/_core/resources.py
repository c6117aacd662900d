"""Where the printed tables, the catalogue and the recorded runs are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries the folder inside the package; a checkout has it at the top level.
PAPER_TABLES = (_PACKAGE if (_PACKAGE / "paper_tables").is_dir() else _PACKAGE.parent) / (
    "paper_tables"
)
RECORDED = PAPER_TABLES / "recorded"
