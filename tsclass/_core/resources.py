"""Where the printed tables, the catalogue, the recorded runs and the cache are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]

# A wheel carries the folder inside the package; a checkout has it at the top level.
PAPER_TABLES = (_PACKAGE if (_PACKAGE / "paper_tables").is_dir() else _PACKAGE.parent) / (
    "paper_tables"
)
RECORDED = PAPER_TABLES / "recorded"


def cache_folder() -> Path:
    """`TSCLASS_CACHE`, or else the platform's cache folder for this user."""
    folder = os.environ.get("TSCLASS_CACHE") or platformdirs.user_cache_dir("tsclass")
    return Path(folder).expanduser()
