"""Applies a homography to points and to pictures."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.points import real_array
from cornersmith.runtime.io.gray import ImageLike, as_pixels, check_size
from cornersmith.runtime.native import backend_code, c_image

_DOUBLES = ffi.typeof("double[]")
_BYTES = ffi.typeof("uint8_t[]")


def _matrix(homography: ArrayLike) -> NDArray[np.float64]:
    matrix = real_array(homography, "homography")
    if matrix.shape != (3, 3):
        raise ValueError(f"a homography has shape (3, 3), not {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("the homography holds NaN or infinity")
    return matrix


def project(homography: ArrayLike, xy: ArrayLike) -> NDArray[np.float64]:
    """Return where a homography takes points of shape (..., 2)."""
    matrix, points = _matrix(homography), real_array(xy, "xy")
    if points.shape[-1] != 2:
        raise ValueError(f"xy must have shape (..., 2), not {points.shape}")
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    with np.errstate(divide="ignore", invalid="ignore"):  # a point may map to infinity
        return mapped[..., :2] / mapped[..., 2:]


def c_sampled_image(pixels: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    """Do as `c_image` does, for C that interpolates, and so holds offsets in 32 bits."""
    return c_image(pixels.copy() if abs(pixels.strides[0]) * len(pixels) >> 31 else pixels)


def warp(
    image: ImageLike,
    homography: ArrayLike,
    size: tuple[int, int],
    *,
    fill: int = 0,
    backend: str = "auto",
) -> NDArray[np.uint8]:
    """Return an 8-bit picture as a homography shows it, by bilinear interpolation.

    Args:
        image: The source. Shrink it first if the homography shrinks it by much, or it aliases.
        homography: (3, 3), from source pixels to output pixels.
        size: The output's width and height.
        fill: The value of output pixels that lie outside the source.
        backend: One of `backends()`. All give the same result.
    """
    pixels = as_pixels(image)
    if pixels.dtype != np.uint8:
        raise TypeError(f"warp takes a uint8 image, not {pixels.dtype}")
    if min(pixels.shape) < 2:
        raise ValueError(f"warp needs an image of 2x2 or more, not of shape {pixels.shape}")
    width, height = (whole_number("size", side, 0) for side in size)
    check_size(width, height, "the output")
    matrix, inverse = _matrix(homography), ffi.new("double[9]")
    scaled = matrix / (np.abs(matrix).max() or 1)  # C steps along a row in single precision
    if not lib.cs_homography_invert(ffi.from_buffer(_DOUBLES, scaled), inverse):
        raise ValueError("the homography is singular")
    warped = np.empty((height, width), np.uint8)
    view, pixels = c_sampled_image(pixels)
    lib.cs_warp(
        backend_code(backend),
        view,
        inverse,
        whole_number("fill", fill, 0, 255),
        ffi.from_buffer(_BYTES, warped),
        width,
        height,
    )
    return warped
