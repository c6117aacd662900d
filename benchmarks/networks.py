"""Table 2's four network columns, beside a plain Keras script with the same networks and batches.

    python benchmarks/networks.py --data-dir UCR

The plain script makes pyts images and calls `model.fit` in one process, in float32, on all cores.
Its imports are not timed. Our time includes starting the workers and their imports.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from shared import print_header, print_row, timed

from tsclass import load_dataset
from tsclass.experiments.records import Run
from tsclass.experiments.runner import run_grid
from tsclass.methods import settings_for

METHODS = ("rp-fcn", "rp2-fcn", "rp1-fcn", "rp1-resnet")


def plain_images(X, variant, size):
    from pyts.image import RecurrencePlot

    length = min(X.shape[1], 200)
    X = np.asarray(Image.fromarray(X.astype(np.float32)).resize((length, len(X)), Image.BILINEAR))
    images = []
    for s, d in zip(X, RecurrencePlot(2, 1).transform(X.astype(float)), strict=True):
        if variant == "rp2":
            d[1:, 1:] += np.minimum(np.minimum(d[:-1, 1:], d[1:, :-1]), d[:-1, :-1])
        d /= d.max()
        if variant == "rp1":
            i, j = np.triu_indices(len(d), 1)
            d[i, j] = ((s - s.min()) / np.ptp(s))[(i + j) % length]
        images.append(Image.fromarray(d.astype(np.float32)).resize((size, size), Image.BILINEAR))
    return np.stack(images)[..., None]


def plain_fcn(x):
    from keras import layers

    for filters in (64, 32):
        x = layers.MaxPooling2D()(layers.Conv2D(filters, 3, activation="relu")(x))
    return layers.Dropout(0.5)(layers.Dense(512, activation="relu")(layers.Flatten()(x)))


def plain_cell(cell, data_dir):
    import keras

    from tsclass.resnet import resnet

    X_train, y_train, X_test, y_test = load_dataset(cell.dataset, data_dir=data_dir)
    variant, size = cell.settings["image"]["variant"], cell.settings["image"]["size"]
    train, test = (plain_images(X, variant, size) for X in (X_train, X_test))
    mean, spread = train.mean(), train.std()
    classes, codes = np.unique(y_train, return_inverse=True)
    epochs, batch_size = cell.settings["epochs"], min(max(len(train) // 8, 16), 64)
    is_fcn = cell.settings["network"] == "fcn"
    steps = epochs * -(-len(train) // batch_size)
    schedules = keras.optimizers.schedules
    warm_up = schedules.PolynomialDecay(1e-5, 200, 0.002)
    rate = warm_up if is_fcn else schedules.CosineDecay(0.002, steps)
    keras.utils.set_random_seed(cell.seed)
    inputs = keras.Input(train.shape[1:])
    features = (plain_fcn if is_fcn else resnet)(inputs)
    model = keras.Model(inputs, keras.layers.Dense(len(classes), activation="softmax")(features))
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy")
    model.fit((train - mean) / spread, codes, batch_size, epochs, verbose=0)
    return np.mean(classes[model.predict((test - mean) / spread, verbose=0).argmax(1)] == y_test)


def options(description, epochs):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--datasets", default="Coffee,Trace,ShapesAll")
    parser.add_argument("--epochs", type=int, default=epochs)
    return parser.parse_args()


def run_ours(methods, args):
    """The seconds that `methods` take on the sets, and their records."""
    cells = [
        Run(method, dataset, "2015", 0, settings_for(method, {"epochs": args.epochs}))
        for dataset in args.datasets.split(",")
        for method in methods
    ]
    with tempfile.TemporaryDirectory() as folder:
        seconds, outcome = timed(lambda: run_grid(cells, Path(folder), data_dir=args.data_dir))
    if outcome.failures:
        raise SystemExit(outcome.failures)
    return seconds, outcome.records


def compare(args):
    ours, cells = run_ours(METHODS, args)

    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"  # ours, which a plain script lacks
    import tsclass._keras.backend  # noqa: F401

    plain_images(np.random.default_rng(0).random((2, 20)), "rp", 10)  # imports and compiles pyts
    theirs, accuracies = timed(lambda: [plain_cell(cell, args.data_dir) for cell in cells])
    print(f"{len(cells)} cells on {args.datasets}, at {args.epochs} epochs\n")
    print_header("", "seconds", "mean accuracy")
    print_row("plain Keras", f"{theirs:.0f}", f"{np.mean(accuracies):.3f}")
    print_row("tsclass", f"{ours:.0f}", f"{np.mean([r.accuracy for r in cells]):.3f}")
    print_row("ratio", f"{theirs / ours:.2f}", "")
    return ours, cells


if __name__ == "__main__":
    compare(options(__doc__, epochs=30))
