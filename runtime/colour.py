"""Conversion to gray, in C for a camera's frames, where NumPy would cost more than detection."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.io.gray import (
    MAX_PIXELS,
    MAX_SIDE,
    Pixels,
    as_native,
    as_pixels,
    check_size,
    quantised,
)
from cornersmith.runtime.native import BEST_BACKEND, backend_code

_ORDERS = ("rgb", "bgr")  # as in cs_channel_order
_ARRAY, _UINT8 = np.ndarray, np.dtype(np.uint8)
_READ_BY_C = frozenset(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))
_empty, _from_buffer, _convert = np.empty, ffi.from_buffer, lib.cs_to_gray


def to_gray(
    array: NDArray[Any], order: Literal["rgb", "bgr"] | None = None, *, backend: str = "auto"
) -> Pixels:
    """Convert a colour or float array to gray, by BT.601 weights, exactly as OpenCV does.

    `array` is (H, W) or (H, W, C) with 1, 3 or 4 channels; a fourth is ignored. Colour needs its
    `order`: "bgr" from OpenCV, "rgb" from most other libraries. uint8 and uint16 keep their type,
    and floats in 0..1 become uint8.
    """
    code = BEST_BACKEND if backend == "auto" else backend_code(backend)
    if type(array) is not _ARRAY:
        array = np.asarray(array)
    # A camera's frame goes first, because on a small one the checks cost more than the work.
    if array.dtype is _UINT8 and array.ndim == 3 and order in _ORDERS and array.flags.c_contiguous:
        height, width, channels = array.shape
        count = height * width
        if 3 <= channels <= 4 and height <= MAX_SIDE >= width and count <= MAX_PIXELS:
            gray = _empty((height, width), _UINT8)
            _convert(code, _from_buffer(array), count, channels, order == "bgr", _from_buffer(gray))
            return gray
    return _from_any(_with_channels(array, order), order == "bgr", code)


def _with_channels(array: NDArray[Any], order: str | None) -> NDArray[Any]:
    """Return the array as (H, W, 1, 3 or 4), if its shape and order make sense."""
    if order is not None and order not in _ORDERS:
        raise ValueError(f'order must be "rgb" or "bgr", not {order!r}')
    if array.ndim == 2:
        array = array[..., None]
    elif array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise ValueError(f"to_gray takes shape (H, W) or (H, W, 1, 3 or 4), not {array.shape}")
    height, width, channels = array.shape
    check_size(width, height)
    if channels > 1 and order is None:
        raise ValueError('to_gray needs the order of a colour array: "rgb" or "bgr"')
    return array


def _from_any(array: NDArray[Any], is_bgr: bool, code: int) -> Pixels:
    dtype, shape, flags = array.dtype, array.shape, array.flags
    if shape[2] == 1 and dtype.kind != "f":
        return as_pixels(array[..., 0])
    if dtype in _READ_BY_C and flags.aligned:
        gray = _empty(shape[:2], _UINT8 if dtype.kind == "f" else dtype)
        if array.size == 0:
            return gray
        first = _from_buffer(array if flags.c_contiguous else array[0, 0, 0, ...])
        view = (first, dtype.itemsize, *shape, *array.strides)
        if lib.cs_view_to_gray(code, [view], is_bgr, _from_buffer(gray)):
            return gray
    # NumPy converts the rarer types, and says what is wrong with floats out of range.
    array = array[..., :3]
    return _from_any(quantised(array) if dtype.kind == "f" else as_native(array), is_bgr, code)
