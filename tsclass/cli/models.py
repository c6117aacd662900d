"""`tsclass fit` and `tsclass predict`."""

import argparse
import sys
import tempfile
import time
from typing import Any

import numpy as np

from tsclass._core.saving import load
from tsclass.cli.case_files import CaseFile, Training, read_file, write_csv
from tsclass.methods import METHODS, build, find_method, settings_for
from tsclass.progress import say


def classifiers_for(names: list[str], args: argparse.Namespace) -> dict[str, Any]:
    """The unfitted classifier of each method, with the options that apply to it."""
    methods = [find_method(name) for name in names]
    options = {
        "--epochs": ("epochs", args.epochs),
        "--image-size": ("image__size", args.image_size),
    }
    changes = {}
    for option, (setting, value) in options.items():
        if value is not None:
            if all(settings_for(m, {setting: None}) == METHODS[m].settings for m in methods):
                raise ValueError(f"{option} does not apply to {', '.join(methods)}.")
            changes[setting] = value
    return {method: build(settings_for(method, changes), args.seed) for method in methods}


def read_training_file(args: argparse.Namespace) -> CaseFile:
    """Read TRAIN, and say what was found, so that a wrong label column is noticed."""
    cases = read_file(args.train, args, labelled=True)
    series, classes = cases.series, np.unique(cases.labels)
    if len(classes) < 2:
        raise ValueError(
            f"{args.train}: every series has the label {classes[0]}, and a classifier needs two "
            "classes. If the labels are in another column, give --label."
        )
    lengths = " to ".join(map(str, sorted({series.lengths.min(), series.lengths.max()})))
    channels = f" and {series.n_channels} channels" if series.n_channels > 1 else ""
    named = ", ".join(map(str, classes[:8])) + (", ..." if len(classes) > 8 else "")
    found = f"{len(series)} series of {lengths} points{channels}"
    say(f"Read {found}, in {len(classes)} classes: {named}")
    return cases


def fit(args: argparse.Namespace) -> int:
    [(method, model)] = classifiers_for([args.method], args).items()
    if model.why_not_savable:
        raise ValueError(f"{model.why_not_savable} `tsclass compare` can still score it.")
    cases = read_training_file(args)
    if args.out.is_dir() or (args.out.exists() and args.out.samefile(args.train)):
        raise ValueError(f"--out {args.out} is a folder or the training file; name a new file.")
    # Find out that the model cannot be written before training it.
    args.out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=args.out.parent).close()
    started = time.perf_counter()
    model.fit(cases.series, cases.labels)
    model.channel_names_ = cases.channel_names
    model.save(args.out)
    say(f"Fitted {method} in {time.perf_counter() - started:.1f} s and saved it as {args.out}")
    return 0


def predict(args: argparse.Namespace) -> int:
    model = load(args.model)
    cases = read_file(args.file, args, training=Training.of_model(model))
    probabilities = model.predict_proba(cases.series)
    header = ["id", "label"]
    columns = [cases.ids.tolist(), model.classes_[probabilities.argmax(axis=1)].tolist()]
    if args.probabilities:
        header += [f"p({label})" for label in model.classes_]
        columns += probabilities.round(6).T.tolist()
    write_csv(sys.stdout, header, zip(*columns, strict=True))
    return 0
