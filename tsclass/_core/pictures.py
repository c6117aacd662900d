"""Pictures of an explanation, and of the labels along a recording."""

from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Patch

_MOST_POINTS, _MOST_LANES = 2000, 8
_names_stay_text = rc_context({"text.parse_math": False})


@_names_stay_text
def draw_explanation(why: Any) -> Figure:
    """The image, the weights on it, and the weights over time with a lane for each channel."""
    shown = np.sort(
        np.argsort(-np.abs(why.channel_relevance).sum(axis=1), kind="stable")[:_MOST_LANES]
    )
    # Fixed positions: automatic layout would take most of the time.
    figure = Figure(figsize=(11, max(3.3, 0.6 * len(shown))), dpi=100)
    grey = np.atleast_2d(why.image.mean(axis=-1))
    for left, title in ((0.015, "image"), (0.225, "weights on the image")):
        axes = figure.add_axes((left, 0.14, 0.2, 0.68))
        axes.imshow(grey, cmap="gray", aspect="auto")
        axes.set(xticks=[], yticks=[], title=title)
    axes.imshow(np.atleast_2d(why.heat), **_colours(why.heat))

    grid = {"left": 0.5, "right": 0.91, "bottom": 0.14, "top": 0.82, "hspace": 0.1}
    lanes = figure.subplots(len(shown), sharex=True, squeeze=False, gridspec_kw=grid)[:, 0]
    for lane, channel in zip(lanes, shown, strict=True):
        values = why.series[channel]
        lane.plot(*_thinned(np.arange(len(values)), values), "k", linewidth=1)
        weights = why.channel_relevance[None, channel, :: 1 + len(values) // _MOST_POINTS]
        extent = (-0.5, len(values) - 0.5, *lane.get_ylim())
        colours = lane.imshow(weights, extent=extent, **_colours(why.channel_relevance))
        lane.text(
            0.005,
            0.95,
            why.channel_names[channel],
            transform=lane.transAxes,
            va="top",
            size=9,
            bbox={"color": "white", "alpha": 0.8, "pad": 1},
        )
    lanes[0].set_title("weights over time")
    lanes[-1].set_xlabel("time step", labelpad=0)
    figure.colorbar(colours, figure.add_axes((0.92, 0.14, 0.012, 0.68)), label="fall in the score")
    figure.suptitle(f"Predicted: {why.label}   (red speaks for it, blue against)")
    return figure


@_names_stay_text
def draw_labels(windows: Any, codes: np.ndarray, classes: np.ndarray, cases: Any) -> Figure:
    """The first channels of the first recordings, on the colours of their windows' labels."""
    series, palette = windows.recordings, colormaps["tab10" if len(classes) <= 10 else "tab20"]
    n_recordings = min(len(series), _MOST_LANES)
    pairs = list(
        np.ndindex(n_recordings, min(series.n_channels, max(1, _MOST_LANES // n_recordings)))
    )
    figure = Figure(figsize=(11, 1 + 1.3 * len(pairs)), layout="constrained")
    starts, labels = windows.by_recording(windows.starts), windows.by_recording(codes)
    for lane, (case, channel) in zip(
        figure.subplots(len(pairs), squeeze=False)[:, 0], pairs, strict=True
    ):
        values = series[case][channel]
        lane.plot(*_thinned(np.arange(len(values)), values), "k", linewidth=0.6)
        points = np.linspace(0, len(values) - 1, _MOST_POINTS)
        centres = starts[case] + (windows.size - 1) / 2
        nearest = np.searchsorted((centres[1:] + centres[:-1]) / 2, points)
        colours = palette(labels[case][nearest] % palette.N)
        colours[:, 3] = 0.45 * (np.abs(points - centres[nearest]) <= windows.size / 2)
        lane.imshow(
            colours[None],
            extent=(0, len(values), *lane.get_ylim()),
            aspect="auto",
            interpolation="nearest",
        )
        if cases.clocks:
            ticks = np.linspace(0, len(values) - 1, 5).astype(int)
            lane.set_xticks(
                ticks,
                [
                    f"{t:.8g}" if isinstance(t, float) else t
                    for t in cases.clocks[case].spell(ticks)
                ],
            )
        names = (
            "" if cases.ids is None else cases.ids[case],
            cases.channels[channel] if cases.channels else "",
        )
        lane.set_title(" ".join(names).strip(), loc="left", size=9)
    keys = [Patch(color=palette(code % palette.N), alpha=0.45) for code in range(len(classes))]
    figure.legend(keys, map(str, classes), loc="outside lower center", ncols=min(len(classes), 8))
    return figure


def _thinned(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long series as its envelope."""
    if len(values) <= 2 * _MOST_POINTS:
        return times, values
    starts = times[:: len(times) // _MOST_POINTS]
    extremes = [extreme.reduceat(values, starts) for extreme in (np.minimum, np.maximum)]
    return starts.repeat(2), np.ravel(extremes, "F")


def _colours(weights: np.ndarray) -> dict[str, Any]:
    reach = np.abs(weights).max() or 1.0
    return {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach, "aspect": "auto", "alpha": 0.7}
