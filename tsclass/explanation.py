"""Explanations: a class activation map on the image, and weights on the time axis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from tsclass._core.estimator import SeriesClassifier
from tsclass._core.series_list import SeriesList
from tsclass.progress import progress_bar

_MOST_CHANNELS = 8


@dataclass(frozen=True)
class Explanation:
    """Why one series got its label. Positive weights speak for the label, negative against.

    Attributes
    ----------
    label
        The predicted class.
    series : (channels, time) array
        The series, without padding and with its gaps filled.
    relevance : (time,) array
        How far `score` falls when the stretch around each time step becomes a straight line.
    channel_relevance : (channels, time) array
        The same when one channel alone is straightened. Of more than eight channels, only the
        eight that matter most are tried, and the others are 0.
    channel_names : list of str
    image : array
        What the classifier saw, with the channels last.
    heat : array
        The weight of each pixel of `image`, without the channel axis.
    score, bias : float
        The class's score before the softmax, which is `heat.mean() + bias`.
    """

    label: Any
    series: np.ndarray
    relevance: np.ndarray
    image: np.ndarray
    heat: np.ndarray
    score: float
    bias: float
    channel_relevance: np.ndarray
    channel_names: list[str]

    def figure(self) -> Any:
        """A Matplotlib figure of the image and the weights; `.savefig(path)` writes it."""
        from tsclass._core.pictures import draw_explanation

        return draw_explanation(self)


class ExplainingClassifier(SeriesClassifier):
    """A classifier whose probabilities are the softmax of logits, which it can explain."""

    def explain(self, X: Any) -> list[Explanation]:
        """Explain each series' predicted class, on its image and on the time axis."""
        series, explanations = self._new_series(X), []
        names = getattr(self, "channel_names_", None) or [""] * self.n_channels_
        names = [name or f"channel {number}" for number, name in enumerate(names, 1)]
        with progress_bar(len(series), "explaining") as bar:
            for case, logits in zip(series, self._logits(series), strict=True):
                code, score = int(logits.argmax()), float(logits.max())
                relevance = occlusion_relevance(case, self._logits, code, score)
                image, heat, bias = self._image_and_heat(case, code, score, relevance)
                by_channel = (
                    relevance[None]
                    if len(case) == 1
                    else _by_channel(case, self._logits, code, score)
                )
                explanations.append(
                    Explanation(
                        self.classes_[code],
                        case,
                        relevance,
                        image,
                        heat,
                        score,
                        bias,
                        by_channel,
                        names,
                    )
                )
                bar.update()
        return explanations

    def _predict_proba(self, series: SeriesList) -> np.ndarray:
        return softmax(self._logits(series), axis=1)

    def _logits(self, series: SeriesList) -> np.ndarray:
        raise NotImplementedError

    def _image_and_heat(
        self, case: np.ndarray, code: int, score: float, relevance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """`Explanation`'s image, heat and bias."""
        raise NotImplementedError


def activation_map(
    features: np.ndarray, dense_weights: list[np.ndarray], code: int
) -> tuple[np.ndarray, float]:
    """The class activation map (Zhou et al. 2016) over the last feature map, and its bias.

    `dense_weights` alternates the kernels and biases of the layers after `features`. For one
    input, hidden ReLU layers are a linear map, so the map is exact with them too: its mean plus
    the bias is the logit of class `code`.
    """
    kernels, biases = dense_weights[::2], dense_weights[1::2]
    positions = features[..., 0].size
    is_pooled = len(kernels[0]) != features.size
    x = features.reshape(positions, -1).mean(axis=0) if is_pooled else features.ravel()
    is_active = []
    for kernel, offset in zip(kernels[:-1], biases[:-1], strict=True):
        x = np.maximum(x @ kernel + offset, 0)
        is_active.append(x > 0)
    weights, bias = kernels[-1][:, code], float(biases[-1][code])
    for layer in reversed(range(len(is_active))):
        weights = weights * is_active[layer]
        weights, bias = kernels[layer] @ weights, bias + float(biases[layer] @ weights)
    if not is_pooled:
        weights = weights.reshape(features.shape) * positions
    return (features * weights).sum(axis=-1), bias


def occlusion_relevance(
    case: np.ndarray,
    logits_of: Callable[[SeriesList], np.ndarray],
    code: int,
    intact: float,
    channels: Any = slice(None),
) -> np.ndarray:
    """The fall in class `code`'s logit when windows around each time step become straight lines.

    Windows span an eighth, a sixteenth and a thirty-second of the series, and overlap by half.
    This carries a network's map back to the time axis through the image itself. Adding up the map's
    rows and columns would not: its pixels are few, and each sees most of the image.
    """
    length = case.shape[1]
    total, count = np.zeros((2, length))
    for parts in (8, 16, 32):
        width = -(-length // parts)
        starts = np.unique(np.linspace(0, length - width, 2 * parts - 1).astype(int))
        # A batch of copies of a very long series would not fit in memory.
        for batch in np.array_split(starts, min(len(starts), 1 + len(starts) * case.size // 2**22)):
            copies = [case.copy() for _ in batch]
            for copy, start in zip(copies, batch, strict=True):
                before, after = case[:, max(start - 1, 0)], case[:, min(start + width, length - 1)]
                line = np.linspace(before, after, width + 2)[1:-1].T
                copy[channels, start : start + width] = line[channels]
            scores = logits_of(SeriesList.from_cases(copies))[:, code]
            for start, score in zip(batch, scores, strict=True):
                total[start : start + width] += intact - score
                count[start : start + width] += 1
    return total / np.maximum(count, 1)


def _by_channel(
    case: np.ndarray, logits_of: Callable[[SeriesList], np.ndarray], code: int, intact: float
) -> np.ndarray:
    channels, relevance = np.arange(len(case)), np.zeros(case.shape)
    if len(case) > _MOST_CHANNELS:
        flattened = (np.where(channels[:, None] == c, case[c].mean(), case) for c in channels)
        left = [logits_of(SeriesList.from_cases([copy]))[0, code] for copy in flattened]
        channels = np.argsort(-np.abs(np.subtract(left, intact)))[:_MOST_CHANNELS]
    for channel in channels:
        relevance[channel] = occlusion_relevance(case, logits_of, code, intact, channel)
    return relevance
