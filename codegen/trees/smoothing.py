"""The picture that a smoothed tree reads."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Picture = TypeVar("Picture", bound=NDArray[Any])


def smoothed(pixels: Picture) -> Picture:
    """Return the 3x3 binomial filter of a 2-D integer array, whose outermost pixels are kept.

    A half rounds up at an odd pixel and down at an even one. Turning, mirroring or inverting the
    picture then does exactly the same to the result.
    """
    sums = pixels.astype(np.int32)
    for _ in range(2):
        sums = (sums[:-2] + 2 * sums[1:-1] + sums[2:]).T
    result = pixels.copy()
    result[1:-1, 1:-1] = (sums + 7 + (pixels[1:-1, 1:-1] & 1)) >> 4
    return result
