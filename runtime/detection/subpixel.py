"""Refines corners to sub-pixel positions."""

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.points import Points, point_array
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.native import backend_code, c_image, workspace

_FLOATS = ffi.typeof("float[]")


def refine(
    image: ImageLike, points: Points, radius: int = 5, *, backend: str = "auto"
) -> NDArray[np.float32]:
    """Return the sub-pixel positions of corners, as float32 in the shape of `points`.

    Where straight edges meet, a point moves to their intersection, as with `cv2.cornerSubPix`.
    On a spot or in texture it moves to the nearby peak of corner strength. A point with neither
    within `radius` stays where it is, as does one that is NaN or outside the image.

    Args:
        image: The gray image in which the corners were found.
        points: `Corners`, `Features`, or (N, 2) or (N, 1, 2) positions.
        radius: Half the window's side, like `cornerSubPix`'s `winSize`. Larger is more exact
            for a lone corner, but it must stay 2 pixels short of the next one.
        backend: One of `backends()`. All give the same result.
    """
    view, _held = c_image(as_pixels(image))
    radius = whole_number("radius", radius, 1, lib.CS_SUBPIXEL_MAX_RADIUS)
    with np.errstate(over="ignore"):
        xy = point_array(points, "points").astype(np.float32)
    memory = workspace(lib.cs_subpixel_workspace(radius))
    lib.cs_subpixel(
        backend_code(backend), view, radius, ffi.from_buffer(_FLOATS, xy), len(xy), memory
    )
    return xy.reshape(0, 2) if xy.ndim == 1 else xy
