"""The gate that every image passes."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels: TypeAlias = "np.ndarray[Any, np.dtype[np.uint8 | np.uint16]]"
ImageLike: TypeAlias = "np.ndarray[Any, np.dtype[Any]] | Image | str | os.PathLike[str]"

MAX_PIXELS = 1 << 28
MAX_SIDE = 65535

_ARRAY, _UINT8, _UINT16 = np.ndarray, np.dtype(np.uint8), np.dtype(np.uint16)


def check_size(width: int, height: int, name: str = "the image") -> None:
    """Refuse an image past the limits, which keep every pixel's index within 32 bits."""
    if width > MAX_SIDE or height > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is too large at {width}x{height}: the limits are "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side"
        )


def as_pixels(image: ImageLike) -> Pixels:
    """Return a 2-D array, a PIL image or a picture file as 2-D native-endian uint8 or uint16.

    An array of that kind is returned as it is: it may have any strides, or be read-only or empty.
    """
    if type(image) is _ARRAY and image.ndim == 2:
        dtype = image.dtype
        if dtype is _UINT8 or (dtype is _UINT16 and image.flags.aligned):
            height, width = image.shape
            if width > MAX_SIDE or height > MAX_SIDE or width * height > MAX_PIXELS:
                check_size(width, height)  # tested here first, as a call costs more than the test
            return image
    if isinstance(image, np.ndarray):
        return _checked(np.asarray(image))
    if isinstance(image, str | os.PathLike):
        from cornersmith.runtime.io.images import read_image

        return read_image(image)
    pillow = sys.modules.get("PIL.Image")  # no PIL image can exist before it is imported
    if pillow and isinstance(image, pillow.Image):
        from cornersmith.runtime.io.images import from_pillow

        return from_pillow(image)
    raise TypeError(f"an image is a NumPy array, a PIL image or a path, not {type(image).__name__}")


def _checked(array: np.ndarray[Any, Any]) -> Pixels:
    if array.ndim == 3 and array.shape[2] in (1, 3, 4):
        raise ValueError(
            f"the image has shape {array.shape} and must be 2-D gray: "
            'convert it with to_gray(image, "bgr") or to_gray(image, "rgb")'
        )
    if array.ndim != 2:
        raise ValueError(f"an image must be a 2-D array, not one of shape {array.shape}")
    if array.dtype.kind == "f":
        raise TypeError(
            f"the image is {array.dtype} and must be uint8 or uint16: "
            "convert values in 0..1 with to_gray(image)"
        )
    check_size(array.shape[1], array.shape[0])
    return as_native(array)


def as_native(array: np.ndarray[Any, Any]) -> Pixels:
    """Return uint8 or uint16 samples aligned and in this machine's byte order."""
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise TypeError(f"an image must be uint8 or uint16, not {array.dtype}")
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def quantised(array: np.ndarray[Any, Any]) -> Pixels:
    """Round floats in 0..1 to uint8."""
    low, high = (float(array.min()), float(array.max())) if array.size else (0, 0)
    slack = 0.5 / 255  # filters overshoot by rounding
    if not -slack < low <= high < 1 + slack:
        raise ValueError(f"a float image must lie in 0..1, and this one spans {low:g}..{high:g}")
    scaled = np.multiply(array, 255, dtype=np.float32)
    pixels: Pixels = np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
    return pixels
