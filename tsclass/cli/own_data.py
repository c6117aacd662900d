"""The options of the commands that work on a user's own series."""

import argparse
from typing import Any

from tsclass.cli.parsing import add_parser, on_first_use, positive, user_path
from tsclass.cli.reading_options import add_reading_options
from tsclass.methods import METHODS

IMAGE_KINDS = ("rp", "rp1", "rp2", "valchng", "replval")
_FILE = "series as .csv, .xlsx, .tsv, .txt, .ts, .arff, .npy or .npz"
_MODEL = "a model written by `tsclass fit`"


def add_commands(subparsers: Any) -> None:
    def command(name: str, module: str, summary: str, *examples: str) -> Any:
        lines = "".join(f"\n  tsclass {name} {example}" for example in examples)
        parser = add_parser(subparsers, name, summary, f"examples:{lines}")
        add_reading_options(parser)
        parser.set_defaults(run=on_first_use(module, name))
        return parser

    fit = command(
        "fit",
        "models",
        "Train a classifier on labelled series and save it",
        "train.csv --out model.tsc",
        "train.xlsx --label species --method rp1-resnet --epochs 50 --out model.tsc",
    )
    fit.add_argument("train", type=user_path, metavar="TRAIN", help=f"labelled {_FILE}")
    fit.add_argument("--out", type=user_path, required=True, metavar="MODEL", help="file to write")
    fit.add_argument(
        "--method",
        default="rp-filters",
        metavar="ID",
        help=f"one of {', '.join(METHODS)} (default: %(default)s)",
    )
    _add_training_options(fit)

    predict = command(
        "predict",
        "models",
        "Write a label for each series, as CSV on standard output",
        "model.tsc new.csv > labels.csv",
        "model.tsc new.csv --probabilities",
    )
    _add_model_and_file(predict)
    predict.add_argument("--probabilities", action="store_true", help="add a column per class")

    summary = "Print accuracy, balanced accuracy and the confusion matrix on labelled series"
    _add_model_and_file(command("evaluate", "scores", summary, "model.tsc test.csv"))

    compare = command(
        "compare",
        "scores",
        "Score and time several methods on your series",
        "train.csv test.csv",
        "all.csv --methods rp-filters,dtw,msm --folds 10",
    )
    add = compare.add_argument
    add("train", type=user_path, metavar="TRAIN", help=f"labelled {_FILE}")
    add("test", type=user_path, metavar="TEST", nargs="?", help="without it, cross-validate")
    add(
        "--methods",
        default="rp-filters,rp1-resnet,dtw,euclid",
        metavar="A,B",
        help="method ids (default: %(default)s)",
    )
    add("--folds", type=positive, default=5, metavar="N", help="without TEST (default: 5)")
    _add_training_options(compare)

    image = command(
        "image",
        "pictures",
        "Write each series as a PNG image",
        "train.csv --out images",
        "train.csv --kind rp --size 200 --out images",
    )
    add = image.add_argument
    add("file", type=user_path, metavar="FILE", help=_FILE)
    add("--out", type=user_path, required=True, metavar="DIR", help="folder to write to")
    add("--kind", choices=IMAGE_KINDS, default="rp1", help="(default: %(default)s)")
    add("--size", type=positive, default=50, metavar="N", help="in pixels (default: 50)")

    explain = command(
        "explain",
        "pictures",
        "Show which parts of each series led to its label, as a picture and as arrays",
        "model.tsc new.csv --out why",
        "model.tsc new.csv --cases 1,7 --out why",
    )
    _add_model_and_file(explain)
    add = explain.add_argument
    add("--out", type=user_path, required=True, metavar="DIR", help="folder to write to")
    add(
        "--cases",
        type=lambda text: [positive(number) for number in text.split(",")],
        metavar="N,N",
        help="only these series, counted from 1 (default: all)",
    )


def _add_model_and_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=user_path, metavar="MODEL", help=_MODEL)
    parser.add_argument("file", type=user_path, metavar="FILE", help=_FILE)


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N", help="of all random choices (default: 0)")
    add("--epochs", type=positive, metavar="N", help="of a network (default: the paper's)")
    add("--image-size", type=positive, metavar="N", help="of a network's recurrence image")
