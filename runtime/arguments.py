"""Checks on arguments that several functions share."""

import operator
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.io.gray import Pixels, as_pixels

DEFAULT_THRESHOLD = 20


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
    if pixels.itemsize == 1 or pixels.size == 0:
        return threshold
    return threshold * (int(pixels.max()) - int(pixels.min())) // 255


def threshold_for(threshold: int | None, pixels: Pixels) -> int:
    """Check a threshold, or return the default for these pixels."""
    if threshold is None:
        return in_image_units(DEFAULT_THRESHOLD, pixels)
    return whole_number("threshold", threshold, 0, (1 << 8 * pixels.itemsize) - 1)


def as_mask(mask: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return a mask for an image of `shape` as bytes, 0 where it excludes."""
    if isinstance(mask, str | os.PathLike):
        from cornersmith.runtime.io.images import read_mask

        mask = read_mask(mask)
    array = np.asarray(mask) if isinstance(mask, np.ndarray | list) else as_pixels(mask)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the mask must hold numbers or booleans, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"the mask has shape {array.shape}, but the image has {shape}")
    return (array if array.itemsize == 1 else array != 0).view(np.uint8)
