"""How long each Python call takes once it is compiled, on a usual input and on ten times that.

python benchmarks/calls.py
"""

import tempfile
from pathlib import Path

from shared import USUAL_CASES, USUAL_LENGTH, make_series, print_header, print_row, timed

import tsclass

CLASSIFIERS = {
    **{method: {} for method in ("rp-filters", "euclid", "dtw", "lcss", "msm", "twed", "cte")},
    **{method: {"epochs": 2} for method in ("rp1-resnet", "rp1-fcn", "valchng-cnn", "replval-cnn")},
    "tsbf": {},
}
TRANSFORMERS = {
    "RecurrencePlot()": tsclass.RecurrencePlot(),
    'RecurrencePlot("rp2")': tsclass.RecurrencePlot("rp2"),
    "ValueChangeImage()": tsclass.ValueChangeImage(),
    "ReplicatedValues()": tsclass.ReplicatedValues(),
}


def classifier_seconds(method, n_cases, path):
    X, y = make_series(2 * n_cases, USUAL_LENGTH, seed=n_cases)
    model = tsclass.make_classifier(method, random_state=0, **CLASSIFIERS[method])
    times = [timed(model.fit, X[:n_cases], y[:n_cases])[0]]
    times.append(timed(model.predict, X[n_cases:], repeats=2)[0])  # some sizes compile a kernel
    if not model.why_not_savable:
        times.append(timed(model.save, path)[0] + timed(tsclass.load, path)[0])
    return times


def main():
    sizes = 20, USUAL_CASES, 10 * USUAL_CASES  # the first compiles
    print_header("method", "`fit` (s)", "`predict` (s)", "`save` and `load` (s)")
    with tempfile.TemporaryDirectory() as folder:
        for method in CLASSIFIERS:
            _, usual, large = (classifier_seconds(method, n, Path(folder, "m")) for n in sizes)
            cells = [f"{a:.2f}, {b:.2f}" for a, b in zip(usual, large, strict=True)]
            print_row(f"`{method}`", *[*cells, ""][:3])
    print()
    print_header("transformer", "`fit_transform` (s)")
    for name, transformer in TRANSFORMERS.items():
        inputs = (make_series(n, USUAL_LENGTH, seed=n)[0] for n in sizes)
        _, usual, large = (timed(transformer.fit_transform, X)[0] for X in inputs)
        print_row(f"`{name}`", f"{usual:.3f}, {large:.3f}")


if __name__ == "__main__":
    main()
