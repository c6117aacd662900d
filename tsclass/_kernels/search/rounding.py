"""How far a distance computed in float32 can lie from the one in float64."""

import math

from numba.extending import register_jitable

LARGEST_SCREENED = 1e15  # squares and sums of larger values could overflow float32
LONGEST_SCREENED = 100_000  # beyond this, float32's accumulated error rules little out
_ROUNDING = 2.0**-24


@register_jitable
def screening_error(
    steps: int, n_channels: int, magnitude: float, scale: float, squares: bool
) -> tuple[float, float]:
    """(relative, absolute) such that a distance d is off by at most `relative * d + absolute`.

    The path has at most `steps` entries, and `magnitude` is the sum of the two series' largest
    values, once multiplied by `scale`. `squares` says that the distance is a root of squares.
    """
    # Each value is off by its rounding, or by what underflows in either precision.
    error = 2 * _ROUNDING * magnitude + 1e-18 + 1e-160 * scale
    terms = steps * n_channels
    absolute = error * (math.sqrt(terms) if squares else 2.0 * terms)
    return _ROUNDING * (3 * steps + n_channels + 16), absolute
