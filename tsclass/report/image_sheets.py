"""What the networks see: each kind of image, drawn from the sets that need no download."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsclass.data.archive.load import load_dataset
from tsclass.data.archive.locate import bundled_path
from tsclass.methods import METHODS, build
from tsclass.multichannel import ReplicatedValues, ValueChangeImage
from tsclass.recurrence import RecurrencePlot, cross_recurrence_plot
from tsclass.report.figures import Drawing

_THRESHOLD = 0.3


def image_drawings() -> Iterator[Drawing]:
    yield _recurrence_sheet()
    yield _multichannel_sheet()


def _training_split(name: str) -> tuple[np.ndarray, np.ndarray]:
    """From the dependency's copy, whatever TSCLASS_DATA says."""
    X, y, _, _ = load_dataset(name, data_dir=bundled_path(name))
    return np.asarray(X), y


def _show(axes: Axes, image: np.ndarray, title: str, **style: str) -> None:
    axes.imshow(image, **({"cmap": "gray"} | style))  # type: ignore[arg-type]
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, fontsize=10)


def _recurrence_sheet() -> Drawing:
    names = ("Gun_Point", "Coffee", "Trace")
    figure = Figure(figsize=(12, 6.6), layout="constrained")
    for name, row in zip(names, figure.subplots(len(names), 6), strict=True):
        X, y = _training_split(name)
        other = int(np.argmax(y != y[0]))
        row[0].plot(X[other], color="0.75", linewidth=1)
        row[0].plot(X[0], color="black", linewidth=1)
        row[0].set(xticks=[], yticks=[], box_aspect=1)
        row[0].set_title(name, fontsize=10)
        plots = {
            title: build(METHODS[method].settings["image"]).fit(X)
            for title, method in (("RP", "rp-fcn"), ("RP1", "rp1-fcn"), ("RP2", "rp2-fcn"))
        }
        embedding = {"dimension": plots["RP"].dimension_, "delay": plots["RP"].delay_}
        for axes, (title, plot) in zip(row[1:], plots.items(), strict=False):
            label = f"{title}, m={plot.dimension_}, τ={plot.delay_}"
            _show(axes, plot.transform(X[:1])[0, :, :, 0], label)
        binary = RecurrencePlot("rp").set_params(
            **plots["RP"].get_params() | {"threshold": _THRESHOLD}
        )
        _show(
            row[4],
            binary.fit(X).transform(X[:1])[0, :, :, 0],
            f"Equation 1, ε={_THRESHOLD}",
            cmap="gray_r",
        )
        _show(row[5], cross_recurrence_plot(X[0], X[other], **embedding), "Cross RP")
    caption = (
        "The first paper's images of the black series. The cross recurrence plot sets it against "
        "the grey series, of another class. Black is near; RP1 has the values above its diagonal."
    )
    return Drawing("recurrence_images", caption, figure)


def _multichannel_sheet() -> Drawing:
    X, y = _training_split("BasicMotions")
    firsts = np.sort(np.unique(y, return_index=True)[1])
    images = {
        "Val/ValChng": ValueChangeImage().fit(X),
        "Val/ValChng, log pixel": ValueChangeImage(pixel="log").fit(X),
        "ReplVal": ReplicatedValues().fit(X),
    }
    figure = Figure(figsize=(9, 2.3 * len(firsts)), layout="constrained")
    for case, row in zip(firsts, figure.subplots(len(firsts), 4), strict=True):
        row[0].plot(X[case, 0], color="black", linewidth=1)
        row[0].set(xticks=[], yticks=[], box_aspect=1)
        row[0].set_title(str(y[case]), fontsize=10)
        for axes, (title, image) in zip(row[1:], images.items(), strict=True):
            _show(axes, image.transform(X[case : case + 1])[0, :, :, 0], title, origin="lower")
    caption = (
        "The second paper's images, as in its Figure 2: the first of BasicMotions' six channels, "
        "for a case of each class. Each image's grey scale is stretched to its own range."
    )
    return Drawing("homenda_figure2", caption, figure)
