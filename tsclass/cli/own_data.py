"""The options of the commands that work on a user's own series."""

import argparse
from typing import Any

from tsclass.cli.file_options import add_file_options
from tsclass.cli.parsing import add_parser, on_first_use, positive, user_path
from tsclass.methods import METHODS

IMAGE_KINDS = {
    **{kind: f"{kind}-resnet" for kind in ("rp", "rp1", "rp2", "gasf", "gadf", "mtf")},
    **{kind: f"{kind}-cnn" for kind in ("valchng", "replval")},
}
_FILE = (
    "series: files (text, .xlsx, .parquet, .ts, .arff, .npy, .npz, .mat, .wav), a folder or a zip"
)
_SCORE_FILES = "also write scores.csv, classes.csv, confusion.csv and predictions.csv there"
_STRETCH = "resample series that are longer or shorter than those of training"
_MODEL = "a model written by `tsclass fit`"


def add_commands(subparsers: Any) -> None:
    def command(name: str, module: str, summary: str, *examples: str) -> Any:
        lines = "".join(f"\n  tsclass {name} {example}" for example in examples)
        parser = add_parser(subparsers, name, summary, f"examples:{lines}")
        add_file_options(parser)
        parser.set_defaults(run=on_first_use(module, name))
        return parser

    inspect = command(
        "inspect",
        "models",
        "Say how a file is read, without training",
        "train.csv",
        "new.csv --model model.tsc",
    )
    add = inspect.add_argument
    add("file", type=user_path, nargs="+", metavar="FILE", help=_FILE)
    add("--model", type=user_path, help="read it as this model would")
    add("--window", type=positive, metavar="N", help="read it as recordings")
    _add_trust(inspect)

    fit = command(
        "fit",
        "models",
        "Train a classifier on labelled series and save it",
        "train.csv --out model.tsc",
        "train.xlsx --label species --method rp1-resnet --epochs 50 --out model.tsc",
        "shift.csv --label state --window 256 --step 64 --out model.tsc",
    )
    fit.add_argument("train", type=user_path, nargs="+", metavar="TRAIN", help=f"labelled {_FILE}")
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
    predict.add_argument("--plot", type=user_path, metavar="PNG", help="draw the windows' labels")

    summary = "Print accuracy, scores by class and the confusion matrix on labelled series"
    evaluate = command("evaluate", "scores", summary, "model.tsc test.csv")
    _add_model_and_file(evaluate)
    evaluate.add_argument("--out", type=user_path, metavar="DIR", help=_SCORE_FILES)

    compare = command(
        "compare",
        "scores",
        "Score and time several methods on your series",
        "train.csv test.csv",
        "all.csv --methods rp-filters,dtw,msm --folds 10",
        "recordings/ --names '{label}/*-{subject}.txt' --out scores",
    )
    add = compare.add_argument
    help = "labelled series; two paths are TRAIN and TEST, and any other number is cross-validated"
    add("train", type=user_path, nargs="+", metavar="PATH", help=help)
    add("--out", type=user_path, metavar="DIR", help=_SCORE_FILES)
    add("--stretch", action="store_true", help=_STRETCH)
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
    add("file", type=user_path, nargs="+", metavar="FILE", help=_FILE)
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
    parser.add_argument("file", type=user_path, nargs="+", metavar="FILE", help=_FILE)
    parser.add_argument("--stretch", action="store_true", help=_STRETCH)
    _add_trust(parser)


def _add_trust(parser: argparse.ArgumentParser) -> None:
    help = "code of your own that the model may import: module:name, or a module"
    parser.add_argument("--trust", action="append", default=[], metavar="NAME", help=help)


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N", help="of all random choices (default: 0)")
    add("--epochs", type=positive, metavar="N", help="of a network (default: the paper's)")
    add("--image-size", type=positive, metavar="N", help="of a network's recurrence image")
    add("--balanced", action="store_true", help="let a rare class count as much as a common one")
    add("--window", type=positive, metavar="N", help="classify windows of N points of recordings")
    add("--step", type=positive, metavar="N", help="between two windows (default: the window)")
