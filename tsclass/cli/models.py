"""`tsclass inspect`, `tsclass fit` and `tsclass predict`."""

import argparse
import sys
import tempfile
import time
from typing import Any

import numpy as np

from tsclass._core.output import write_csv
from tsclass._core.saving import is_model, load
from tsclass.cli.case_files import CaseFile, probabilities, read_file, read_for
from tsclass.cli.file_options import file_options
from tsclass.data.cases import Training
from tsclass.data.read import read_cases
from tsclass.methods import build, find_method, has_setting, settings_for
from tsclass.progress import say
from tsclass.windows import WindowClassifier, fit_with


def classifiers_for(names: list[str], args: argparse.Namespace) -> dict[str, Any]:
    """The unfitted classifier of each method, with the options that apply to it."""
    methods = [find_method(name) for name in names]
    # Users' series are raw, so the networks also see each one's level.
    changes: dict[str, Any] = {"levels": True}
    for setting, value in (("epochs", args.epochs), ("image__size", args.image_size)):
        if value is not None:
            if not has_setting(methods, setting):
                raise ValueError(
                    f"--{setting.replace('__', '-')} does not apply to {', '.join(methods)}."
                )
            changes[setting] = value
    models = {method: build(settings_for(method, changes), args.seed) for method in methods}
    if args.balanced:
        weighable = [model for model in models.values() if hasattr(model, "class_weight")]
        if not weighable:
            raise ValueError(f"--balanced does not apply to {', '.join(methods)}.")
        for model in weighable:
            model.class_weight = "balanced"
    return models


def read_training_file(paths: Any, args: argparse.Namespace, methods: Any) -> CaseFile:
    if args.step and not args.window:
        raise ValueError("--step needs --window.")
    file = read_file(paths, args, Training(window=args.window), args.step, needs_labels=True)
    if len(classes := np.unique(file.labels)) < 2:
        raise ValueError(
            f"{paths[0]}: every series has the label {classes[0]}, and a classifier needs two "
            "classes. If the labels are in another column, give --label."
        )
    if has_setting(methods, "network"):
        from tsclass._keras.backend import describe_device

        say(describe_device())
    return file


def inspect(args: argparse.Namespace) -> int:
    like = args.model and load(args.model, args.trust)
    print(read_cases(args.file, like=like, window=args.window, **file_options(args)).summary)
    return 0


def fit(args: argparse.Namespace) -> int:
    [(method, model)] = classifiers_for([args.method], args).items()
    if model.why_not_savable:
        raise ValueError(f"{model.why_not_savable} `tsclass compare` can still score it.")
    if (
        args.out.exists()
        and not is_model(args.out)
        and (args.out.is_dir() or args.out.stat().st_size)
    ):
        raise ValueError(
            f"--out {args.out} is not a model, but a folder, the training file or some other file; "
            "name a new one."
        )
    file = read_training_file(args.train, args, [method])
    # Find out that the model cannot be written before training it.
    args.out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=args.out.parent).close()
    started, cases = time.perf_counter(), file.cases
    if args.window:
        model = WindowClassifier(model, args.window, args.step)
    fit_with(
        model,
        file.series,
        cases.y,
        groups=cases.groups,
        sample_weight=cases.weights,
        times=file.times,
    )
    model.layout_, model.channel_names_ = cases.layout, cases.channels
    model.save(args.out)
    say(f"Fitted {method} in {time.perf_counter() - started:.1f} s and saved it as {args.out}")
    return 0


def predict(args: argparse.Namespace) -> int:
    model = load(args.model, args.trust)
    if args.plot and not (
        hasattr(model, "window") and args.plot.suffix.lower() in (".png", ".pdf", ".svg")
    ):
        raise ValueError(
            "--plot takes a .png, .pdf or .svg file, and a model fitted with --window."
        )
    file = read_for(model, args)
    shares = probabilities(model, file)
    columns = file.places() | {"label": model.classes_[shares.argmax(axis=1)].tolist()}
    if args.probabilities:
        columns |= {
            f"p({c})": p.tolist() for c, p in zip(model.classes_, shares.round(6).T, strict=True)
        }
    write_csv(sys.stdout, [list(columns), *zip(*columns.values(), strict=True)])
    if args.plot:
        from tsclass._core.pictures import draw_labels

        args.plot.parent.mkdir(parents=True, exist_ok=True)
        draw_labels(file.windows, shares.argmax(axis=1), model.classes_, file.cases).savefig(
            args.plot
        )
    return 0
