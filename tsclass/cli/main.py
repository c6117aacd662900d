"""The entry point: parse the arguments, run a command, and turn its errors into one line."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import tsclass
from tsclass.cli import benchmark, own_data, reproduce

_EXAMPLES = """examples:
  tsclass reproduce table2 --recorded
  tsclass fit train.csv --out model.tsc
  tsclass predict model.tsc new.csv > labels.csv

exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted"""


class _Parser(argparse.ArgumentParser):
    """A class, since subcommands inherit that and not their parent's options."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, suggest_on_error=True)


def program(*command: str) -> NoReturn:
    """`main` as a whole process, which may so set its garbage collector."""
    # Scanning the libraries' objects, as they load and at exit, takes a quarter of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.exit(main([*command, *sys.argv[1:]]))


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(
        prog="tsclass",
        description="Classify time series as images, and reproduce two papers that do.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tsclass {tsclass.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    own_data.add_commands(commands)
    reproduce.add_commands(commands)
    benchmark.add_commands(commands)
    args = parser.parse_args(argv)
    from tsclass.progress import show_progress

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if getattr(args, "trust", None):
        sys.path.append("")
    try:
        with show_progress():
            status = int(args.run(args))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("\ntsclass: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, MemoryError, FloatingPointError) as error:
        names_file = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if names_file else str(error)  # type: ignore[union-attr]
        print("tsclass: error:", " ".join(message.splitlines()), file=sys.stderr)
        return 1
