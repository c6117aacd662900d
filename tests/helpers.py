"""Small seeded data sets that the tests share."""

import subprocess
import sys

import numpy as np


def bumps(n=24, length=64, seed=0, noise=0.1, at=None):
    """Noise, with a bump on every second series. Returns X, y and the bumps' places."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    places = np.full(n, at) if at else rng.integers(length // 6, length - length // 6, n)
    shape = np.exp(-0.5 * ((np.arange(length) - places[:, None]) / (length / 40)) ** 2)
    return rng.normal(0, noise, (n, length)) + 2 * y[:, None] * shape, y, places


def waves(n=24, length=64, seed=0):
    """Noisy sine waves of random phase, with a period of 6 or of 16 points."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    phase = np.arange(length) / np.where(y, 6, 16)[:, None] + rng.random((n, 1))
    return np.sin(2 * np.pi * phase) + rng.normal(0, 0.1, (n, length)), y


def pyts_gives(expression, folder, **arrays):
    """The value of `expression`, in a process where pyts compiles only what it uses."""
    np.savez(folder / "in.npz", **arrays)
    code = (
        "import numba, numpy as np; lazy = numba.njit; numba.njit = lambda *a, **k: "
        "lazy(a[0]) if a and callable(a[0]) else lazy\n"
        "from pyts import classification, image; numba.njit = lazy\n"
        f"np.save('out.npy', eval({expression!r}, globals(), dict(np.load('in.npz'))))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
    return np.load(folder / "out.npy")
