"""Checks on arguments that several functions share."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.io.gray import as_pixels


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


def as_mask(mask: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Return a mask for an image of `shape` as bytes, 0 where it excludes."""
    array = np.asarray(mask) if isinstance(mask, np.ndarray | list) else as_pixels(mask)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the mask must hold numbers or booleans, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"the mask has shape {array.shape}, but the image has {shape}")
    return (array if array.itemsize == 1 else array != 0).view(np.uint8)
