"""What the commands' parsers share."""

import argparse
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def add_parser(subparsers: Any, name: str, summary: str, examples: str) -> argparse.ArgumentParser:
    return subparsers.add_parser(
        name,
        help=summary,
        description=f"{summary}.",
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def on_first_use(module: str, function: str) -> Callable[[argparse.Namespace], int]:
    return lambda args: getattr(import_module(f"tsclass.cli.{module}"), function)(args)


def user_path(text: str) -> Path:
    return Path(text).expanduser()


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
