"""Images from a user's transformer or function."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone


def fit_own_image(
    image: Any, block: np.ndarray, codes: np.ndarray, is_ready: bool
) -> tuple[Any, str]:
    """The fitted `image`, and what it takes at once: "channels", "cases" or "one channel"."""
    if hasattr(image, "transform"):
        if not is_ready:
            try:
                return clone(image).fit(_rows(block), codes.repeat(block.shape[1])), "channels"
            except ValueError:
                if block.shape[1] == 1:
                    raise
        return clone(image).fit(block.copy(), codes), "cases"
    if is_ready:
        return image, "cases"
    # A function of one series may run on a batch too, but then mixes the series or the shapes.
    rows = np.resize(_rows(block[:3]), (3, block.shape[2]))
    with suppress(Exception):
        two, three = (np.asarray(image(rows[:n].copy())) for n in (2, 3))
        if (
            (len(two), len(three)) == (2, 3)
            and two.shape == three[:2].shape
            and np.allclose(two, three[:2])
        ):
            return image, "channels"
    return image, "one channel"


def draw_own_images(image: Any, takes: str, block: np.ndarray) -> np.ndarray:
    """As float32 with the channels last. Each channel's image adds channels to its case's."""
    draw = getattr(image, "transform", image) or (lambda images: images)
    if takes == "cases":
        images = np.array(draw(block.copy()), np.float32)
    else:
        rows = _rows(block)
        images = np.array(draw(rows) if takes == "channels" else list(map(draw, rows)), np.float32)
    if images.ndim not in (2, 3, 4) or not np.isfinite(images).all():
        raise ValueError(
            "image must give finite numbers of shape (height, width) or (height, width, channels) "
            f"for each series; it gave shape {images.shape[1:]}"
            + ("." if np.isfinite(images).all() else ", with NaN or infinity.")
        )
    images = images if images.ndim == 4 else images[..., None]
    images = np.moveaxis(images.reshape(len(block), -1, *images.shape[1:]), 1, -2)
    return images.reshape(*images.shape[:-2], -1)


def _rows(block: np.ndarray) -> np.ndarray:
    return block.reshape(-1, block.shape[2]).copy()  # pyts refuses read-only arrays
