"""The picture of an explanation: the image, the weights on it, and the weights over time."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

_MOST_POINTS_DRAWN = 4000


def draw(
    label: Any, series: np.ndarray, relevance: np.ndarray, image: np.ndarray, heat: np.ndarray
) -> Figure:
    # Fixed positions: automatic layout would take most of the time.
    figure = Figure(figsize=(11, 3.3), dpi=100)
    seen, weighed = (figure.add_axes((left, 0.14, 0.204, 0.68)) for left in (0.015, 0.235))
    timeline = figure.add_axes((0.51, 0.14, 0.475, 0.68))
    grey = np.atleast_2d(image.mean(axis=-1))
    seen.imshow(grey, cmap="gray", aspect="auto")
    weighed.imshow(grey, cmap="gray", aspect="auto")
    weighed.imshow(np.atleast_2d(heat), alpha=0.7, **_colours(heat))
    for axes, title in ((seen, "image"), (weighed, "weights on the image")):
        axes.set(xticks=[], yticks=[], title=title)

    step = 1 + series.shape[1] // _MOST_POINTS_DRAWN
    timeline.plot(np.arange(0, series.shape[1], step), series[:, ::step].T, "k", linewidth=1)
    extent = (-0.5, series.shape[1] - 0.5, *timeline.get_ylim())
    timeline.imshow(relevance[None, ::step], extent=extent, alpha=0.7, **_colours(relevance))
    timeline.set(xlabel="time step", title="weights over time")
    timeline.xaxis.labelpad = 0
    figure.suptitle(f"Predicted: {label}   (red speaks for it, blue against)", parse_math=False)
    return figure


def _colours(weights: np.ndarray) -> dict[str, Any]:
    reach = np.abs(weights).max() or 1.0
    return {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach, "aspect": "auto"}
