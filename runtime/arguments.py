"""Checks on arguments that several functions share."""

import operator
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import lib
from cornersmith.runtime.io.gray import Pixels, as_pixels
from cornersmith.runtime.native import BEST_BACKEND, address

DEFAULT_THRESHOLD = 20
_UINT8 = np.dtype(np.uint8)


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return `value` as an int, if it is a whole number from `low` to `high`."""
    if type(value) is not int:
        if isinstance(value, float | np.floating) and float(value).is_integer():
            value = int(value)
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise TypeError(f"{name} must be a whole number, not {value!r}")
        value = operator.index(value)
    number: int = value
    if number < low or (high is not None and number > high):
        span = f"{low} or more" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be {span}, not {number}")
    return number


def in_image_units(threshold: int, pixels: Pixels) -> int:
    """Return the same share of a 16-bit image's actual range as `threshold` is of 8 bits."""
    if pixels.itemsize == 1:
        return threshold
    (height, width), (down, across) = pixels.shape, pixels.strides
    span: int = lib.cs_range_u16(BEST_BACKEND, address(pixels), width, height, down, across)
    return threshold * span // 255


def threshold_for(threshold: int | None, pixels: Pixels) -> int:
    """Check a threshold, or return the default for these pixels."""
    if threshold is None:
        is_wide = pixels.itemsize == 2
        return in_image_units(DEFAULT_THRESHOLD, pixels) if is_wide else DEFAULT_THRESHOLD
    if type(threshold) is int and 0 <= threshold <= 255:
        return threshold
    return whole_number("threshold", threshold, 0, (1 << 8 * pixels.itemsize) - 1)


def as_mask(mask: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return a mask for an image of `shape` as bytes, 0 where it excludes."""
    array = mask if type(mask) is np.ndarray else _mask_array(mask)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the mask must hold numbers or booleans, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"the mask has shape {array.shape}, but the image has {shape}")
    if array.dtype is _UINT8:
        return array
    return (array if array.itemsize == 1 else array != 0).view(_UINT8)


def _mask_array(mask: Any) -> NDArray[Any]:
    if isinstance(mask, str | os.PathLike):
        from cornersmith.runtime.io.images import read_mask

        mask = read_mask(mask)
    return np.asarray(mask) if isinstance(mask, np.ndarray | list) else as_pixels(mask)
