"""Reads pictures between their pixels."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cornersmith.evaluation.photometric import Light
from cornersmith.evaluation.warps import Matrix, Points, Size, affine
from cornersmith.runtime.geometry.warping import warp


def _mirrored(position: NDArray[np.float64], last: float) -> NDArray[np.float64]:
    return np.abs(position - 2 * last * np.rint(position / (2 * last)))


def sample(values: Light, xy: Points) -> NDArray[np.float64]:
    """Interpolate bilinearly, mirroring at the edges."""
    height, width = values.shape
    x, y = _mirrored(xy[:, 0], width - 1.001), _mirrored(xy[:, 1], height - 1.001)
    left, top = x.astype(np.intp), y.astype(np.intp)
    at, across = top * width + left, x - left
    a, b, c, d = (values.take(at + step) for step in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * across, c + (d - c) * across
    mixed: NDArray[np.float64] = upper + (lower - upper) * (y - top)
    return mixed


def oversampled_warp(
    image: NDArray[np.uint8], homography: Matrix, size: Size, *, fill: int = 0
) -> NDArray[np.uint8]:
    """Warp with four samples a pixel, so that a view may shrink by half and not alias."""
    fine = warp(image, affine(2, 0.5) @ homography, (2 * size[0], 2 * size[1]), fill=fill)
    return np.asarray(Image.fromarray(fine).reduce(2))
