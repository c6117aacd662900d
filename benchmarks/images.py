"""Recurrence images of 50 x 50 pixels, beside pyts followed by Pillow's resize.

python benchmarks/images.py
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyts.image
from PIL import Image
from shared import make_series, print_header, print_row, timed

from tsclass import RecurrencePlot
from tsclass._core.threads import thread_count


def with_pyts(X):
    def draw(series):
        matrix = pyts.image.RecurrencePlot(2, 1).transform(series)
        grey = (Image.fromarray((m / m.max()).astype(np.float32)) for m in matrix)
        return [np.asarray(image.resize((50, 50), Image.BILINEAR)) for image in grey]

    # Small batches on all cores: pyts's matrices of a whole set would not fit in memory.
    batches = np.array_split(X, min(len(X), max(thread_count(), X.size * X.shape[1] // 2**18)))
    with ThreadPoolExecutor(thread_count()) as pool:
        return np.concatenate(list(pool.map(draw, batches)))


def main():
    print("Images a second. Uncompressed, the images equal pyts's; the default compresses first.\n")
    print_header("length", "pyts", "uncompressed", "ratio", "default", "ratio")
    for length, count in ((128, 4000), (512, 400), (2048, 40)):
        X, _ = make_series(count, length, seed=length)
        theirs, expected = timed(with_pyts, X, repeats=3)
        cells = [f"{length:,}", f"{count / theirs:,.0f}"]
        for max_length in (length, "auto"):
            plot = RecurrencePlot("rp", dimension=2, delay=1, max_length=max_length)
            ours, images = timed(plot.fit_transform, X, repeats=3)
            cells += [f"{count / ours:,.0f}", f"{theirs / ours:.0f}"]
            if max_length == length:
                np.testing.assert_allclose(images[..., 0], expected, atol=1e-4)
        print_row(*cells)


if __name__ == "__main__":
    main()
