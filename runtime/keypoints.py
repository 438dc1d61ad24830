"""Conversion to OpenCV's keypoints. Nothing else in the package needs OpenCV."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_NO_ANGLE = -1


def to_keypoints(
    xy: NDArray[Any],
    *,
    size: ArrayLike,
    response: ArrayLike,
    degrees: ArrayLike = _NO_ANGLE,
    octave: ArrayLike = 0,
) -> list[Any]:
    """Return a `cv2.KeyPoint` for each point. A field is one value, or one for each point."""
    try:
        import cv2
    except ImportError as error:
        raise ImportError(
            f"to_keypoints needs OpenCV, which `pip install opencv-python` provides ({error})"
        ) from error
    fields = (xy[:, 0], xy[:, 1], size, degrees, response, octave)
    return list(map(cv2.KeyPoint, *(np.broadcast_to(each, len(xy)).tolist() for each in fields)))
